/* The statements of a test's body: its draft with assertions, or with the probe's macros. */
#pragma once

#include "engine/export/render/frameworks.h"
#include "engine/export/test.h"

struct body_statement {
  char *declarator, *name; /* null unless it is a declaration */
  char *text;              /* for a declaration, its first value or null */
  /* Where an assertion's text has what is expected; and a type for that, or null if it is fixed. */
  size_t expected_at, expected_size;
  const char *expected_type;
  char *topic; /* of an assertion: one word for what it checks, such as "line" */
  enum line_round round;
  bool is_looped; /* the whole body runs once for each call that can fail; see injection.h */
};

typedef VEC(struct body_statement) body_t;

body_t body_with_assertions(const struct test *test, const struct framework *framework);
body_t body_with_probes(const struct draft *draft);
/* One assertion, of a truth or of a text, which holds or not. */
body_t body_of_canary(const struct framework *framework, bool is_of_text, bool holds);
void body_free(body_t *body);

/* Adds its lines, which start with `indent`. In C, declarations move to the top. */
void body_write(const body_t *body, bool hoists, const char *indent, strings_t *lines);

/* Whether a declaration's first value must be a constant. */
bool statement_is_constant(const struct body_statement *statement);

/* The enumerator or macro that the line has for this value, or null. */
const char *line_label(const struct draft_line *line, const struct probed_value *value);
