/* A trial is about one pending fault. It holds the best sequence so far that shows it, and runs
 * variations of that. */
#pragma once

#include "engine/triage/calls/misuse.h"
#include "engine/triage/subject.h"

struct trial {
  const struct triage_options *options;
  const struct fault *fault;
  const struct api *api;
  /* What a variation must still do. trial_start makes it trial_shows. */
  bool (*shows)(struct trial *trial, const sequence_t *sequence);
  sequence_t sequence;
  struct sequence_log log; /* of that sequence's run */
  bool is_refused;         /* that run goes on to an assertion or the like */
  size_t runs;             /* under the sanitizers, so far */
  size_t slow_runs;        /* of those, that did not end */

  /* The last variation that ran. */
  struct bytes bytes;
  struct subject subject;
  struct sequence_log last_log;
  const struct sanitizer_report *report; /* of the fault; null if it did not show */
};

/* False if the fault's sequence does not show it again. The trial is to be freed either way. */
bool trial_start(struct trial *trial, const struct triage_options *options,
                 const struct fault *fault);
void trial_free(struct trial *trial);

/* Runs a sequence under the sanitizers, and says whether it has the same fault. */
bool trial_shows(struct trial *trial, const sequence_t *sequence);

/* Whether so many variations have looped that no more are to be tried. Such objects are in a state
 * that no proper use leads to. */
bool trial_is_hopeless(const struct trial *trial);

/* Whether the last variation ended normally, with no report. */
bool trial_was_clean(const struct trial *trial);

/* Of the trial's own sequence, which must have been the last to run. */
struct call_evidence trial_evidence(const struct trial *trial);

/* Runs a sequence in another mode. */
struct run trial_run(struct trial *trial, const sequence_t *sequence, enum mode mode);

/* Variations of the trial's sequence, for the caller to free. `trial_vary` takes the data. */
sequence_t trial_without(const struct trial *trial, size_t step);

struct argument_place {
  size_t step, slot;
};

sequence_t trial_vary(const struct trial *trial, struct argument_place place, struct bytes data);

/* Moves to the next argument of the trial's sequence; false after the last. */
bool trial_next_argument(const struct trial *trial, struct argument_place *place);

#define TRIAL_EACH_ARGUMENT(place, trial)                                                          \
  for (struct argument_place place = {0, SIZE_MAX}; trial_next_argument(trial, &(place));)

static inline const struct api_slot *trial_slot(const struct trial *trial,
                                                struct argument_place place) {
  return &trial->sequence.items[place.step].function->slots.items[place.slot];
}

static inline const struct sequence_argument *trial_argument(const struct trial *trial,
                                                             struct argument_place place) {
  return &trial->sequence.items[place.step].arguments[place.slot];
}
