/* Reads the DWARF of a program's sanitizer variant and of its libraries: which sources it was built
 * from, and the types of its functions. All that is returned lives until debuginfo_close. */
#pragma once

#include "model/memory.h"
#include "model/type.h"
#include "support/table.h"

#include <elfutils/libdw.h>

/* A source file that was compiled into the program itself. */
struct source {
  char *path;
  strings_t recipe;     /* how it was compiled; see support/recipe.h */
  struct table headers; /* that it includes, by the hash of their names with no directory */
  bool is_cxx, has_main;
  Dwarf_Die unit;
};

typedef VEC(struct source) sources_t;

struct debuginfo;

struct debuginfo *debuginfo_open(const named_addresses_t *modules);
void debuginfo_close(struct debuginfo *debug);

const sources_t *debuginfo_sources(const struct debuginfo *debug);

/* The source of the code at this offset in the program, or null. */
const struct source *debuginfo_source_at(const struct debuginfo *debug, uint64_t offset);

/* A place in a source or a header. Within a macro, it is where that is used. */
struct position {
  char *file; /* an absolute path, which the caller frees; null if the place is not known */
  uint32_t line, column;
};

/* Of the call that returns to this offset in the program, if that is in `source`. */
struct position debuginfo_call_position(const struct source *source, uint64_t offset);

/* The function that `caller` knows by this hash of its name; or null. */
const struct function *debuginfo_function(struct debuginfo *debug, const struct source *caller,
                                          uint32_t callee);

/* The hash by which a recorded call names its function. */
uint32_t debuginfo_callee_hash(const char *linkage_name);

typedef VEC(uint32_t) callee_hashes_t;

/* The same for each name that the function may be called by: a constructor or a destructor has
 * several. The caller frees the list. */
callee_hashes_t debuginfo_callee_hashes(const char *linkage_name);
