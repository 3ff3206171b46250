/* Where the search could not get on: places at which tracing lost a value, and branches that the
 * solver could not turn. They are summed by source line, for the report. */
#pragma once

#include "engine/search/corpus.h"

/* All zero is an empty one. */
struct obstacles {
  VEC(struct loss) losses;
  struct table loss_of; /* for a site and a cause, an index plus 1 */
};

void obstacles_add_loss(struct obstacles *obstacles, struct loss loss);

/* Fills in the results' `losses` and `resisted`. */
void obstacles_report(const struct obstacles *obstacles, const struct corpus *corpus,
                      const struct workspace *workspace, struct results *results);

void obstacles_free(struct obstacles *obstacles);
