/* Shows how widely a relation holds, by running small random edits of the test's own input. They
 * are the same in every run, so a replay comes to the same verdict as the search did. */
#pragma once

#include "engine/triage/properties/examiner.h"
#include "support/rng.h"

/* Each edit brings in bytes of one class, or only moves those that are there. */
enum byte_class {
  CLASS_LOWER,
  CLASS_UPPER,
  CLASS_DIGIT,
  CLASS_PUNCTUATION, /* with the space */
  CLASS_CONTROL,
  CLASS_HIGH,
  CLASS_NONE,
  CLASS_COUNT
};

struct edit_counts {
  unsigned held, broken;
};

/* An edit that leaves both sides as they were shows nothing, and is not counted. Only a symmetry,
 * whose sides may have few values, counts them all. */
struct survey {
  const struct target *target; /* null until it has been made */
  uint32_t relation;
  struct edit_counts all, classes[CLASS_COUNT];
  unsigned values[2];           /* how many different ones each side had while the relation held */
  uint64_t broken_values[2][2]; /* the hashes of the sides in the first breach, and in the last */
  bool rejects;                 /* the call that reads the input fails for some */
};

/* Does nothing if the survey is of this relation and target already. */
void survey_make(struct survey *survey, struct examiner *examiner);

/* An edit of `source`, for the caller to free. */
struct bytes survey_edit(const struct input *input, const struct bytes *source,
                         enum byte_class byte_class, struct rng *rng);

enum byte_class byte_class_of(uint8_t byte);
