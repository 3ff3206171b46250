/* The JIT compiler and its code cache, which all threads share. A normalized expression is compiled
 * once interpreting it has cost about as much as compiling will, so at worst the solver spends
 * twice what it had to. */
#pragma once

#include "jigsaw/jit/normalized_expr.h"
#include "jigsaw/jit/x86_64.h"

enum jit_policy { JIT_WHEN_HOT, JIT_NEVER, JIT_ALWAYS };

struct jit;

/* LLVM is started only when the first expression is compiled. */
struct jit *jit_create(enum instruction_set set, enum jit_policy policy);
void jit_destroy(struct jit *jit);

/* Adds to the work that has been spent on interpreting an expression. Returns its code, which lasts
 * as long as the cache, or null if it is not compiled. */
kernel_code *jit_code(struct jit *jit, struct normalized_expr expr, uint64_t hash,
                      uint64_t interpreted_work);

enum instruction_set jit_set(const struct jit *jit);
uint64_t jit_compiled_count(struct jit *jit);
