/* An exported test may include a test's whole source for one helper, with its main renamed. */
#pragma once

#include <llvm-c/Types.h>

/* In the programs that an export builds for itself, removes that main, and the static functions
 * that are then unused. They would be most of the time that it takes to compile. */
void prune_pass(LLVMModuleRef module);

/* Drops what tells a debugger where local variables are, if the wrapper says that nobody wants it.
 * It comes after the passes that read their types. */
void prune_variables_pass(LLVMModuleRef module);

/* After all our passes: drops debug information that nothing will read. symtest reads only that of
 * the sanitizer variant, and gcov has its notes by now. */
void prune_debug_information_pass(LLVMModuleRef module);
