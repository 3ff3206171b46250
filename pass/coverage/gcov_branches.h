/* Keeps the branches that the compiler made, such as the way out of each call for an exception,
 * out of gcov's reports, so that only the source's own decisions count. It changes no control flow,
 * and so no line's count. Functions that are not under test are in no report, and get no counters.
 */
#pragma once

#include <llvm-c/Core.h>

/* Runs before LLVM's gcov pass, and acts only in the coverage variant. */
void gcov_branches_pass(LLVMModuleRef module);
