/* How tracing sees LLVM's types. protocol/hooks.h says what scalar and wide values are. */
#pragma once

#include "pass/ir/ir.h"
#include "protocol/hooks.h"

/* The width of a scalar type, or 0. */
unsigned scalar_width(LLVMTypeRef type);

/* How many bytes of a value of this type have labels; 0 if the type is not traced. */
unsigned traced_size(const struct ir *ir, LLVMTypeRef type);

/* Whether the labels are laid out as the value's bytes are in memory. For a vector of bits they are
 * not, since each lane takes a whole byte. */
bool matches_memory(const struct ir *ir, LLVMTypeRef type);

/* A type that the runtime can compute with: a scalar, a vector of them, or an integer of up to 128
 * bits. Any other has width 0. */
struct lane_shape {
  unsigned width, lanes;
};

struct lane_shape shape_of(LLVMTypeRef type);

/* A `struct operation`, as hooks take it. */
LLVMValueRef operation_constant(const struct ir *ir, unsigned code, struct lane_shape operands,
                                unsigned result_width);
