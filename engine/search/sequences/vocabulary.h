/* What sequences are made from: the callable functions, by the objects that they take and make, and
 * first values for their arguments. It does not change during a search, so all tasks share it. */
#pragma once

#include "engine/api/api.h"
#include "engine/corpus/proximity.h"
#include "engine/execute/inventory.h"
#include "engine/search/sequences/test_sequences.h"

typedef VEC(const struct bytes *) first_values_t;

typedef VEC(struct bytes) sample_files_t; /* the contents of a project's sample files */

struct callable {
  const struct api_function *function;
  first_values_t texts, numbers; /* that the tests pass to it */
  VEC(uint32_t) sites;           /* of its own body */
  double steering;               /* the weight that --diff gives it */
};

/* A function, and one of its slots or outputs. */
struct use {
  uint32_t callable; /* an index */
  uint32_t position;
};

typedef VEC(struct use) uses_t;

/* A function that may be given its object's own text; see engine/api/own_texts.h. */
struct borrowing {
  const struct api_function *getter, *taker;
  uint8_t object, text; /* slots of the taker */
};

struct vocabulary {
  const struct api *api;
  VEC(struct callable) callables; /* in the order of the API's functions */
  uses_t *takers, *makers; /* for each type: the slots it fits, and the outputs that fit it */
  VEC(struct borrowing) borrowings;
  first_values_t texts;            /* all that the tests have, then the project's sample files */
  test_sequences_t test_sequences; /* for the creator to fill in; only borrowed */
};

struct vocabulary_request {
  const struct api *api;
  const struct inventory *inventory;
  const sample_files_t *samples;
  const struct sites *sites;       /* of the instrumented variant */
  const enum proximity *proximity; /* for each of those; or null */
};

/* It points into the API, the inventory and the samples. */
struct vocabulary vocabulary_create(const struct vocabulary_request *request);
void vocabulary_free(struct vocabulary *vocabulary);

/* Tasks read a vocabulary while they run, so the values of inputs that are found later go into an
 * edition, which shares all else with the vocabulary. */
struct vocabulary *vocabulary_edition_create(const struct vocabulary *vocabulary,
                                             const struct inventory *inventory,
                                             const sample_files_t *samples);
void vocabulary_edition_destroy(struct vocabulary *edition);

const struct callable *vocabulary_callable(const struct vocabulary *vocabulary,
                                           const struct api_function *function);

/* For each callable, how much it deserves a call: more if much of its code is not in `seen`, a
 * coverage map of `site_count` sites. The caller frees the weights. */
double *vocabulary_weigh(const struct vocabulary *vocabulary, const struct sites *sites,
                         const uint8_t *seen, uint32_t site_count);
