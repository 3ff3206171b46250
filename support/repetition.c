#include "support/repetition.h"

#include "support/tuning.h"

struct repetition repetition_find(const struct bytes *bytes) {
  struct repetition best = {0};
  size_t longest = REPETITION_MIN_BYTES - 1;
  for (size_t period = 1; period <= GROWTH_MAX_PIECE; period++)
    for (size_t start = 0, end = period; end < bytes->size; start = ++end - period) {
      while (end < bytes->size && bytes->data[end] == bytes->data[end - period])
        end++;
      if (end - start > longest)
        best = (struct repetition){start, period, (end - start) / period}, longest = end - start;
    }
  return best;
}
