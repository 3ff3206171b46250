/* Reads debug information nodes as the plain tuples that they also are. */
#include "pass/ir/debug.h"

#include "support/files.h"

#include <llvm-c/DebugInfo.h>

static LLVMValueRef operand_value(LLVMContextRef context, LLVMMetadataRef node, unsigned index) {
  if (!node) return NULL;
  LLVMValueRef tuple = LLVMMetadataAsValue(context, node);
  return index < LLVMGetMDNodeNumOperands(tuple) ? LLVMGetOperand(tuple, index) : NULL;
}

LLVMMetadataRef debug_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index) {
  LLVMValueRef operand = operand_value(context, node, index);
  return operand ? LLVMValueAsMetadata(operand) : NULL;
}

char *debug_string(LLVMContextRef context, LLVMMetadataRef node, unsigned index) {
  LLVMValueRef operand = operand_value(context, node, index);
  unsigned length = 0;
  const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
  return xmemdup(text ? text : "", length);
}

LLVMMetadataRef debug_subprogram(LLVMContextRef context, LLVMMetadataRef scope) {
  for (; scope; scope = debug_operand(context, scope, DEBUG_SCOPE)) {
    LLVMMetadataKind kind = LLVMGetMetadataKind(scope);
    if (kind == LLVMDISubprogramMetadataKind) return scope;
    if (kind != LLVMDILexicalBlockMetadataKind && kind != LLVMDILexicalBlockFileMetadataKind) break;
  }
  return NULL;
}

LLVMMetadataRef debug_variable(LLVMValueRef global) {
  size_t count;
  LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
  LLVMMetadataRef variable = NULL;
  for (unsigned i = 0; i < count; i++) {
    LLVMMetadataRef node = LLVMValueMetadataEntriesGetMetadata(entries, i);
    if (LLVMGetMetadataKind(node) == LLVMDIGlobalVariableExpressionMetadataKind)
      variable = LLVMDIGlobalVariableExpressionGetVariable(node);
  }
  LLVMDisposeValueMetadataEntries(entries);
  return variable;
}

char *debug_file_path(LLVMMetadataRef file) {
  unsigned length;
  const char *text = LLVMDIFileGetDirectory(file, &length);
  char *directory = xmemdup(length ? text : ".", length ? length : 1);
  text = LLVMDIFileGetFilename(file, &length);
  char *name = xmemdup(length ? text : "", length);
  char *base = path_absolute(NULL, directory);
  char *path = path_absolute(base, name);
  free(base);
  free(name);
  free(directory);
  return path;
}
