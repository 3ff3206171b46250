/* The parts of debug information that LLVM's C interface has no accessor for. */
#pragma once

#include <llvm-c/Core.h>

/* Operand numbers, which are the same in every supported LLVM. */
enum debug_operand {
  DEBUG_SCOPE = 1,        /* of a lexical block */
  DEBUG_NAME = 2,         /* of a subprogram or a type */
  DEBUG_LINKAGE_NAME = 3, /* of a subprogram */
  DEBUG_VARIABLE_NAME = 1,
  DEBUG_VARIABLE_TYPE = 3,
  DEBUG_SUBPROGRAM_TYPE = 4,
};

/* Null if the node is null, or has no such operand. */
LLVMMetadataRef debug_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index);

/* A copy of a string operand; "" if there is none. */
char *debug_string(LLVMContextRef context, LLVMMetadataRef node, unsigned index);

/* The subprogram that a scope lies in, or null. */
LLVMMetadataRef debug_subprogram(LLVMContextRef context, LLVMMetadataRef scope);

/* The DIGlobalVariable of a global, or null. */
LLVMMetadataRef debug_variable(LLVMValueRef global);

/* The absolute path of a DIFile, for the caller to free. */
char *debug_file_path(LLVMMetadataRef file);
