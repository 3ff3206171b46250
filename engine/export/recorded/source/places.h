/* Finds a recorded call in the source of its test. */
#pragma once

#include "engine/export/recorded/recording.h"
#include "engine/export/recorded/source/syntax.h"

/* All null if it is not known, or lies in another source. */
struct place {
  const struct source_excerpt *function;
  const struct statement *statement;
};

/* Where one of the test's functions is while it makes a call. */
struct place place_of_frame(const struct recording *recording, const struct test_frame *frame);

/* Whether a call in the source may be of this function. */
bool expression_calls(const struct call_expression *expression, const struct function *function);

/* The call of a function of this name that a statement itself makes, or null. */
const struct call_expression *place_find_call(struct place place, const char *name);

/* Whether a constant in the source is the value that was recorded. */
bool argument_has_value(const struct written_argument *argument, struct value value);
