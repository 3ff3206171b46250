/* What tracing knows of x86-64: its calling convention, and the names of its intrinsics. The
 * runtime's side of this is in runtime/arch/. */
#pragma once

#include "pass/ir/ir.h"

enum { X86_64_VA_LIST_WORDS = 3, X86_64_NAME_SIZE = 64 };

/* Whether an argument of this type goes in an SSE register, and not in an integer one. */
bool x86_64_is_float_argument(LLVMTypeRef type);

/* Whether the function is compiled with fused multiply-add, which rounds once and not twice. */
bool x86_64_has_fma(LLVMValueRef function);

/* The callee's name as the tables of intrinsics spell it: "x86.pavg.b" for llvm.x86.sse2.pavg.b,
 * and the name itself if it is not x86's. Null for MMX, which is not traced. */
const char *x86_64_table_name(LLVMValueRef callee, char buffer[static X86_64_NAME_SIZE]);
