/* A program of tests that were written out as calls: all those from one source file of one of the
 * project's test programs. */
#pragma once

#include "engine/export/export.h"
#include "engine/export/listing.h"
#include "engine/export/target.h"

struct written_test {
  struct draft *draft;
  listing_t listing;
  enum depth depth;
  bool passed;
};

struct program {
  const struct export *export;
  const char *original; /* the project's program */
  const struct debug *debug;
  const struct source *source;
  struct target target;
  char *name;
  VEC(struct written_test) tests; /* those that are refused do not count */
  /* It takes all of the original source, and not only its directives. That is for tests that need
   * what it defines, such as a callback. */
  bool whole;
  bool due; /* to be built and tried */
  char *executable;
};

/* The name of its source file. */
char *program_file_name(const struct program *program);

/* For the template of that file. */
json_t *program_view(const struct program *program);

/* Whether it is linked with this other source of the original program. */
bool program_links(const struct program *program, const struct source *source);

/* The word of the original link that stands for this source's object, or the source; or null. */
const char *program_link_word(const struct program *program, const struct source *source);

/* Builds its executable with symsan-cc, as the original was built. Refuses the tests that do not
 * compile. */
void program_build(struct program *program);
