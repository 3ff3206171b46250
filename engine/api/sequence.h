/* A sequence, taken apart so that it can be edited. protocol/sequence.h has the layout of its
 * bytes.
 */
#pragma once

#include "engine/api/api.h"

struct sequence_argument {
  uint8_t form; /* enum argument_form */
  uint8_t step, output;
  struct bytes data;
};

struct step {
  const struct api_function *function;
  struct sequence_argument *arguments; /* one for each of its slots */
};

typedef VEC(struct step) sequence_t;

/* Adds to an empty sequence. False if the bytes are no sequence, or call a function that the API
 * does not have; the sequence is to be freed either way. */
bool sequence_decode(const struct api *api, const struct bytes *bytes, sequence_t *sequence);

/* Replaces the bytes. */
void sequence_encode(const sequence_t *sequence, struct bytes *bytes);

sequence_t sequence_copy(const sequence_t *sequence);
void sequence_free(sequence_t *sequence);

/* A step whose arguments are all ARGUMENT_DATA, with no data. */
struct step step_create(const struct api_function *function);
/* The same, with an object of this type in each slot that takes one. False if the function takes
 * none, or one that this cannot be, or ends it. */
bool step_create_on(const struct api *api, const struct api_function *function, uint16_t type,
                    struct sequence_argument object, struct step *step);
struct step step_copy(const struct step *step);
void step_free(struct step *step);

/* Whether this argument is an object of an earlier step, and not a text that one returned. */
bool step_passes_object(const struct step *step, size_t index);

/* Whether it ends an object, or a reference to one. */
bool step_releases(const struct step *step);

/* Takes the step, which may refer to those before `index`. Later ones keep their objects. */
void sequence_insert(sequence_t *sequence, size_t index, struct step step);

/* Removes a step, and every step that needs an object of a removed one. */
void sequence_remove(sequence_t *sequence, size_t index);
