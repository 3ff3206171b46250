/* Checks a solution against the path. The reference evaluator follows the changed bytes through the
 * path's own nodes, which no rewriting has touched, and reports the constraints that they violate.
 * This checks every answer, and also finds the constraints that the next slice needs. */
#pragma once

#include "jigsaw/core/path_index.h"

struct verifier {
  const struct path_index *index;
  VEC(uint8_t) flips;     /* by byte number, the bits that differ from the path's input */
  VEC(uint32_t) flipped;  /* the numbers of the bytes that differ */
  VEC(uint64_t) values;   /* by label, for the nodes in `differs` */
  VEC(label_t) differing; /* the same nodes, as a list */
  VEC(label_t) violated;  /* constrained nodes that changed, earliest first */
  struct label_set differs, pending;
};

/* Starts again from the path's input. */
void verifier_reset(struct verifier *verifier, const struct path_index *index);
void verifier_free(struct verifier *verifier);

void verifier_set_byte(struct verifier *verifier, uint32_t number, uint8_t value);

static inline uint8_t verifier_byte(const struct verifier *verifier, uint32_t number) {
  return verifier->index->bytes.items[number].value ^ verifier->flips.items[number];
}

/* Lists up to `most` nodes in `violated`, and adds to `work`. A change is not followed beyond a
 * violated node. Returns whether the input answers the query. */
bool verifier_run(struct verifier *verifier, const struct query *query, size_t most,
                  uint64_t *work);

/* A node's value in the last run. */
static inline uint64_t verifier_value(const struct verifier *verifier, label_t label) {
  return label_set_has(&verifier->differs, label) ? verifier->values.items[label]
                                                  : verifier->index->nodes.items[label].value;
}

/* Fills in an answer's patches and length. */
void verifier_write(const struct verifier *verifier, struct answer *answer);
