/* Parsing takes most of the time that a C++ source needs at -O0, so the sanitizer and coverage
 * variants share it. While the first is compiled, a plugin (plugin/shared_parse.cpp) leaves the
 * second's bitcode in a directory. It leaves none if the source could tell the two apart. */
#pragma once

#include "toolchain/clang.h"

struct shared_parse {
  const char *directory;    /* where no other version of the source leaves its bitcode */
  strings_t coverage_words; /* all that would compile the coverage variant from its source */
  size_t source_words;      /* how many at the end of those name the source */
};

/* Like clang_run, for `words` that write their included files to `header_list`. In the coverage
 * variant, those are `coverage_words` and more. */
int shared_parse_run(const struct compiler_call *call, const struct shared_parse *shared,
                     const strings_t *words, enum variant variant, const char *header_list,
                     struct bytes *log);

/* Removes bitcode that was not needed after all. */
void shared_parse_discard(const char *directory);
