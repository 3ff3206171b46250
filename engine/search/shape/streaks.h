/* A streak is a row of bytes that one loop accepts, up to the first that it does not:
 *
 *   for (i = 0; magic[i]; i++) if (next() != magic[i]) return false;
 *
 * The loop's own end has no expression, and one more turn adds no coverage. So the byte that ends a
 * streak is solved for and the answer is traced at once, again and again while the streak grows. */
#pragma once

#include "engine/search/answers.h"
#include "engine/search/shape/reads.h"
#include "engine/search/task.h"

struct streak {
  uint32_t start, end; /* the byte at `end` is the one that is not accepted */
  uint32_t line;       /* that looks at each byte first, as in struct input_read */
  uint32_t branch;     /* the first at which that byte goes another way than the one before */
};

typedef VEC(struct streak) streaks_t;

streaks_t streaks_of_trace(const struct trace_copy *trace, const input_reads_t *reads);

/* Lengthens those that have a direction beside them which no run has taken. */
void streaks_try(struct task *task, const struct traced_candidate *traced,
                 const struct trace_copy *trace, const streaks_t *streaks);
