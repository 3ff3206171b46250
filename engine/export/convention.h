/* A project with no framework mostly has an assertion of its own, which its exported tests should
 * use too. It is known by how the project's tests call it. That is a guess, so a source that
 * follows it must be seen to fail when it should. */
#pragma once

#include "support/alloc.h"

enum assertion_style {
  STYLE_NONE,
  STYLE_CONDITION, /* check(size == 2); */
  STYLE_FAILURE,   /* if (size != 2) fail("wrong size"); */
  STYLE_LABELLED,  /* test("size", 2, size); */
};

struct convention {
  enum assertion_style style;
  char *assertion; /* its name */
  char *header;    /* the path of the one that defines it; null if the test's source does */
  char *status;    /* what the test's main returns, if that is no constant: "failures" */
};

/* `headers` are the paths of the project's own that the source includes. */
struct convention convention_of(const char *source, const strings_t *headers);
void convention_free(struct convention *convention);

/* Some projects have main in a header, where it calls a static function that each test defines.
 * Returns that function's name for such a header, or null. The caller frees it. */
char *convention_entry_point(const char *header);
