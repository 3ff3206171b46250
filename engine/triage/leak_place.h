/* Finds the function that drops a leaked block. The stack of the allocation leads through wrappers,
 * which hand the block on; the first function that leaves without doing so is the one at fault.
 * protocol/leak_watch.h says how a run shows that. */
#pragma once

#include "engine/triage/subject.h"

enum leak_ending {
  LEAK_HANDED_ON,     /* each function on the stack returns with the block still held */
  LEAK_ON_RETURN,     /* the block is lost when the function returns */
  LEAK_ON_THROW,      /* the library throws an exception through the function */
  LEAK_NEVER_RETURNS, /* it is left by exit, longjmp, or an exception of the test's */
};

struct leak_place {
  enum leak_ending ending;
  const struct stack_frame *frame; /* of that function; if there is none, the library's outermost */
};

/* The subject's runs, stopped at `last_moment` unless that is 0, leak a block with this report. */
struct leaked_block {
  const struct subject *subject;
  uint32_t last_moment;
  const struct sanitizer_report *report;
  frames_t stack;
  uint32_t allocation, call; /* as in struct leak_watch */
};

/* Fills in the fields after `report`, whose stack must pass through the library. The caller frees
 * `stack`. */
void leaked_block_find(struct leaked_block *block);

/* This takes a run for each function of the library on the stack, until one drops the block. */
struct leak_place leak_place_find(const struct leaked_block *block);
