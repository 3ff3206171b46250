/* Decides what a run in the sanitizer variant means.
 *
 * A fault in test code is dropped. One in the code under test is confirmed, unless the test may
 * have caused it: it had already gone wrong, it owns the object that was overrun, or the library
 * refused something that the test asked of a result that has since changed. */
#pragma once

#include "engine/execute/executor.h"
#include "model/results.h"

#include <string.h>

/* A finding, with the input that it belongs to. `finding.after` is the candidate. */
struct suspect {
  struct input *input;
  struct finding finding;
};

typedef VEC(struct suspect) suspects_t;

/* Runs the candidate in the sanitizer variant and adds what it shows, a suspect for each place. */
void verdict_check(const struct workspace *workspace, struct input *input,
                   const struct bytes *candidate, bool find_leaks, suspects_t *suspects);

/* Runs a candidate that was too slow or too big with far wider limits, and adds a suspect if it
 * passes those too. This takes seconds. */
void verdict_check_limits(const struct workspace *workspace, struct input *input,
                          const struct bytes *candidate, suspects_t *suspects);

bool verdict_is_about_limits(const char *kind);

/* Whichever of the two suits a case that once showed this kind of fault, or none if that is null.
 */
void verdict_replay(const struct workspace *workspace, struct input *input,
                    const struct bytes *candidate, const char *kind, suspects_t *suspects);

/* Moves suspects from one list to another, which keeps one for each id: the first that is
 * confirmed, or else the first. Returns how many are new there, or newly confirmed. */
size_t suspects_merge(suspects_t *into, suspects_t *from);

void suspects_free(suspects_t *suspects);
