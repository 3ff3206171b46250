/* A test sequence is what a test did with some objects, as a sequence for a driver. The search
 * starts from these too, since some objects take calls and values that it would never guess.
 *
 * Some of the tests run once with a call trace. Their calls are split into groups that share no
 * object, and each group that is not like several earlier ones becomes a sequence. */
#pragma once

#include "engine/api/sequence.h"
#include "engine/debuginfo/symbolizer.h"
#include "engine/execute/executors.h"
#include "engine/execute/inventory.h"

struct test_sequence {
  sequence_t steps;
  struct bytes bytes; /* the same, encoded */
};

typedef VEC(struct test_sequence) test_sequences_t;

struct recorded_api {
  const struct api *api;
  test_sequences_t sequences;
};

typedef VEC(struct recorded_api) recorded_apis_t;

/* Of the inventory it needs only the whole runs, a driver's among them. */
struct test_sequences_request {
  const struct inventory *inventory;
  const struct executors *executors;
  struct symbolizer *symbolizer;
  double time_s; /* of the search, of which this may take a small part more; 0 with --runs */
};

/* Records for each driver. */
recorded_apis_t test_sequences_record(const struct test_sequences_request *request);
/* The list stays that of `recorded`, and is empty if nothing was recorded for the API. */
test_sequences_t test_sequences_for(const recorded_apis_t *recorded, const struct api *api);
void recorded_apis_free(recorded_apis_t *recorded);
