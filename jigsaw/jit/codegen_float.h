/* Vector IR for the operations on floats. Between operations, a float is held as an integer with
 * the same bits. */
#pragma once

#include "jigsaw/jit/vector_ir.h"

/* `b` is ignored if the operation has one operand. A comparison gives lanes of one bit. */
value_t codegen_float(const struct codegen *g, const struct instruction *instruction, value_t a,
                      value_t b);
