#include "pass/trace/x86_64.h"

#include <stdio.h>
#include <string.h>

bool x86_64_is_float_argument(LLVMTypeRef type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  return kind != LLVMIntegerTypeKind && kind != LLVMPointerTypeKind;
}

bool x86_64_has_fma(LLVMValueRef function) {
  const char *key = "target-features";
  LLVMAttributeRef features =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
  unsigned size = 0;
  const char *list = features ? LLVMGetStringAttributeValue(features, &size) : "";
  return memmem(list, size, "+fma", strlen("+fma")) != NULL;
}

const char *x86_64_table_name(LLVMValueRef callee, char buffer[static X86_64_NAME_SIZE]) {
  if (!ir_name_starts(callee, "llvm.x86.")) return ir_name(callee);
  const char *rest = strchr(ir_name(callee) + strlen("llvm.x86."), '.');
  if (!rest || ir_name_starts(callee, "llvm.x86.mmx.")) return NULL;
  snprintf(buffer, X86_64_NAME_SIZE, "x86%s", rest);
  return buffer;
}
