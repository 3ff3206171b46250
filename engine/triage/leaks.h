/* Tells a library's leak from a test's. A test that leaves early, or cleans up only what its own
 * input needs, loses blocks between calls. A library loses them during a call.
 *
 * A leak is placed in the function that drops the block, and its id does not depend on the line:
 * one early return may drop many blocks. */
#pragma once

#include "engine/triage/leak_place.h"

/* Whether it reports a leak of a block that the library allocated. */
bool leak_is_from_library(const struct subject *subject, const struct sanitizer_report *report);

struct fault leak_fault(const struct leaked_block *block, const struct symbol *place);

/* The leaks whose blocks were lost during one of the first `calls` calls. */
faults_t leaks_in_calls(const struct subject *subject, uint32_t calls);

/* For a program with no test code: the leaks in the subject's run. */
faults_t leaks_of_program(const struct subject *subject);

/* For a run of a test that may itself be careless: those of its leaks whose blocks never left the
 * library. */
faults_t leaks_within_library(const struct subject *subject);
