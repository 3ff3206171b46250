/* The descriptors that the library opens, in the sanitizer variant. One that a failed call leaves
 * open has leaked if, when nothing fails, the same call or a release closes it. */
#pragma once

#include "protocol/failures.h"

#include <stdbool.h>

/* The library is about to open one. `caller` is the return address of that call. */
void opened_add(uint32_t site, uint32_t call, const void *caller);

/* After a call: forgets those that are closed. If there is a guide, notes there what closed them.
 */
void opened_review(struct failure_guide *guide, uint32_t call, bool is_release);

/* At the end of a run with a failure: fills in `left_open` and the stack of the opening. */
void opened_report(struct failure_log *log);
