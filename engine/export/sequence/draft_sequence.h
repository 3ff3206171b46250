/* Drafts a sequence of new calls: its calls with their results, what its last call leaves in its
 * objects and outputs, and the release of all that it made. */
#pragma once

#include "engine/execute/executor.h"
#include "engine/export/draft/interface.h"
#include "engine/export/refusal.h"

struct sequence_request {
  struct executor *executor;
  const struct interface *interface;
  struct target_candidate candidate;
  bool faults; /* it shows a finding, so its last call may never return */
  /* From 0. The second casts to choose overloads, and the third also keeps each `new` and each
   * default argument. */
  unsigned attempt;
};

/* Fills an empty draft, which is to be freed either way. */
struct refusal draft_sequence(const struct sequence_request *request, struct draft *draft);
