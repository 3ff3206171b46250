/* How each test framework spells a test and its assertions, and how one test is picked to run. */
#pragma once

#include "engine/export/host.h"

/* In their forms, $0 is what is checked, $1 what is expected of it, and $2 a size. A project's own
 * assertion is $4, and $3 says what it checks. A \v starts a line that is indented further. */
enum assertion {
  ASSERT_TRUE,
  ASSERT_FALSE,
  ASSERT_EQUAL, /* of integers; in C++, of anything that has == */
  ASSERT_NULL,
  ASSERT_NOT_NULL,
  ASSERT_VITAL, /* not null, or the test ends */
  ASSERT_VITAL_TRUE,
  ASSERT_TEXT,
  ASSERT_BYTES,
  ASSERT_FLOAT,
  ASSERT_DOUBLE,
  ASSERT_THROWS,
  ASSERTION_COUNT
};

enum naming { NAMING_SNAKE, NAMING_SUITE_AND_CAMEL, NAMING_SENTENCE };

struct framework {
  const char *name;     /* templates/export/NAME.in has what follows its tests */
  const char *headers;  /* of which a test source includes one, between spaces */
  const char *included; /* the one that tests name, if that is another; or null */
  const char *before;   /* what must come before that include, or null */
  /* A macro that has the header define main, where the original test's source does. */
  const char *main_macro;
  enum naming naming;
  bool registers_tests; /* by itself, so that those of an included source would run too */
  /* Forms in which $0 is the test's name, and $1 its suite or fixture. */
  const char *opening, *fixture_opening, *closing;
  const char *held_opening, *held_fixture_opening; /* for a test that runs only if it is named */
  const char *selection[2];                        /* the arguments that run just that test */
  const char *all_ours; /* the one that runs no test of an included source; null in GoogleTest */
  const char *trace;    /* tells which row of a table failed, or null */
  const char *assertions[ASSERTION_COUNT]; /* with null for one that ASSERT_TRUE must do */
  const struct convention *convention;     /* that those follow, or null */
};

/* That of the host's original source; or the plain one. `header` gets the path of its header. */
const struct framework *framework_of(const struct host *host, const char **header);

bool framework_is_plain(const struct host *host);

/* The plain one, with the assertion of the host's convention. */
struct framework framework_of_convention(const struct host *host);

/* Appends a form, with `values` for $0 and so on. Returns where $1 went, or SIZE_MAX. */
size_t form_fill(struct bytes *sink, const char *form, const char *const *values);
