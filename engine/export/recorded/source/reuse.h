/* Drafts calls from the test's own statements, so that the draft prepares them as the test does:
 * with its fixture, mocks, helpers, macros and names. See steps.h for how those are found, and
 * slice.h for which are kept. It is a guess, which the probe tries. */
#pragma once

#include "engine/export/recorded/writer.h"

/* Adds the selected calls to the draft, or sets the writer's refusal. */
void reuse_write(struct writer *writer);
