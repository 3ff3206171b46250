/* The debug information that the C interface of some supported LLVM cannot reach at all. */
#pragma once

#include <llvm-c/Core.h>

/* The DILocalVariable of an alloca, or null. */
LLVMMetadataRef debug_local_variable(LLVMValueRef alloca);

void debug_drop_local_variables(LLVMValueRef function);

/* The DWARF tag of a DINode. */
unsigned debug_tag(LLVMMetadataRef node);

/* What a derived type is made from; for a function's type, the list of its result and parameters.
 * Otherwise null. Which operand that is depends on the version of LLVM. */
LLVMMetadataRef debug_base_type(LLVMMetadataRef type);
