/* Runs candidates under the sanitizers, and sees what becomes of one relation or throw site. */
#pragma once

#include "engine/triage/options.h"

struct examiner {
  const struct triage_options *options;
  struct target *target;
  struct bytes smallest;      /* of the candidates that show the breach */
  struct property_log breach; /* as that one shows it */
  struct property_log last;   /* of the last run */
  bool was_rejected;          /* in that run, the test went wrong as soon as the input was read */
  unsigned slow_runs;
};

/* Takes up the candidate's first breach. Null if it has none. */
struct examiner *examiner_create(const struct triage_options *options, struct target *target,
                                 const struct bytes *candidate);
void examiner_destroy(struct examiner *examiner);

/* Fits the candidate to the input, and runs it. A run in which a sanitizer has anything to say
 * counts as not reaching the relation. */
enum property_state examiner_run(struct examiner *examiner, const struct bytes *candidate);

/* Cuts `smallest` down, or else puts the original's bytes back into it. */
void examiner_shrink(struct examiner *examiner);
