/* Invocations and their inputs: what discovery finds, and every later stage works on. */
#pragma once

#include "protocol/fork_server.h"
#include "support/bytes.h"

struct recorded_file {
  char *path;
  struct bytes content;
};

/* One start of a test program by the suite, with all that it takes to start it again. */
struct invocation {
  char *test;
  char *program, *directory;
  strings_t arguments, environment;
  struct bytes standard_input;
  VEC(struct recorded_file) files;
  const char *refusal; /* why none of its inputs can be explored; or null */
  bool keeps_output;   /* for walk_finish */
};

/* The ways to run a program. */
enum mode { MODE_PLAIN, MODE_TRACED, MODE_CHECKED, MODE_COUNTED, MODE_COUNT };

static inline enum variant mode_variant(enum mode mode) {
  return mode == MODE_CHECKED   ? VARIANT_SANITIZER
         : mode == MODE_COUNTED ? VARIANT_COVERAGE
                                : VARIANT_INSTRUMENTED;
}

struct expected_result {
  uint32_t slot, site, kinds; /* of struct call_results */
};

/* What the unchanged input did in one mode, against which changed runs are measured. */
struct baseline {
  bool known;
  bool has_report, leaks, overflows, overflows_when_empty; /* checked mode */
  uint8_t outcome, status;
  uint64_t cost;
  int64_t growth; /* of the heap */
  uint32_t wall_ms;
  uint64_t behaviour;   /* a hash of its calls, their small arguments and results, and its end */
  uint32_t reader_site; /* of the call that first read the input */
  VEC(struct expected_result) results;
  VEC(struct hit) hits; /* plain mode */
};

/* Bytes of the original that every candidate must still hold. */
struct pin {
  uint32_t offset, size;
};

struct input {
  const struct invocation *invocation;
  uint64_t key; /* the runtime's name for it */
  uint64_t id;  /* from the test and the key; unique, and the same in every run */
  struct input_shape shape;
  struct bytes original;
  char *origin;      /* as reports show it */
  char *skip_reason; /* null if it is explored */
  bool elsewhere;    /* it is skipped because another shard has it */
  bool reads_terminator;
  bool late; /* its runs must start at KEY_START */

  VEC(struct pin) pins; /* in order */
  struct call_rules rules;
  uint32_t last_file;  /* as in struct batch */
  uint64_t family;     /* inputs that are read by the same code share it, and so may swap content */
  uint64_t path;       /* inputs that take the same path share it */
  VEC(uint32_t) sites; /* that its probe passed */
  struct input *leader; /* explored in its place, with its content as a seed; or itself */

  struct baseline baselines[MODE_COUNT];
  int origins[MODE_COUNT]; /* sockets of parked processes, or -1 */

  /* What exploring it gave. */
  uint64_t runs, cases;
  double seconds;
};

typedef VEC(struct invocation *) invocations_t;
typedef VEC(struct input *) inputs_t;

const char *input_kind_name(enum input_kind_number kind);

static inline bool input_leads(const struct input *input) {
  return !input->skip_reason && input->leader == input;
}

void input_skip(struct input *input, const char *format, ...) PRINTF_LIKE(2, 3);

/* The sizes that a candidate may have. */
size_t input_min_size(const struct input *input);
size_t input_max_size(const struct input *input);

/* How many zero bytes a trace takes to follow a candidate: its terminator, if it has one, and room
 * for the solver to ask for a longer text. */
size_t input_tail_size(const struct input *input);
size_t input_spare_size(const struct input *input);

/* Cuts or pads a candidate to a size and form that the input can take. False if it has lost a pin.
 */
bool input_fit(const struct input *input, struct bytes *candidate);

/* Sets the bytes of `mask` at which a fitting candidate holds the pins. */
void input_mark_pins(const struct input *input, const struct bytes *candidate, uint8_t *mask);

void input_free(struct input *input);
void invocation_free(struct invocation *invocation);
