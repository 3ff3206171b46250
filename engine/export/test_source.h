/* A generated source file. It has the printed tests that come from one source file of one of the
 * project's test programs, and is built as that file is. */
#pragma once

#include "engine/debuginfo/debuginfo.h"
#include "engine/export/build_target.h"
#include "engine/export/plan.h"
#include "engine/export/print/print.h"

struct printed_test {
  struct exported_case *exported;
  statements_t statements;
  enum statement_role last_role; /* statements with a later one are left out */
  bool passed;
};

struct test_source {
  const struct export_plan *plan;
  const char *original_program;
  const struct debuginfo *debuginfo; /* of that program */
  const struct source *original_source;
  struct build_target target;
  char *name;
  VEC(struct printed_test) tests; /* those that are refused do not count */
  /* It includes all of the original source, and not only its directives. That is for tests that
   * need what it defines, such as a callback. */
  bool whole;
  bool due; /* to be built and validated */
  char *executable;
};

char *test_source_file_name(const struct test_source *generated);

/* The data for its template. */
json_t *test_source_view(const struct test_source *generated);

/* Whether it is linked with this other source of the original program. */
bool test_source_links(const struct test_source *generated, const struct source *source);

/* The word of the original link that stands for this source's object, or the source; or null. */
const char *test_source_link_word(const struct test_source *generated, const struct source *source);

/* Builds its executable with symsan-cc. Refuses the tests that do not compile. */
void test_source_build(struct test_source *generated);
