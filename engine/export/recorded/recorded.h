/* Drafts the calls that one of the project's tests makes when it is given a case. */
#pragma once

#include "engine/execute/target.h"
#include "engine/export/draft/interface.h"
#include "engine/export/options.h"
#include "engine/export/refusal.h"

struct recorded_request {
  struct target_candidate candidate; /* it may have a failure, and its target may be a whole run */
  uint32_t calls;                    /* from the input's on, that it takes to reach its goals */
  bool faults;                       /* it shows a finding, so its last call may never return */
  bool hangs;
  bool
      breaks_property; /* the draft is to end in a LINE_CLAIM: the relation that the test asserts */
  /* From 0. If a draft does not work, the next attempt may have more of the original test, or
   * be made of recorded values and not of its statements. If there is no such draft, the refusal
   * says nothing of the case, so keep the first. */
  unsigned attempt;
};

enum { RECORDED_ATTEMPTS = 3 };

struct recorded_drafter;

struct recorded_drafter *recorded_drafter_create(const struct export_options *options,
                                                 const struct interface *interface);
void recorded_drafter_destroy(struct recorded_drafter *drafter);

/* Fills an empty draft, which is to be freed either way. One thread at a time. Later runs of the
 * target in MODE_SANITIZER may start from the program's start. */
struct refusal recorded_draft(struct recorded_drafter *drafter,
                              const struct recorded_request *request, struct draft *draft);
