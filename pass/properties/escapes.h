/* Lets the runtime see an exception of the standard library escape from the code under test:
 *
 *   %n = call i32 @std::stoi(ptr %text)      store @throw_site, @__symsan_throw_site
 *                                            %n = call i32 @std::stoi(ptr %text)
 *                                            store null, @__symsan_throw_site
 */
#pragma once

#include "pass/boundary/unit.h"

void escapes_hook(struct unit *unit);

/* For a function of the library: whether it, or what it calls in this unit, has a way of its own to
 * report an error, and throws none of the standard exceptions on purpose. */
bool escapes_reports_errors(struct unit *unit, LLVMValueRef function);

/* For any function: whether a test calls it ready to catch one of those. */
bool escapes_are_expected(struct unit *unit, LLVMValueRef function);
