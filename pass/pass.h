/* The two points at which clang calls us. The compiler wrapper says what to build through the
 * environment: SYMSAN_FLAVOUR is a variant's name and SYMSAN_ROOT the project's source directory.
 */
#pragma once

#include <llvm-c/Core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Before optimisation, in every variant: hooks test code's calls and makes its literals patchable.
 */
void boundary_pass(LLVMModuleRef module);

/* After optimisation and before the sanitizers, in every variant: adds the site table and the
 * counters, and in the instrumented variant a traced body for each function. */
void instrument_pass(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
