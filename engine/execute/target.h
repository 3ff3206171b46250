/* A target is an input that is ready to be run with other bytes, like a fuzz target: it knows where
 * a run starts, when it ends, and what the unchanged input does. */
#pragma once

#include "model/failure.h"
#include "model/input.h"
#include "protocol/fork_server.h"

/* The ways to run a test: the instrumented variant without and with tracing, and the other two. */
enum mode { MODE_PLAIN, MODE_TRACED, MODE_SANITIZER, MODE_COVERAGE, MODE_COUNT };

static inline enum variant mode_variant(enum mode mode) {
  return mode == MODE_SANITIZER  ? VARIANT_SANITIZER
         : mode == MODE_COVERAGE ? VARIANT_COVERAGE
                                 : VARIANT_INSTRUMENTED;
}

/* A used slot of struct call_results: the kinds of result that the test expects at one call. */
struct expected_result {
  uint32_t slot, site, kinds;
};

/* What the unchanged input did in one mode. Changed runs are measured against it. */
struct baseline {
  bool known;
  uint8_t outcome, status;
  uint64_t cost;
  int64_t growth; /* of the heap */
  uint32_t wall_ms;
  uint64_t behaviour;   /* a hash of its calls, their small arguments and results, and its end */
  uint32_t reader_site; /* of the call that first read the input */
  uint32_t relation;    /* as in struct call_summary */
  VEC(struct expected_result) results;
  VEC(struct hit) hits; /* in MODE_PLAIN */
  /* In MODE_SANITIZER. Leaks cannot be looked for if it `leaks`, or seems to since the check fails.
   */
  bool has_report, leaks, leak_check_fails;
};

struct target {
  struct input *input;
  /* Runs start where the program does, and go on to the input. That is for an input that is used
   * while other threads are running, which a fork would lose. */
  bool from_start;
  const char *base; /* if it runs the base revision, the directory of protocol/base.h; or null */
  struct call_rules rules; /* when a run ends */
  uint32_t last_file;      /* the same, as in struct batch */
  bool reads_terminator;   /* the library looks at the zero after the unchanged text */
  uint64_t family; /* shared by targets that the same function reads; they swap candidates */
  bool is_ready;   /* calibration has found it fit to be explored */
  struct baseline baselines[MODE_COUNT];
  int fork_points[MODE_COUNT]; /* their sockets; -1 where one is started each time it is needed */
};

typedef VEC(struct target *) targets_t;

/* A candidate, and the target that is to run it. It owns neither. */
struct target_candidate {
  struct target *target;
  const struct bytes *bytes;
  struct failure failure;
};

typedef VEC(struct target_candidate) target_candidates_t;

/* The family of the targets that a function reads, by the hash that a call has of its callee. */
uint64_t target_family(uint32_t callee, bool is_number);

struct target *target_create(struct input *input, bool from_start);

/* Ends its fork points. It leaves the input. */
void target_destroy(struct target *target);
