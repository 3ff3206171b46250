/* Writes the notes of support/build_notes.h. */
#pragma once

#include "support/build_notes.h"
#include "toolchain/clang.h"
#include "toolchain/link_input.h"

/* `flags` are the project's, and `headers` are spelled as the compiler did. */
struct compilation_note note_of_compilation(const struct compiler_call *call,
                                            const struct argument *source, const char *output,
                                            const strings_t *flags, const strings_t *headers);
void note_compilation(const struct compiler_call *call, const struct argument *source,
                      const char *output, const strings_t *flags, const strings_t *headers);

/* Keeps an object of a source that a link compiles, beside that compilation's note. */
void note_object(const struct compiler_call *call, const struct argument *source,
                 const char *output, struct span object);

/* `inputs` has an entry for each argument, which is null if that has no variants. */
void note_link(const struct compiler_call *call, const struct variant_note *linked, bool is_shared,
               struct link_input *const *inputs);

bool source_is_cxx(const struct compiler_call *call, const struct argument *source);
