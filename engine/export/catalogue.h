/* Finds DWARF's entries by name, and turns them into the types and functions of types.h. All that
 * is returned lives as long as the catalogue. */
#pragma once

#include "engine/export/types.h"
#include "support/table.h"

#include <elfutils/libdw.h>

/* All zero is an empty one. Entries are known by their `addr`. */
struct catalogue {
  VEC(Dwarf_Die) entries;
  struct table scopes;    /* for an entry, its namespace's or class's index plus 1 */
  struct table records;   /* for the hash of a full name, its definition's index plus 1 */
  struct table converted; /* for an entry, its type or function */
  VEC(void *) blocks;
  VEC(members_t *) lists;
};

/* Takes in a compilation unit, and calls `visit` for each function that it defines. */
void catalogue_add(struct catalogue *catalogue, Dwarf_Die *unit,
                   void (*visit)(Dwarf_Die *function, void *context), void *context);

const struct function *catalogue_function(struct catalogue *catalogue, Dwarf_Die *entry);

bool catalogue_is_cxx(Dwarf_Die *entry);

/* The attribute of an entry or of its declaration, or null. */
const char *catalogue_text(Dwarf_Die *entry, unsigned attribute);

void catalogue_free(struct catalogue *catalogue);
