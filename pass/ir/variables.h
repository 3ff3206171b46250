/* The debug information that the C interface of some supported LLVM cannot reach at all. */
#pragma once

#include <llvm-c/Core.h>

/* The DILocalVariable of an alloca, or null. */
LLVMMetadataRef debug_local_variable(LLVMValueRef alloca);

/* The DWARF tag of a DINode. */
unsigned debug_tag(LLVMMetadataRef node);
