/* A recording with no source becomes a draft of its values: only the calls that matter, with groups
 * that can each be left out. */
#include "engine/export/draft/long_texts.h"
#include "engine/export/recorded/attempts.h"
#include "engine/export/recorded/groups.h"
#include "support/c_string.h"
#include "support/repetition.h"
#include "support/shrink.h"
#include "support/tuning.h"
#include "tests/engine/recorded_run.h"
#include "tests/engine/unit.h"

struct drafting {
  uint32_t calls;
  bool faults, is_cxx, is_untyped;
  unsigned attempt;
  enum refusal_reason refusal;
};

/* A line that may be left out starts with its group's use, as "setup:". */
static void assert_lines(const struct draft *draft, const char *wanted) {
  static const char *const uses[] = {"", "setup: ", "accessor: ", "release: "};
  static const char *const kinds[] = {"", "", "check ", "observe ", "throws ", "claim "};
  struct bytes text = {0};
  VEC_EACH (line, &draft->lines)
    bytes_printf(&text, "%s%s%s%s%s\n", uses[line->use], kinds[line->kind],
                 line->declarator ? line->declarator : "", line->declarator ? " = " : "",
                 line->code);
  assert_string_equal(bytes_text(&text), wanted);
  bytes_free(&text);
}

/* Frees the log. */
static void assert_drafted(struct bytes log, struct drafting how, const char *wanted) {
  struct lifted_run lifted = lift_log(&log);
  if (!how.is_untyped) type_calls(&lifted.program);
  struct input input = {.kind = &(struct input_kind){.in_source = true}};
  struct target target = {.input = &input};
  struct recorded_request request = {
      {&target, .bytes = &(struct bytes){0}}, how.calls, how.faults, .attempt = how.attempt};
  struct interface *interface = interface_create(NULL, 0, &(strings_t){0});
  struct recording recording = {&request, &lifted.program, lifted.observation.results.items,
                                .source = &(struct source){"test.c", .is_cxx = how.is_cxx},
                                .interface = interface};
  struct draft draft = {0};
  struct refusal refusal = attempt_draft(&recording, &draft);
  assert_int_equal(refusal.reason, how.refusal);
  assert_lines(&draft, wanted);
  draft_free(&draft);
  refusal_free(&refusal);
  interface_destroy(interface);
  lifted_run_free(&lifted);
  bytes_free(&log);
}

#define PARSED "struct doc *doc = parse(\"a\", STRICT)\nobserve doc\n"
#define FREED "release: free(doc);\n"

TEST(a_result_is_named_passed_on_and_freed) {
  assert_drafted(log_of_whole_test("a"), (struct drafting){.calls = 2},
                 PARSED "check count(doc)\n" FREED);
}

TEST(calls_after_the_goal_are_left_out) {
  assert_drafted(log_of_whole_test("a"), (struct drafting){.calls = 1}, PARSED FREED);
}

TEST(the_input_stays_text) {
  struct bytes log = {0};
  log_parse(&log, "\");\n");
  assert_drafted(log, (struct drafting){.calls = 1},
                 "struct doc *doc = parse(\"\\\");\\n\", STRICT)\nobserve doc\n" FREED);
}

/* Each state is as long as the first, "state". */
static void log_count(struct bytes *log, const char *state) {
  log_call(log, COUNT, DOC_ADDRESS, 0);
  log_object(log, TRACED_ON_HEAP, DOC_ADDRESS, state);
  log_return(log, RESULT_ZERO, 0);
}

TEST(calls_that_leave_an_object_as_it_was_are_left_out) {
  struct bytes log = {0};
  log_parse(&log, "a");
  for (int row = 0; row < 40; row++) {
    log_count(&log, "dirty");
    log_count(&log, "state");
  }
  log_count(&log, "other");
  log_count(&log, "final");
  assert_drafted(log, (struct drafting){.calls = 83},
                 PARSED "setup: check count(doc)\ncheck count(doc)\n" FREED);
}

static struct bytes log_of_changes(int count) {
  struct bytes log = {0};
  log_parse(&log, "a");
  for (int i = 0; i < count; i++)
    log_count(&log, (char[]){'s', 't', 'e', (char)('A' + i / 26), (char)('A' + i % 26), 0});
  return log;
}

static void assert_setup_count(int made, unsigned attempt, int kept) {
  struct bytes wanted = bytes_copy(PARSED, strlen(PARSED));
  for (int i = 0; i < kept; i++)
    bytes_printf(&wanted, "setup: check count(doc)\n");
  bytes_printf(&wanted, "check count(doc)\n" FREED);
  assert_drafted(log_of_changes(made + 1), (struct drafting){made + 2, .attempt = attempt},
                 bytes_text(&wanted));
  bytes_free(&wanted);
}

TEST(a_long_setup_waits_for_the_second_attempt) {
  assert_setup_count(30, 0, EXPORT_MAX_SETUP_CALLS);
  assert_setup_count(30, 1, 30);
  assert_drafted(log_of_changes(200),
                 (struct drafting){201, .attempt = 1, .refusal = REFUSAL_TOO_LONG}, "");
}

static struct bytes log_of_one_call(uint64_t text, uint32_t result_kind) {
  struct bytes log = {0};
  log_record(&log, TRACED_INPUT, 0, "", 0);
  log_call(&log, PARSE, text, 7);
  if (result_kind) log_return(&log, result_kind, 0);
  return log;
}

TEST(a_call_that_does_not_return_is_drafted_only_for_a_finding) {
  assert_drafted(log_of_one_call(0, 0), (struct drafting){.faults = true},
                 "check parse(NULL, (enum mode)7)\n");
  assert_drafted(log_of_one_call(0, 0), (struct drafting){.refusal = REFUSAL_CALL_DOES_NOT_RETURN},
                 "");
}

TEST(a_throw_is_drafted_only_in_cxx) {
  assert_drafted(log_of_one_call(0, RESULT_UNWOUND), (struct drafting){.is_cxx = true},
                 "throws parse(NULL, static_cast<enum mode>(7))\n");
  assert_drafted(log_of_one_call(0, RESULT_UNWOUND),
                 (struct drafting){.refusal = REFUSAL_CALL_DOES_NOT_RETURN}, "");
}

TEST(what_cannot_be_written_whole_is_refused) {
  assert_drafted(log_of_one_call(0, RESULT_ZERO),
                 (struct drafting){.is_untyped = true, .refusal = REFUSAL_NO_DEBUG_INFORMATION},
                 "");
  assert_drafted(log_of_one_call(TEXT_ADDRESS, RESULT_ZERO),
                 (struct drafting){.refusal = REFUSAL_POINTER_TARGET}, "");
}

static void add_step(struct draft *draft, enum group_use use, const char *name, const char *code) {
  draft_begin_group(draft, use);
  if (name)
    draft_declare(draft, name, name, code);
  else
    draft_add(draft, LINE_CODE, "%s", code);
}

TEST(steps_that_share_a_variable_stay_or_go_together) {
  struct draft draft = {0};
  add_step(&draft, GROUP_SETUP, "used", "1");
  add_step(&draft, GROUP_SETUP, "split", "2");
  add_step(&draft, GROUP_SETUP, "own", "3");
  add_step(&draft, GROUP_SETUP, NULL, "f(own)");
  add_step(&draft, GROUP_SETUP, NULL, "f(used)");
  add_step(&draft, GROUP_NONE, NULL, "g(used)");
  add_step(&draft, GROUP_SETUP, NULL, "f(split)");
  groups_settle(&draft);
  assert_lines(&draft, "used = 1\nsplit = 2\nsetup: own = 3\nsetup: f(own)\nsetup: f(used)\n"
                       "g(used)\nf(split)\n");
  assert_int_equal(draft.lines.items[2].group, draft.lines.items[3].group);
  assert_int_not_equal(draft.lines.items[3].group, draft.lines.items[4].group);
  draft_free(&draft);
}

TEST(a_long_repetition_is_built_by_a_helper) {
  struct bytes text = bytes_copy("x", 1);
  for (int i = 0; i < 300; i++)
    bytes_printf(&text, "{\"a\":");
  bytes_printf(&text, "1");
  char *literal = c_string_of(text.data, text.size);
  struct draft draft = {0};
  draft_declare(&draft, "char text[]", "text", literal);
  draft_add(&draft, LINE_RESULT, "parse(text, %s, \"short\")", literal);
  draft_shorten_long_text(&draft);
  assert_lines(&draft,
               "char *text = repeated_text(\"x\", \"{\\\"a\\\":\", 300, \"1\")\n"
               "check parse(text, repeated_text(\"x\", \"{\\\"a\\\":\", 300, \"1\"), \"short\")\n");
  assert_int_equal(draft.definitions.count, 1);
  draft_free(&draft);

  draft = (struct draft){0};
  draft_declare(&draft, "char text[]", "text", literal);
  draft_add(&draft, LINE_RESULT, "parse(text, sizeof text)");
  draft_shorten_long_text(&draft);
  assert_string_equal(draft.lines.items->code, literal);
  draft_free(&draft);
  free(literal);
  bytes_free(&text);
}

static bool is_deep(__attribute__((unused)) void *context, const struct bytes *text) {
  size_t depth = 0;
  for (const char *at = bytes_text(text); (at = strstr(at, "(k")); at++)
    depth++;
  return depth > 500;
}

static bool always(__attribute__((unused)) void *context) { return true; }

TEST(a_repetition_is_shrunk_in_all_its_pieces) {
  struct bytes text = bytes_copy("start", 5);
  for (int i = 0; i < 3000; i++)
    bytes_printf(&text, "(key ");
  bytes_printf(&text, "end");
  assert_true(shrink_repetition(&(struct shrinker){&text, is_deep, always, NULL}));
  struct repetition left = repetition_find(&text);
  assert_int_equal(left.piece_size, 2);
  assert_int_equal(left.count, 501);
  assert_int_equal(text.size, 2 * 501);
  bytes_free(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_result_is_named_passed_on_and_freed),
      cmocka_unit_test(calls_after_the_goal_are_left_out),
      cmocka_unit_test(the_input_stays_text),
      cmocka_unit_test(a_long_repetition_is_built_by_a_helper),
      cmocka_unit_test(a_repetition_is_shrunk_in_all_its_pieces),
      cmocka_unit_test(calls_that_leave_an_object_as_it_was_are_left_out),
      cmocka_unit_test(a_long_setup_waits_for_the_second_attempt),
      cmocka_unit_test(a_call_that_does_not_return_is_drafted_only_for_a_finding),
      cmocka_unit_test(a_throw_is_drafted_only_in_cxx),
      cmocka_unit_test(what_cannot_be_written_whole_is_refused),
      cmocka_unit_test(steps_that_share_a_variable_stay_or_go_together)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
