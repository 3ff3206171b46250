/* The outcomes of one run's calls, from the log of protocol/outcomes.h, and the first place at
 * which those of two revisions differ. A test process wrote the log, so it may hold anything. */
#pragma once

#include "engine/execute/run.h"
#include "support/table.h"

/* A value or an output of a call, or one of its arguments. */
struct outcome_item {
  struct outcome_record record;
  const uint8_t *payload;
};

enum ending {
  ENDING_UNKNOWN, /* the run was ended there, or its log */
  ENDING_RETURNED,
  ENDING_THREW,
  ENDING_EXITED,
  ENDING_FAULT,
};

struct call_outcome {
  uint32_t callee, step;
  size_t first_item, item_count;
  enum ending ending;
  struct outcome_item thrown;
};

struct outcomes {
  struct bytes log;
  VEC(struct call_outcome) calls;
  VEC(struct outcome_item) items;
  struct run_result result;
  char *fault; /* the kind of ASan's report, or null */
  struct sequence_log steps;
};

/* Replaces what was there; all zero is empty. The run must have logged its outcomes. */
void outcomes_read(struct outcomes *outcomes, const struct run *run);
void outcomes_free(struct outcomes *outcomes);

/* Null if the call has no item of that kind and subject. */
const struct outcome_item *outcomes_item(const struct outcomes *outcomes, size_t call, uint8_t kind,
                                         uint32_t subject);

/* One program at both revisions. The *controls* are runs of the sanitizer variant, whose addresses,
 * stack, heap and line numbers all differ: what is not the same there is noise. */
struct compared_runs {
  struct outcomes runs[REVISION_COUNT], controls[REVISION_COUNT];
  bool has_controls;
};

void compared_runs_free(struct compared_runs *compared);

struct divergence {
  uint64_t key; /* of the function and of what differs; 0 if nothing does */
  size_t call;  /* an index */
  uint8_t kind; /* RECORD_VALUE, RECORD_OUTPUT; or RECORD_RETURNED for how it ended */
  uint32_t subject;
};

/* Which keys count. All zero is all. */
struct key_filter {
  uint64_t only;
  const struct table *noise; /* those with COMPARE_NOISE_VERDICTS there are passed over */
  uint64_t noise_seed;       /* is added to a key to look it up there */
};

/* Stops without one where the two go on to different calls, or either shows misuse. */
struct divergence outcomes_diverge(const struct compared_runs *compared, struct key_filter filter);

/* The outcomes that tell how a call ended at one revision: the control's, if that has a fault. */
const struct outcomes *outcomes_ending(const struct compared_runs *compared,
                                       enum revision_number revision, size_t call);
