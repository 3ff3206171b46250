#include "engine/export/test.h"

void test_destroy(struct test *test) {
  if (!test) return;
  draft_free(&test->draft);
  values_free(&test->values);
  VEC_FREE(&test->goals);
  free(test);
}
