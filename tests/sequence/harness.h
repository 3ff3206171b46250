/* Runs sequences through the interpreter and the driver in fixtures/, each in a process of its own.
 * It stands in for the runtime's half, runtime/server/driver_host.h. */
#pragma once

#include "protocol/sequence.h"

#include <stdbool.h>

enum fixture_function {
#define FUNCTION(name, ...) name,
#include "tests/sequence/fixtures/functions.def"
#undef FUNCTION
  FUNCTION_COUNT
};

extern const struct driver fixture_driver;

struct test_argument {
  bool is_given;
  struct argument_header header;
  const char *data;
};

struct test_step {
  uint32_t function;
  struct test_argument arguments[2];
};

#define STEP(id) {.function = (id)}
#define CALL(id, ...)                                                                              \
  {                                                                                                \
    id, { __VA_ARGS__ }                                                                            \
  }
#define DATA(text) {true, {ARGUMENT_DATA, 0, 0, sizeof(text) - 1}, text}
#define FRESH DATA("")
#define NOTHING {true, {ARGUMENT_NULL, 0, 0, 0}, ""}
#define OUTPUT(step, output) {true, {ARGUMENT_OBJECT, step, output, 0}, ""}
#define RESULT(step) OUTPUT(step, 0)

struct test_run {
  /* A letter for each step that was reached: `.` returned, `?` returned with a doubt, `-` was
   * passed over, `t` threw, `!` did not return. Then `D` if the run was dropped, or `L` if it
   * leaked. */
  char summary[SEQUENCE_MAX_STEPS + 2];
  struct sequence_log log;
  bool may_leak; /* it asked for the leak checker */
  unsigned label_count;
  struct {
    size_t offset, size;
  } labels[8];
};

/* The result holds until the next run. */
const struct test_run *run_bytes(const void *bytes, size_t size);
const struct test_run *run_steps(const struct test_step *steps, size_t count);

#define RUN(...)                                                                                   \
  run_steps((const struct test_step[]){__VA_ARGS__},                                               \
            sizeof((const struct test_step[]){__VA_ARGS__}) / sizeof(struct test_step))
#define EXPECT(expected, ...) assert_string_equal(RUN(__VA_ARGS__)->summary, expected)

bool harness_finds_leaks(void);
