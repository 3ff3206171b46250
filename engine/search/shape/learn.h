/* Learns an input's shape from its reads. A call's span goes from its first read to the next read
 * after it has returned; a turn of a loop, from one read on some line to the next on that line. */
#pragma once

#include "engine/corpus/shape.h"
#include "engine/search/shape/reads.h"
#include "support/bytes.h"

/* The spans that may be worth repeating many times. */
struct repeatables {
  input_spans_t nesting; /* after each, the same line reads again from a deeper call */
  input_spans_t turns;
};

struct shape shape_learn(const input_reads_t *reads, const struct bytes *input,
                         struct repeatables *repeatables);
void repeatables_free(struct repeatables *repeatables);
