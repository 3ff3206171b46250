/* A sequence that is being cut down, and what each variation of it must still do. */
#pragma once

#include "engine/api/sequence.h"
#include "engine/export/simplify.h"

enum { NO_RESULT = -2, ANY_SIGN = 2 };

struct sequence_trial {
  struct simplifier *simplifier;
  const goals_t *goals;
  sequence_t sequence;
  unsigned doubts;    /* of all its steps */
  size_t misuses;     /* see puzzles.h */
  int sign;           /* of the last call's result */
  bool has_one_cause; /* it has a failure, without which that sign is another */
  size_t step, slot;  /* the argument that is being simplified */
  size_t refits;      /* runs that are left for trying variations with other sizes of a buffer */
};

/* Takes the variation, and makes it the trial's sequence if it is as good. */
bool trial_adopt(struct sequence_trial *trial, sequence_t variation);

static inline const struct api *trial_api(const struct sequence_trial *trial) {
  return trial->simplifier->target->input->invocation->api;
}

/* Whether a function makes an object from nothing but so many plain values. */
bool is_plain_maker(const struct api_function *function, uint16_t type, size_t slots);
