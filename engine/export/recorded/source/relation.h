/* Takes the equality that a test asserts out of the statement that asserts it. */
#pragma once

#include "engine/export/recorded/source/excerpt.h"

struct relation_form {
  const char *form; /* a condition, with $0 to $2 for the parts; null if there is no equality */
  struct span parts[3];
  struct span span; /* that has them all */
};

struct relation_form relation_of(const struct excerpt *function, const struct statement *statement);
