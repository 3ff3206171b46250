/* Compiles sources in each variant. */
#pragma once

#include "toolchain/clang.h"

/* The sanitizer variant's sanitizers, as a link needs to be told of them. */
#define SANITIZER_LINK_FLAGS "-fsanitize=address,undefined -fno-sanitize=vptr,function"

/* A file that ccache cannot trust, so that it always asks the preprocessor. */
#define CACHE_VOLATILE_FILE "share/symsan/volatile.txt"

/* Handles a call with -c or --precompile: makes the project's output, and its variants or the
 * orders for them. Returns the exit status, which is that of the project's own compilation. For the
 * base it makes only variants. */
int compile_objects(const struct compiler_call *call);

/* Handles a call for a request of deferred_object.h, and returns the exit status. */
int compile_request(const char *request, const char *output);

/* Only the project's own compilation. If the call defers, `headers` gets the files that it
 * included, but the system's. */
int compile_own(const struct compiler_call *call, strings_t *headers);

/* Adds what the project's own compilation needs beyond its flags. */
void compile_add_own_flags(const struct compiler_call *call, strings_t *words);

/* Appends to `result` the source's object in that variant, or else the compiler's messages.
 * `output` is the file of the project that it is meant for. */
void compile_variant(const struct compiler_call *call, const struct argument *source,
                     const char *output, enum variant variant, struct bytes *result);
