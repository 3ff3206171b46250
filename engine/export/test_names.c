#include "engine/export/test_names.h"

#include "engine/api/names.h"
#include "engine/export/escape.h"
#include "engine/export/render/body.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* For a text that starts with a function's name. */
static char *function_words(const char *name) {
  const char *end = name + strcspn(name, "<( ");
  const char *symbol = strstr(name, "operator");
  if (symbol && !isalnum((uint8_t)symbol[strlen("operator")])) end = symbol + strlen("operator");
  const char *start = end;
  while (start > name && start[-1] != ':')
    start--;
  char *bare = *start == '~' ? xstrdup("destructor") : xmemdup(start, end - start);
  char *words = escape_identifier(bare);
  free(bare);
  return words;
}

char *subject_words(const struct draft *draft) {
  return function_words(text_or(draft->subject, "test"));
}

static char *label_words(const char *label) {
  const char *scope = strrchr(label, ':');
  strings_t words = name_words(scope ? scope + 1 : label);
  struct bytes text = bytes_copy("returns", strlen("returns"));
  for (size_t i = words.count > 2; i < words.count; i++)
    bytes_printf(&text, "_%s", words.items[i]);
  strings_free(&words);
  return (char *)text.data;
}

static char *value_words(const struct draft_line *line, const struct probed_value *value) {
  bool is_blank = value_is_blank(value);
  switch (value->form) {
  case FORM_EXCEPTION:
    return xstrdup("throws");
  case FORM_BOOL:
    if (strstr(line->code, ".has_value()"))
      return xstrdup(is_blank ? "returns_nothing" : "succeeds");
    return xstrdup(is_blank ? "returns_false" : "returns_true");
  case FORM_POINTER:
    return xstrdup(is_blank ? "returns_null" : "succeeds");
  case FORM_SIGNED:
  case FORM_UNSIGNED:
  case FORM_ENUM:
    if (line_label(line, value)) return label_words(line_label(line, value));
    if (value->number < -99 || value->number > 999) return xstrdup("returns_value");
    return xformat("returns_%s%d", value->number < 0 ? "minus_" : "", abs((int)value->number));
  case FORM_TEXT:
  case FORM_STRING:
    return xstrdup(is_blank ? "returns_empty_text" : "returns_text");
  default:
    return xstrdup(value_is_known(value) ? (is_blank ? "returns_0" : "returns_value") : "");
  }
}

/* A result that is kept in a variable is checked on a later line. */
char *outcome_words(const struct test *test) {
  const struct draft *draft = &test->draft;
  const struct draft_line *call = &draft->lines.items[draft->subject_line];
  if (!call->name) return value_words(call, &test->values.of_line[draft->subject_line]);
  for (size_t i = draft->subject_line + 1; i < draft->lines.count; i++) {
    const struct draft_line *line = &draft->lines.items[i];
    const char *rest = line->kind == LINE_OBSERVATION ? text_after(line->code, call->name) : NULL;
    if (rest && (!*rest || !strcmp(rest, ".has_value()")))
      return value_words(line, &test->values.of_line[i]);
  }
  return xstrdup("succeeds");
}

static char *failure_words(const struct draft *draft) {
  VEC_EACH (line, &draft->lines)
    if (line->kind == LINE_CODE && text_after(line->code, "fail_allocation"))
      return xstrdup("out_of_memory");
  return xstrdup("io_fails");
}

/* A finding's `name` so far is its kind. */
static char *expected_words(const struct export_plan *plan, const struct exported_case *exported,
                            bool has_condition) {
  const char *kind = text_or(exported->name, exported->stored->finding);
  if (fault_class_of_kind(kind) == FAULT_CLASS_PROPERTY) return xstrdup("keeps_its_property");
  if (kind) {
    char *fault = escape_identifier(kind), *words = xformat("has_no_%s", fault);
    free(fault);
    return words;
  }
  if (exported->difference) return xstrdup("keeps_its_new_outcome");
  if (exported->test) return outcome_words(exported->test);
  if (has_condition || !exported->reason.key) return xstrdup("");
  return xformat("reaches_line_%" PRIu32, plan_site(plan, exported->reason.site)->line);
}

static void name_test(const struct export_plan *plan, struct table *taken,
                      struct exported_case *exported) {
  const char *words = exported->circumstance;
  const struct test *test = exported->test;
  char *subject = exported->difference ? function_words(exported->difference)
                  : test               ? subject_words(&test->draft)
                                       : escape_identifier(exported->stored->test);
  char *outcome = expected_words(plan, exported, words);
  char *failure = test && test->draft.injects_failure ? failure_words(&test->draft) : NULL;
  words = failure ? failure : words;
  char *name = xformat("%s%s%s%s%s", subject, *outcome || !words ? "_" : "",
                       *outcome || words ? outcome : "takes_effect", words ? "_when_" : "",
                       text_or(words, ""));
  free(exported->name);
  exported->name = xstrdup(name);
  /* Scripts of all hosts share a directory. */
  uint64_t scope = test && !exported->fails ? hash_text(test->host->name, 0) : 1;
  for (unsigned number = 2; !table_add(taken, hash_text(exported->name, scope)); number++) {
    free(exported->name);
    exported->name = xformat("%s_%u", name, number);
  }
  free(name), free(failure), free(outcome), free(subject);
}

void test_names_assign(struct export_plan *plan) {
  struct table taken = {0};
  const char *name = NULL;
  json_t *unit = NULL;
  json_object_foreach (plan->directory->units, name, unit)
    table_add(&taken, hash_text(name, 1));
  VEC_EACH (exported, &plan->cases)
    if (exported_case_is_written(exported) && !exported_case_has_test(exported))
      name_test(plan, &taken, exported);
  table_free(&taken);
}
