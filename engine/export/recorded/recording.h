/* A run of one of the project's tests with a case, and what is known of that test. Both ways of
 * drafting start from this: source/ from the test's statements, and values/ from its memory. */
#pragma once

#include "engine/debuginfo/debuginfo.h"
#include "engine/debuginfo/symbolizer.h"
#include "engine/export/draft/injection.h"
#include "engine/export/draft/interface.h"
#include "engine/export/recorded/request.h"
#include "model/observation.h"
#include "model/program.h"

struct syntax;

struct recording {
  const struct recorded_request *request;
  struct program *program; /* typed; drafting moves its memory to other moments */
  const struct call_result *results;
  struct injection injection;
  const char *relation_file; /* where the test asserts the relation that broke; or null */
  uint32_t relation_line;

  const char *root;            /* of the project */
  const struct source *source; /* the test's */
  struct syntax *syntax;       /* of that source; null if it does not parse */
  const struct interface *interface;
  struct symbolizer *symbolizer;
};

static inline const struct input *recording_input(const struct recording *recording) {
  return recording->request->candidate.target->input;
}

static inline const struct call *recording_call(const struct recording *recording, size_t index) {
  return &recording->program->calls.items[index];
}
