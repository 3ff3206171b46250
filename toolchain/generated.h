/* Generated sources, whose #line directives place their code in another file, such as a grammar.
 *
 * A fault is reported in that file, wherever it turns out to lie, or in the generated source if it
 * is missing. Coverage is counted in the generated source, since gcov has one file for a function
 * and a parser's actions lie in another. The project's own output keeps its __FILE__ and __LINE__,
 * and so does test code in every variant. */
#pragma once

#include "support/table.h"
#include "toolchain/shared_parse.h"

/* Adds the flags that give the debug information the true paths of the files that `source` names.
 * They must follow any other prefix map. */
void generated_add_paths(const struct compiler_call *call, const char *source, strings_t *words);

/* Like clang_run, for `words` that compile `source` in a variant. If the source or one of its
 * headers needs other directives there, it is compiled once more, from copies that are made in
 * `directory`. Unless the variant is the instrumented one, `headers` becomes the list of files that
 * it included. `shared` may be null. */
int generated_compile(const struct compiler_call *call, const char *source, const char *directory,
                      const strings_t *words, enum variant variant,
                      const struct shared_parse *shared, struct bytes *log, strings_t *headers);

/* The distinct lines of a list that clang or the pass wrote. Their hashes go into `seen`. */
strings_t generated_read_list(const char *path, struct table *seen);
