/* Turns a normalized expression into LLVM IR. */
#pragma once

#include "jigsaw/jit/normalized_expr.h"
#include "jigsaw/jit/x86_64.h"

#include <llvm-c/Types.h>

/* A module with one function of this name and of type kernel_code. */
LLVMModuleRef codegen_module(LLVMContextRef context, const char *name, struct normalized_expr expr,
                             enum instruction_set set);
