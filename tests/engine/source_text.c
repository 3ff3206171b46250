/* What triage reads from source text. */
#include "engine/triage/source_text.h"
#include "tests/engine/unit.h"

#include <string.h>

static bool asserts_pointers(const char *function) {
  return source_asserts_pointers(function, strstr(function, "assert(") + strlen("assert"));
}

TEST(an_assertion_may_only_rule_out_null_parameters) {
  assert_true(asserts_pointers("f(struct list *list) { assert(list); }"));
  assert_true(asserts_pointers("f(handle h, char *key) {\n assert((h != NULL) &&\n key != 0); }"));
  assert_true(asserts_pointers("f(T *const p) { if (p == q) g(); assert(nullptr != p); }"));
}

TEST(any_other_assertion_is_a_precondition) {
  assert_false(asserts_pointers("f(char *p, int count) { assert(count); }"));
  assert_false(asserts_pointers("f(char *p, int count) { assert(p && count != 0); }"));
  assert_false(asserts_pointers("f(list *p) { assert(p->head != NULL); }"));
  assert_false(asserts_pointers("f(list *p) { node *n = p->head; assert(n != NULL); }"));
  assert_false(asserts_pointers("f(list *p) { p = p->next; assert(p != NULL); }"));
  assert_false(asserts_pointers("f(char *p, char *q) { assert(p || q); }"));
  assert_false(asserts_pointers("f(char *p) { assert(is_valid(p)); }"));
  assert_false(asserts_pointers("f(char *p) { assert(p"));
}

TEST(the_arguments_of_a_call_are_counted) {
  assert_int_equal(source_find_call("n = sprintf(at(a, b),\n text);", "sprintf").argument_count, 2);
  assert_int_equal(source_find_call("printf(\"a, \\\")\", ',');", "printf").argument_count, 2);
  assert_int_equal(source_find_call("vsprintf(a, b, c);", "sprintf").argument_count, 0);
  assert_int_equal(source_find_call("f();\nprintf(a);", "printf").argument_count, 0);
  struct source_call declared = source_find_call("void say(int n, char *format, ...) {", "say");
  assert_true(declared.is_variadic);
  assert_int_equal(declared.argument_count, 2);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_assertion_may_only_rule_out_null_parameters),
      cmocka_unit_test(any_other_assertion_is_a_precondition),
      cmocka_unit_test(the_arguments_of_a_call_are_counted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
