#include "jigsaw/jit/codegen_lookup.h"

/* The elements at these offsets, with other bits above them. A gather loads 4 or 8 bytes for each
 * lane, which could run past the table into an unmapped page. So no load starts after the aligned
 * word in which the table ends, and the element is shifted down instead. */
static value_t gather(const struct codegen *g, unsigned bits, value_t table, value_t size,
                      value_t offsets) {
  LLVMTypeRef word = scalar(g, 64);
  value_t start = cast(g, LLVMPtrToInt, table, word);
  value_t end = binary(g, LLVMAdd, start, binary(g, LLVMSub, size, LLVMConstInt(word, 1, false)));
  end = binary(g, LLVMAnd, end, LLVMConstInt(word, -(uint64_t)(bits / 8), false));
  value_t last = broadcast(g, cast(g, LLVMTrunc, binary(g, LLVMSub, end, start), scalar(g, 32)));
  value_t from = intrinsic(g, "llvm.smin", offsets, last), places = address(g, table, 8, from);
  LLVMTypeRef types[] = {integers(g, bits), LLVMTypeOf(places)};
  static const char name[] = "llvm.masked.gather";
  value_t callee =
      LLVMGetIntrinsicDeclaration(g->module, LLVMLookupIntrinsicID(name, strlen(name)), types, 2);
  value_t all = LLVMConstAllOnes(integers(g, 1)), unused = LLVMGetUndef(types[0]);
  unsigned count = LLVMCountParams(callee); /* up to LLVM 21, the second is the alignment */
  value_t arguments[] = {places, count == 4 ? position(g, 1) : all, count == 4 ? all : unused,
                         unused};
  value_t words =
      LLVMBuildCall2(g->builder, LLVMGlobalGetValueType(callee), callee, arguments, count, "");
  value_t skipped = with_constant(g, LLVMShl, binary(g, LLVMSub, offsets, from), 3);
  return binary(g, LLVMLShr, words, resize(g, skipped, bits, false));
}

/* A lane whose index is past the end loads the first element, and discards it. If the table is
 * empty it loads from `arguments`, which is always readable. */
value_t codegen_lookup(const struct codegen *g, unsigned width, value_t index, value_t argument) {
  LLVMBuilderRef builder = g->builder;
  LLVMTypeRef word = scalar(g, 64);
  value_t count = binary(g, LLVMLShr, argument, LLVMConstInt(word, 32, false));
  value_t start = binary(g, LLVMAnd, argument, LLVMConstInt(word, UINT32_MAX, false));
  value_t table = select_lanes(g, LLVMBuildIsNull(builder, count, ""), parameter(g, ARGUMENTS),
                               address(g, parameter(g, TABLES), 8, start));
  value_t limit =
      broadcast(g, LLVMBuildIntCast2(builder, count, element_type(g, index), false, ""));
  value_t inside = LLVMBuildICmp(builder, LLVMIntULT, index, limit, "");
  value_t at = resize(g, select_lanes(g, inside, index, integer_constant(g, index, 0)), 32, false);
  value_t offsets = with_constant(g, LLVMMul, at, width / 8);
  value_t size = binary(g, LLVMMul, intrinsic(g, "llvm.umax", count, LLVMConstInt(word, 1, false)),
                        LLVMConstInt(word, width / 8, false));
  value_t element = g->lanes == 1 ? load(g, scalar(g, width), address(g, table, 8, offsets))
                                  : gather(g, container(width), table, size, offsets);
  return select_lanes(g, inside, element, integer_constant(g, element, 0));
}
