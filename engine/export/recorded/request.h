/* Which case to draft, and what its test is to show. */
#pragma once

#include "engine/execute/target.h"

struct recorded_request {
  struct target_candidate candidate; /* it may have a failure, and its target may be a whole run */
  uint32_t calls;                    /* from the input's on, that it takes to reach its goals */
  bool faults;                       /* it shows a finding, so its last call may never return */
  bool hangs;
  bool breaks_property; /* the draft is to end in the test's relation, as a LINE_CLAIM */
  /* From 0. If a draft does not work, the next attempt may have more of the original test, or
   * be made of recorded values and not of its statements. If there is no such draft, the refusal
   * says nothing of the case, so keep the first. */
  unsigned attempt;
};

enum { RECORDED_ATTEMPTS = 3 };
