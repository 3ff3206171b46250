/* Usage: write_source ORIGINAL HEADER [ENTRY]
 * Prints the source that the export would write for some settled tests, if ORIGINAL included the
 * framework's HEADER. With ENTRY, the index of one, prints the arguments that run it instead. */
#include "engine/export/render/entries.h"
#include "engine/export/render/layout.h"

#include <stdio.h>
#include <string.h>

static struct test *add_test(struct export_plan *plan, const struct host *host, const char *name,
                             const char *subject) {
  static struct stored_case stored;
  struct test *test =
      xmemdup(&(struct test){.draft.is_cxx = host->is_cxx, .host = host}, sizeof *test);
  test->draft.subject = xstrdup(subject);
  test->values = values_read(&(struct bytes){0}, 16);
  draft_add_header(&test->draft, "\"library.h\"");
  VEC_PUSH(&plan->cases, (struct exported_case){&stored, .test = test, .name = xstrdup(name),
                                                .purpose = xformat("For %s, */ and all.", name)});
  return test;
}

static struct draft_line *expect(struct test *test, const char *code, struct probed_value value) {
  test->values.of_line[test->draft.lines.count] = value;
  return draft_add(&test->draft, value.form == FORM_EXCEPTION ? LINE_THROWS : LINE_RESULT, "%s",
                   code);
}

static struct probed_value text(enum value_form form, const char *bytes) {
  return (struct probed_value){form, .bytes = bytes_copy(bytes, strlen(bytes))};
}

static void add_each_kind_of_check(struct export_plan *plan, const struct host *host) {
  struct test *test = add_test(plan, host, "all_kinds", "all");
  expect(test, "is_odd(3)", (struct probed_value){FORM_BOOL, .number = 1});
  expect(test, "is_odd(4)", (struct probed_value){.form = FORM_BOOL});
  draft_declare(&test->draft, "const char *word", "word", "name_of(1)");
  expect(test, "word", (struct probed_value){FORM_POINTER, .number = 1})->is_vital = true;
  expect(test, "word", text(FORM_TEXT, "one"));
  expect(test, "word", text(FORM_BYTES, "on"));
  expect(test, "name_of(2)", (struct probed_value){.form = FORM_POINTER});
  expect(test, "half(3)", (struct probed_value){FORM_DOUBLE, .real = 1.5});
  expect(test, "largest()", (struct probed_value){FORM_UNSIGNED, .number = -1});
  draft_line_add_label(expect(test, "colour()", (struct probed_value){FORM_SIGNED, .number = 1}),
                       "BLUE", 1);
  if (host->is_cxx) expect(test, "refuse()", text(FORM_EXCEPTION, "std::range_error"));
}

static void add_row(struct export_plan *plan, const struct host *host, const char *name,
                    const char *argument, int result) {
  struct test *test = add_test(plan, host, name, "twice");
  char *code = xformat("twice(%s)", argument);
  expect(test, code, (struct probed_value){FORM_SIGNED, .number = result});
  strings_add(&test->draft.parameters, "count");
  draft_name_datum(&test->draft, argument, "count");
  free(code);
}

int main(int argc, char **argv) {
  if (argc < 3) die("give the original source and its framework's header");
  struct host host = {"sample_generated_test", argv[1], .is_cxx = strstr(argv[1], ".cpp")};
  struct export_plan plan = {.options = &(struct export_options){.root = "/no/project"}};
  strings_add(&host.headers, argv[2]);
  host.convention = convention_of(argv[1], &host.headers);
  add_each_kind_of_check(&plan, &host);
  add_row(&plan, &host, "twice_returns_4", "2", 4);
  add_row(&plan, &host, "twice_returns_minus_6", "-3", -6);
  draft_add(&add_test(&plan, &host, "wrong_is_held", "wrong")->draft, LINE_CLAIM, "twice(1) == 3");
  plan.cases.items[plan.cases.count - 1].fails = true;

  struct arranged_source arranged = entries_arrange(&plan, &host, false);
  struct bytes source = source_render(&arranged.source);
  free(layout_apply(&(struct layout_request){"/no/project", "/no/project/a.c", argv[1]}, &source));
  strings_t arguments = {0};
  if (argc > 3)
    arguments = source_arguments(&arranged.source,
                                 &arranged.source.entries.items[strtoul(argv[3], NULL, 10)]);
  else
    fputs(bytes_text(&source), stdout);
  VEC_EACH (argument, &arguments)
    puts(*argument);
  strings_free(&arguments);
  bytes_free(&source);
  arranged_source_free(&arranged);
  export_plan_free(&plan);
  convention_free(&host.convention);
  strings_free(&host.headers);
  return 0;
}
