/* How tracing sees LLVM's types. protocol/hooks.h says what scalar and wide values are. */
#pragma once

#include "pass/trace/ir.h"
#include "protocol/hooks.h"

/* The width of a scalar type, or 0. */
unsigned scalar_width(LLVMTypeRef type);

/* The size of a bundle for this type, in bytes; 0 if its values are not traced. */
unsigned bundle_size(const struct ir *ir, LLVMTypeRef type);

/* Whether a bundle is laid out as the value is in memory. That of a vector of bits is not. */
bool matches_memory(const struct ir *ir, LLVMTypeRef type);

/* A type that the runtime can compute with: a scalar, a vector of them, or an integer of up to 128
 * bits. Any other has width 0. */
struct shape {
  unsigned width, lanes;
};

struct shape shape_of(LLVMTypeRef type);

/* A `struct operation`, as hooks take it. */
LLVMValueRef operation_constant(const struct ir *ir, unsigned code, struct shape operands,
                                unsigned result_width);
