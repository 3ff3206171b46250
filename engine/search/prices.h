/* What things cost, in about nanoseconds. With --runs the search shares out its effort by these
 * alone, so that a seed repeats a run exactly. They need only be roughly right. */
#pragma once

#include "engine/inputs.h"

#define PRICE_RUN INT64_C(5000)       /* in place */
#define PRICE_FILE_RUN INT64_C(20000) /* the same, if the system has to deliver the input */
#define PRICE_BRANCH INT64_C(3)
#define PRICE_SLOW_BRANCH INT64_C(4)
#define PRICE_BATCH INT64_C(60000)
#define PRICE_FORK INT64_C(400000)
#define PRICE_KILL INT64_C(250000000) /* a run that its server had to end */

#define PRICE_TRACE INT64_C(900000)
#define PRICE_TRACED_BRANCH INT64_C(20)
#define PRICE_NODE INT64_C(100)

#define PRICE_COUNTED_FACTOR 2 /* on the price of a branch */

#define PRICE_CHECK INT64_C(1500000)
#define PRICE_CHECKED_BRANCH INT64_C(40)
#define PRICE_LEAK_CHECK INT64_C(9000000)

/* A dearer find is run under the sanitizers only if it has a new direction, or is kept as a case.
 */
#define CHECK_BELOW_COST 200000

static inline uint64_t price_of_run(const struct input *input, uint64_t cost) {
  return (input->shape.kind <= INPUT_STDIN ? PRICE_FILE_RUN : PRICE_RUN) + cost * PRICE_BRANCH;
}
