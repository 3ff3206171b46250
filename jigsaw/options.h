/* A solver that evaluates candidates in a chosen way, for tests and benchmarks. Its answers are
 * those of any other. */
#pragma once

#include "jigsaw/jigsaw.h"
#include "jigsaw/jit.h"

/* The processor must support the instruction set. */
struct jigsaw *jigsaw_create_with(struct pool *pool, enum instruction_set set,
                                  enum jit_policy policy);
