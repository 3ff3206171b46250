/* A changed input on trial. The reference evaluator follows the changes through the path's own
 * nodes, untouched by any rewriting, and reports the constraints that they break. That is both the
 * check of every answer and the way in which dependent constraints are found. */
#pragma once

#include "jigsaw/survey.h"

struct trial {
  const struct survey *survey;
  VEC(uint8_t) flips;     /* by byte number, the bits that differ from the path's input */
  VEC(uint32_t) flipped;  /* the numbers of the bytes that differ */
  VEC(uint64_t) values;   /* by label, for the nodes in `differs` */
  VEC(label_t) differing; /* the same nodes, as a list */
  VEC(label_t) broken;    /* held nodes that changed, earliest first */
  struct label_set differs, pending;
};

/* Starts again from the path's input. */
void trial_reset(struct trial *trial, const struct survey *survey);
void trial_free(struct trial *trial);

void trial_set_byte(struct trial *trial, uint32_t number, uint8_t value);

static inline uint8_t trial_byte(const struct trial *trial, uint32_t number) {
  return trial->survey->bytes.items[number].value ^ trial->flips.items[number];
}

/* Fills in `broken`, up to `most` entries, and adds to `work`. A change is not followed beyond a
 * node that it breaks. Returns whether the input answers the query. */
bool trial_run(struct trial *trial, const struct query *query, size_t most, uint64_t *work);

/* A node's value in the last run. */
static inline uint64_t trial_value(const struct trial *trial, label_t label) {
  return label_set_has(&trial->differs, label) ? trial->values.items[label]
                                               : trial->survey->nodes.items[label].value;
}

/* Fills in an answer's patches and length. */
void trial_write(const struct trial *trial, struct answer *answer);
