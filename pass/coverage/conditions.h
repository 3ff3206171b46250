/* Notes where in the source a condition is, and where each of its directions leads, so that the
 * engine can put a site of the coverage variant into words. */
#pragma once

#include "protocol/module.h"

#include <llvm-c/Core.h>
#include <stdbool.h>

/* Not if the function has been optimised, as one is that compiles in no other way. */
bool conditions_are_as_written(LLVMValueRef function);

/* TEST_OTHER for a value that is no comparison. */
enum site_test conditions_test_of(LLVMValueRef value);

/* Both give all zero for code that has no line of its own in its function. A `ret` counts as a
 * comparison of its value with 0. */
struct site_detail conditions_of_comparison(LLVMValueRef comparison);
struct site_detail conditions_of_direction(LLVMValueRef terminator, unsigned index,
                                           LLVMBasicBlockRef target);
