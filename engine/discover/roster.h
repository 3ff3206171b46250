/* The tests that CTest lists, and which of them a recorded process belongs to. */
#pragma once

#include "engine/inputs.h"
#include "support/table.h"

#include <jansson.h>

struct listed_test {
  const char *name, *directory; /* in the listing */
  json_t *command, *environment;
  size_t result;       /* its index in the results, or SIZE_MAX if it did not run */
  size_t same_command; /* the test before it with that hash plus 1, or 0 */
};

/* All zero is an empty one. */
struct roster {
  json_t *listing;
  VEC(struct listed_test) tests;
  struct table by_command; /* for the hash of a command, the last such test plus 1 */
};

/* Takes what `ctest --show-only=json-v1` printed. False if that is not JSON. */
bool roster_read(struct roster *roster, const struct bytes *listing);
void roster_free(struct roster *roster);

/* The first test of this name that has no result yet gets this one. */
void roster_note_result(struct roster *roster, const char *name, size_t result);

/* As ctest_find. */
size_t roster_find(const struct roster *roster, const strings_t *ancestor,
                   const struct invocation *invocation);
