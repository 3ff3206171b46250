/* How tracing sees LLVM's types. */
#include "pass/trace/types.h"

unsigned scalar_width(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMIntegerTypeKind:
    return LLVMGetIntTypeWidth(type) <= 64 ? LLVMGetIntTypeWidth(type) : 0;
  case LLVMPointerTypeKind:
    return LLVMGetPointerAddressSpace(type) == 0 ? 64 : 0;
  case LLVMFloatTypeKind:
    return 32;
  case LLVMDoubleTypeKind:
    return 64;
  default:
    return 0;
  }
}

struct lane_shape shape_of(LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
    struct lane_shape shape = {scalar_width(LLVMGetElementType(type)), LLVMGetVectorSize(type)};
    return (uint64_t)shape.lanes * lane_bytes(shape.width) <= WIDE_MAX_BYTES
               ? shape
               : (struct lane_shape){0};
  }
  if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 128)
    return (struct lane_shape){LLVMGetIntTypeWidth(type), 0};
  if (LLVMGetTypeKind(type) == LLVMX86_FP80TypeKind)
    return (struct lane_shape){LONG_DOUBLE_WIDTH, 0};
  return (struct lane_shape){scalar_width(type), 0};
}

unsigned traced_size(const struct ir *ir, LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
    struct lane_shape shape = shape_of(type);
    return shape.width ? shape.lanes * lane_bytes(shape.width) : 0;
  }
  if (!LLVMTypeIsSized(type) || LLVMGetTypeKind(type) == LLVMScalableVectorTypeKind) return 0;
  uint64_t size = LLVMStoreSizeOfType(ir->layout, type);
  return size <= WIDE_MAX_BYTES ? size : 0;
}

bool matches_memory(const struct ir *ir, LLVMTypeRef type) {
  struct lane_shape shape = shape_of(type);
  return traced_size(ir, type) && (!shape.lanes || shape.width == 8 * lane_bytes(shape.width));
}

LLVMValueRef operation_constant(const struct ir *ir, unsigned code, struct lane_shape operands,
                                unsigned result_width) {
  union {
    struct operation operation;
    uint32_t number;
  } both = {{code, operands.width, result_width, operands.lanes}};
  return ir_i32(ir, both.number);
}
