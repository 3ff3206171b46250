/* Drafts calls from the values that they were recorded with. It reads only names from the test's
 * source, so it works whatever that does, but it can write only what the debug information lays
 * out.
 */
#pragma once

#include "engine/export/recorded/writer.h"

/* Adds the selected calls to the draft, or sets the writer's refusal. */
void values_write(struct writer *writer);
