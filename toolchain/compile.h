/* Compiles sources in each variant. */
#pragma once

#include "toolchain/clang.h"

/* The sanitizer variant's sanitizers, as a link needs to be told of them. */
#define CHECKED_LINK_FLAGS "-fsanitize=address,undefined -fno-sanitize=vptr,function"

/* Handles a call with -c: makes the project's objects, and puts their twins into them. Returns the
 * exit status, which is that of the project's own compilation. */
int compile_objects(const struct call *call);

/* Adds what the project's own compilation needs beyond its flags. */
void compile_add_own_flags(const struct call *call, strings_t *words);

/* Appends to `twin` the source's object in that variant, or else why there is none. `output` is the
 * file of the project that it is meant for. */
void compile_twin(const struct call *call, const struct argument *source, const char *output,
                  enum variant variant, struct bytes *twin);
