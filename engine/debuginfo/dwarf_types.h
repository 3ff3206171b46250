/* Finds DWARF's entries by name, and turns them into the types and functions of model/type.h.
 * All that is returned lives until dwarf_types_free. */
#pragma once

#include "model/type.h"
#include "support/table.h"

#include <elfutils/libdw.h>

/* All zero is an empty one. Entries are known by their `addr`. */
struct dwarf_types {
  VEC(Dwarf_Die) entries;
  struct table scopes;    /* for an entry, its namespace's or class's index plus 1 */
  struct table records;   /* for the hash of a full name, its definition's index plus 1 */
  struct table converted; /* for an entry, its type or function */
  VEC(void *) blocks;
  VEC(members_t *) lists;
};

/* Takes in a compilation unit, and calls `visit` for each function that it defines. */
void dwarf_types_add(struct dwarf_types *types, Dwarf_Die *unit,
                     void (*visit)(Dwarf_Die *function, void *context), void *context);

const struct function *dwarf_types_function(struct dwarf_types *types, Dwarf_Die *entry);

/* Whether it is that of a struct, a class or a union. */
bool tag_is_record(int tag);

bool die_is_cxx(Dwarf_Die *entry);

/* The attribute of an entry or of its declaration, or null. */
const char *die_text(Dwarf_Die *entry, unsigned attribute);

void dwarf_types_free(struct dwarf_types *types);
