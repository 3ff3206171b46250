/* Takes the equality that a test asserts out of the statement that asserts it. */
#pragma once

#include "engine/export/recorded/source/excerpt.h"

struct relation_form {
  const char *form; /* a condition, with $0 to $2 for the parts; null if there is no equality */
  struct token_span parts[3];
  struct token_span span; /* that has them all */
};

struct relation_form relation_of(const struct source_excerpt *function,
                                 const struct statement *statement);
