/* What a library would read after the input's end has no labels, so the solver cannot change it.
 * Two in three traces of an entry are therefore of a longer input. */
#pragma once

#include "engine/search/shape/reads.h"
#include "engine/search/task.h"

bool padding_has_room(const struct input *input, size_t size);

/* How many of those should follow the first trace at once: none, unless its reads have come to the
 * end of so many bytes, and there is room for more. */
uint8_t padding_traces_wanted(const struct input *input, const input_reads_t *reads, size_t size);

/* Lengthens a copy of the task's entry, if this trace is one of those. */
void padding_add(struct task *task, struct bytes *bytes);
