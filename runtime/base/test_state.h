/* Where the test is now. runtime/boundary/ keeps this up to date; the tracer and the runner read
 * it.
 */
#pragma once

#include "runtime/base/export.h"

#include <stdbool.h>
#include <stdint.h>

/* Whether this thread runs test or framework code, or system code on its behalf. It is false in a
 * program that has no test code. */
extern EXPORTED THREAD_LOCAL bool __symsan_in_test;

/* How many calls from test code into the library have begun in this run. */
extern EXPORTED uint32_t __symsan_call_count;
