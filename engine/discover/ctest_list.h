/* The tests that CTest lists, and which of them a recorded process belongs to. */
#pragma once

#include "model/invocation.h"
#include "support/table.h"

#include <jansson.h>

/* In a test's environment: its number in the list, from 1. */
#define CTEST_NUMBER_VARIABLE "SYMSAN_TEST"

struct listed_test {
  const char *name, *directory; /* in the listing */
  json_t *command, *environment;
  double timeout_s;            /* its own, or 0 */
  json_t *timeout_after_match; /* or null */
  char *stable_name;   /* if its name changes when the program is linked again; otherwise null */
  size_t result;       /* its index in the results, or SIZE_MAX if it did not run */
  size_t same_command; /* the test before it with that hash plus 1, or 0 */
};

/* All zero is an empty one. */
struct ctest_list {
  json_t *listing;
  VEC(struct listed_test) tests;
  struct table by_command; /* for the hash of a command, the last such test plus 1 */
};

/* Takes what `ctest --show-only=json-v1` printed. False if that is not JSON. */
bool ctest_list_read(struct ctest_list *ctest_list, const struct bytes *listing);
void ctest_list_free(struct ctest_list *ctest_list);

/* The first test of this name that has no result yet gets this one. Returns it, or null. */
const struct listed_test *ctest_list_note_result(struct ctest_list *ctest_list, const char *name,
                                                 size_t result);

/* The index of the result of the test that an invocation was part of, or SIZE_MAX. `ancestor` is
 * the command of the process that CTest started, which may be a script that started this one. */
size_t ctest_list_find(const struct ctest_list *ctest_list, const strings_t *ancestor,
                       const struct invocation *invocation);
