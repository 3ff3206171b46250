/* Turns a shape into LLVM IR. */
#pragma once

#include "jigsaw/shape.h"

#include <llvm-c/Types.h>

/* A module with one function of this name and of type shape_code. */
LLVMModuleRef codegen_module(LLVMContextRef context, const char *name, struct shape shape,
                             enum instruction_set set);
