/* A lane holds the programs of one sort that wait to be compared, and those that are worth
 * changing. A run of one sort costs a thousand of another, so each lane has its own part of the
 * work. */
#pragma once

#include "engine/search/differences/task.h"
#include "engine/search/waiting.h"

enum lane_number {
  LANE_CALLS,  /* sequences: one fork server runs them all, and they have observers */
  LANE_INPUTS, /* the tests' inputs, each with fork servers of its own */
  LANE_TESTS,  /* whole runs, each with processes of its own */
  LANE_COUNT
};

struct parent_program {
  struct target *target;
  const struct bytes *bytes;
  double work;
};

/* A random sample of the programs that are offered to it. */
struct parent_sample {
  hunk_set_t hunks; /* of the marker that they pass */
  struct parent_program programs[COMPARE_SAMPLE_PROGRAMS];
  size_t offered;
};

struct lane {
  struct waiting answers, near, far;
  VEC(struct parent_sample) markers;
  struct table marker_of;   /* for a site, an index in those plus 1 */
  hunk_set_t reached;       /* by those */
  struct parent_sample any; /* since a changed macro or table has no marker of its own */
  struct feedback feedback;
  double spent; /* work */
  double spent_on_mutants;
};

enum lane_number lane_of(const struct target *target);

void lane_add_parent(struct lane *lane, struct parent_program parent, struct rng *rng);
void lane_add_reaching(struct lane *lane, struct parent_program parent, uint32_t marker,
                       hunk_set_t hunks, struct rng *rng);

/* These give the task its target and programs; false if there are none. The second favours hunks
 * that are `open`, and changes no program if none is. */
bool lane_take_answers(struct lane *lane, struct task *task);
bool lane_take(struct lane *lane, struct task *task, hunk_set_t open);

void lane_free(struct lane *lane);
