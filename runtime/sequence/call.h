/* One step, while it is being made into a call and watched. */
#pragma once

#include "runtime/sequence/handles.h"
#include "runtime/sequence/reach.h"

enum {
  CALL_MAX_OBJECTS = 12, /* a step with more is passed over */
  /* Counts of references lie at the start of an object, and so does most that shows a change. */
  CALL_HEAD_WORDS = 32,
  CALL_MAX_CONTENTS = 16,
};

/* An argument as the candidate has it. */
struct given {
  struct argument_header header;
  const uint8_t *data;
  size_t offset; /* of the data in the candidate */
};

/* An object that the call is given. */
struct passed {
  const struct slot *slot;
  struct known_object *object;
  uint8_t output;
  bool is_fresh, is_record; /* see storage.h */

  /* What it was like before the call. */
  bool was_owned;
  unsigned head_count, content_count;
  uint32_t head[CALL_HEAD_WORDS];
  block_t contents[CALL_MAX_CONTENTS]; /* in storage, the first blocks that it pointed to */
  bool is_suspect;                     /* the call may be about to unlink, move or share it */

  /* What the call did to it. */
  bool has_changed;
  int count_change; /* 1 or -1, if a counter in it changed by that */
  bool knows_after;

  struct block_set before, after; /* what it reaches; the first is empty unless it is needed */
};

struct watched_call {
  const struct driver_function *function;
  uint8_t step;
  uint8_t *doubts; /* in the log, so that a fault in the call finds them there */
  unsigned passed_count;
  struct given given[SEQUENCE_MAX_SLOTS];
  uint64_t slots[SEQUENCE_MAX_SLOTS];
  uint64_t result;
  uint8_t effects;        /* enum step_effect */
  const char *given_text; /* what the latest call returned, if that was a text */
  uint8_t giving_step;
  block_t borrowed_text; /* its block, if this call is given it */
  bool has_thrown;
  bool has_failure; /* one of its allocations or I/O calls was made to fail */
  struct passed passed[CALL_MAX_OBJECTS];
};

#define EACH_PASSED(name, call)                                                                    \
  for (struct passed * (name) = (call)->passed; (name) < (call)->passed + (call)->passed_count;    \
       (name)++)

static inline bool passed_is_const(const struct passed *passed) {
  return passed->slot->flags & SLOT_CONST;
}

/* What it reaches after the call. */
static inline const struct block_set *passed_after(struct passed *passed) {
  if (!passed->knows_after) {
    set_clear(&passed->after);
    reach_add(&passed->after, passed->object->block);
  }
  passed->knows_after = true;
  return &passed->after;
}
