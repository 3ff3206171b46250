/* What the DWARF of a sanitizer variant, and of its libraries' twins, says of sources and
 * functions. All that is returned lives as long as the `struct debug`. */
#pragma once

#include "engine/export/story.h"
#include "engine/export/types.h"
#include "support/table.h"

#include <elfutils/libdw.h>

/* A source file that was compiled into the program itself. */
struct source {
  char *path;
  strings_t recipe;
  struct table headers; /* by the hash of their names, with no directory */
  bool is_cxx, has_main;
  Dwarf_Die unit;
};

typedef VEC(struct source) sources_t;

struct debug;

struct debug *debug_open(const named_addresses_t *modules);
void debug_close(struct debug *debug);

const sources_t *debug_sources(const struct debug *debug);

/* The source of the code at this offset in the program, or null. */
const struct source *debug_source_at(const struct debug *debug, uint64_t offset);

/* The function that `caller` knows by this hash, as in a call_event; or null. */
const struct function *debug_function(struct debug *debug, const struct source *caller,
                                      uint32_t callee);

uint32_t debug_callee_hash(const char *linkage_name);
