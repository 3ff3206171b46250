#include "engine/export/test_names.h"

#include "engine/api/names.h"
#include "engine/driver/built.h"
#include "engine/export/draft/calls.h"
#include "engine/export/draft/injection.h"
#include "engine/export/escape.h"
#include "engine/export/render/body.h"
#include "engine/export/traits.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

/* ---- The function ---- */

/* For a text that starts with a function's name. */
static char *function_words(const char *name) {
  const char *end = name + strcspn(name, "<( ");
  const char *symbol = strstr(name, "operator");
  if (symbol && strcmp(symbol, "operator=") == 0) return xstrdup("assignment");
  if (symbol && !isalnum((uint8_t)symbol[strlen("operator")])) end = symbol + strlen("operator");
  const char *start = end;
  while (start > name && start[-1] != ':')
    start--;
  char *bare = *start == '~' ? xstrdup("destructor") : xmemdup(start, end - start);
  char *words = escape_identifier(bare);
  free(bare);
  return words;
}

char *subject_words(const struct draft *draft, bool with_class) {
  char *function = function_words(text_or(draft->subject, "test"));
  if (!with_class || !draft->class_name) return function;
  char *class = function_words(draft->class_name);
  char *words = xformat("%s_%s", class, strcmp(class, function) ? function : "constructor");
  free(class), free(function);
  return words;
}

/* ---- The outcome ---- */

static char *label_words(const char *label) {
  strings_t words = name_words(name_without_scopes(label));
  struct bytes text = bytes_copy("returns", strlen("returns"));
  for (size_t i = words.count > 2; i < words.count; i++)
    bytes_printf(&text, "_%s", words.items[i]);
  bool is_success = words.count <= 2 && name_ends_in(label, "ok success");
  strings_free(&words);
  if (!is_success) return (char *)text.data;
  bytes_free(&text);
  return xstrdup("succeeds");
}

static char *number_words(const struct draft *draft, int64_t number) {
  static const char commands[] = "set setn append insert remove del deln clear update extend apply";
  if (number == -1 && !name_has(text_or(draft->subject, ""), "cmp compare"))
    return xstrdup("fails");
  if (!number && name_has(text_or(draft->subject, ""), commands)) return xstrdup("succeeds");
  if (number < -99 || number > 999) return xstrdup("returns_value");
  return xformat("returns_%s%d", number < 0 ? "minus_" : "", abs((int)number));
}

static char *value_words(const struct draft *draft, const struct draft_line *line,
                         const struct probed_value *value) {
  bool is_blank = value_is_blank(value);
  bool is_real = value->form == FORM_FLOAT || value->form == FORM_DOUBLE;
  if (value_is_known(value) && !value->bytes.data && value->form != FORM_POINTER &&
      traits_fall_back_on(draft, is_real ? value->real : (double)value->number))
    return xstrdup("returns_default");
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
    return line_label(line, value) ? label_words(line_label(line, value))
                                   : number_words(draft, value->number);
  case FORM_TEXT:
  case FORM_STRING:
    return xstrdup(is_blank ? "returns_empty_text" : "returns_text");
  default:
    return xstrdup(!value_is_known(value) ? "works" : is_blank ? "returns_0" : "returns_value");
  }
}

/* A result that is kept in a variable is checked on a later line. One such as a handle shows only
 * whether it leads somewhere. */
static char *outcome_words(const struct test *test) {
  const struct draft *draft = &test->draft;
  const struct draft_line *call = &draft->lines.items[draft->subject_line];
  if (draft->effect) return xstrdup(draft->effect);
  if (!call->name) return value_words(draft, call, &test->values.of_line[draft->subject_line]);
  for (size_t i = draft->subject_line + 1; i < draft->lines.count; i++) {
    const struct draft_line *line = &draft->lines.items[i];
    const struct probed_value *value = &test->values.of_line[i];
    const char *rest = line->kind == LINE_OBSERVATION ? text_after(line->code, call->name) : NULL;
    if (rest && (!*rest || !strcmp(rest, ".has_value()"))) return value_words(draft, line, value);
    if (rest && *rest == '.' && strchr(rest, '(') && value->form == FORM_POINTER)
      return xstrdup(value->number ? "succeeds" : "finds_nothing");
  }
  return xstrdup("succeeds");
}

static bool is_failure(const char *outcome) {
  return name_has(outcome, "fails throws rejects null false nothing error err invalid");
}

static bool reads_text(const struct draft *draft) {
  return name_has(name_without_scopes(draft->subject), "parse load loads loadf loadb decode");
}

const char *test_topic(const struct exported_case *exported) {
  static const char *const topics[] = {
      "utf8",   "utf16",   "unicode",   "escape",  "entity", "string", "number",      "array",
      "object", "comment", "attribute", "element", "header", "field",  "declaration", "whitespace"};
  const char *function = exported->place.function;
  const struct draft *draft = exported->test ? &exported->test->draft : NULL;
  for (size_t i = 0; function && draft && !draft->failing_function && i < COUNT_OF(topics); i++)
    if (name_has(function, topics[i]) && !name_has(draft->subject, topics[i]) &&
        name_has(function, "parse scan lex read decode check skip print dump write to"))
      return topics[i];
  return NULL;
}

/* For a function that reads a text. */
static char *verdict_on(const char *input, const char *outcome) {
  if (!is_failure(outcome) && !name_has(outcome, "succeeds true")) return xstrdup(outcome);
  return xformat(is_failure(outcome) ? "rejects_malformed_%s" : "accepts_%s", input);
}

/* A finding's `name` so far is its kind. */
static char *expected_words(const struct exported_case *exported) {
  const char *kind = text_or(exported->name, exported->stored->finding);
  if (fault_class_of_kind(kind) == FAULT_CLASS_PROPERTY) return xstrdup("keeps_its_property");
  if (kind && name_has(kind, "segv")) return xstrdup("does_not_crash");
  if (kind) {
    char *fault = escape_identifier(kind), *words = xformat("has_no_%s", fault);
    free(fault);
    return words;
  }
  if (exported->difference) return xstrdup("keeps_its_new_outcome");
  return exported->test ? outcome_words(exported->test) : xstrdup("works");
}

/* ---- The circumstance ---- */

static char *failure_words(const struct draft *draft) {
  static const char *const operations[] = {"open", "read", "write", "seek", "close"};
  const char *line = injection_start(draft)->code,
             *which = draft->looped_ordinal && !strstr(line, "_from(") ? "any_" : "";
  for (size_t i = 0; i < COUNT_OF(operations); i++)
    if (strstr(line, operations[i]))
      return xformat("%s%s_%s", which, operations[i], *line == 's' ? "is_short" : "fails");
  return xstrdup(*which ? "any_allocation_fails" : "out_of_memory");
}

static bool is_parameter_word(const struct draft *draft, const char *word) {
  VEC_EACH (parameter, &draft->parameters)
    if (name_has(*parameter, word)) return true;
  return false;
}

/* Whether the words of a condition mean something to one who has not read the library's code. */
static bool is_telling(const char *circumstance) {
  static const char joints[] = "is at no to of or io id";
  static const char private_words[] = "ret res rc rv result tmp temp ptr pointer output out mem "
                                      "current cur this other true false plus minus times";
  const char *relation = strstr(circumstance, "_is_");
  const char *object =
      relation ? text_or(text_after(relation, "_is_not_"), relation + strlen("_is_")) : "";
  bool tells = !(relation && strlen(object) == (size_t)(relation - circumstance) &&
                 text_after(circumstance, object)) &&
               !strstr(circumstance, "_value_is_unset") && !strstr(circumstance, "_value_is_set") &&
               !word_in(object, "size length count end");
  strings_t words = name_words(circumstance);
  VEC_EACH (word, &words) {
    bool is_literal =
        word > words.items && (word_in(word[-1], "is not") || strstr(circumstance, "0x"));
    tells &= !word_in(*word, private_words) &&
             (is_literal || word_in(*word, joints) || strlen(*word) > 2);
  }
  tells &= words.count && strlen(words.items[0]) > 2;
  strings_free(&words);
  return tells;
}

/* Whether a caller knows the function that has the test's goal: it is the one that the test calls,
 * or a method of the same class. */
static bool is_goal_in_sight(const struct exported_case *exported) {
  const struct draft *draft = &exported->test->draft;
  const char *function = text_or(exported->place.function, draft->subject);
  const char *class = draft->class_name ? name_without_scopes(draft->class_name) : NULL;
  return strstr(name_without_scopes(draft->subject), name_without_scopes(function)) ||
         (class && text_after(text_or(text_after(function, class), ""), "::"));
}

/* What any good argument is says nothing. Nor does the state of a pointer or a flag, or the
 * condition under which something is freed. */
static bool is_apt(const struct exported_case *exported, const char *condition,
                   bool is_of_parameter, bool fails) {
  static const char *const usual[] = {"_is_not_null", "_at_least_0", "_at_most_"};
  for (size_t i = 0; i < COUNT_OF(usual); i++)
    if (strstr(condition, usual[i])) return false;
  if (strstr(text_or(exported->purpose, ""), "== '") && strstr(condition, "_is_not_")) return false;
  if (!is_of_parameter && !fails && name_ends_in(condition, "null")) return false;
  return exported->reason.aim != AIM_KILL_BY_LEAK &&
         (is_of_parameter || (is_goal_in_sight(exported) && !name_ends_in(condition, "set unset")));
}

/* An argument that the condition is about comes first, then a condition on the arguments, then any
 * odd argument, and last what the library itself meets. Null if there is nothing to say. */
static char *circumstance_of(const struct exported_case *exported, bool fails) {
  const char *condition = exported->circumstance;
  if (!exported->test) return condition ? xstrdup(condition) : NULL;
  const struct draft *draft = &exported->test->draft;
  if (draft->failing_function) return failure_words(draft);
  if (draft->circumstance) return xstrdup(draft->circumstance);
  if (draft->allocator_setter && draft_calls(draft, draft->allocator_setter))
    return xstrdup("allocator_is_custom");
  if (exported->fails || exported->difference) return NULL;
  strings_t traits = traits_unusual(draft, fails), words = name_words(text_or(condition, ""));
  const char *best = NULL;
  VEC_EACH (trait, &traits)
    if (!best && words.count && text_after(*trait, words.items[0])) best = *trait;
  bool is_of_parameter = words.count && is_parameter_word(draft, words.items[0]);
  char *plainer =
      is_of_parameter && strlen(words.items[0]) <= 2 && text_after(condition, words.items[0])
          ? xformat("argument%s", condition + strlen(words.items[0]))
          : NULL;
  if (plainer && !traits.count) condition = plainer;
  if (!best && condition && (is_of_parameter || !traits.count) && is_telling(condition) &&
      is_apt(exported, condition, is_of_parameter, fails))
    best = condition;
  if (best && best == condition && is_of_parameter && name_says_index(words.items[0]) &&
      (strstr(condition, "_at_least_") || strstr(condition, "_above_")))
    best = "index_is_out_of_range";
  if (!best && traits.count) best = traits.items[0];
  char *circumstance = best ? xstrdup(best) : NULL;
  strings_free(&traits), strings_free(&words);
  free(plainer);
  return circumstance;
}

/* ---- Names that no other test has ---- */

static char *kind_words(const struct exported_case *exported, bool of_any) {
  char *kind = exported->test ? traits_kind(&exported->test->draft, of_any) : NULL;
  char *words = kind ? xformat("for_%s", kind) : NULL;
  free(kind);
  return words;
}

static char *by_kind(const struct exported_case *exported) {
  return kind_words(exported, exported->test && exported->test->draft.is_cxx);
}

/* The function that has its goal, if that is not the one that it calls. That means little to a
 * reader, so it is only for the tests that cannot share a name. */
static char *by_place(const struct exported_case *exported) {
  if (!exported->place.function || exported_case_can_share_test(exported)) return NULL;
  char *function = function_words(exported->place.function);
  char *own = snake_of(exported->name), *other = snake_of(function);
  char *words = strstr(own, other) ? NULL : xformat("in_%s", function);
  free(other), free(own), free(function);
  return words;
}

static char *by_constant(const struct exported_case *exported) {
  char *name = exported->test ? traits_constant(&exported->test->draft) : NULL;
  char *snake = name ? snake_of(name) : NULL, *words = snake ? xformat("with_%s", snake) : NULL;
  free(snake), free(name);
  return words;
}

/* What a reader sees in the test comes before what lies within the library. */
static char *(*const qualifiers[])(const struct exported_case *) = {by_kind, by_constant, by_place};

static void append_words(struct exported_case *exported, const char *words) {
  char *longer = words ? xformat("%s_%s", exported->name, words) : NULL;
  if (!longer) return;
  free(exported->name);
  exported->name = longer;
}

/* Scripts of all hosts share a directory. */
static uint64_t key_of(const struct exported_case *exported) {
  const struct test *test = exported->test;
  return hash_text(exported->name, test && !exported->fails ? hash_text(test->host->name, 0) : 1);
}

/* Lengthens the names that several tests have, where that tells some of them apart. */
static void qualify(const case_list_t *cases, char *(*qualifier)(const struct exported_case *)) {
  struct table ways = {0}, seen = {0};
  strings_t all = {0};
  VEC_EACH (each, cases) {
    char *words = qualifier(*each);
    if (words && strstr((*each)->name, words)) free(words), words = NULL;
    *table_at(&ways, key_of(*each)) +=
        table_add(&seen, hash_text(text_or(words, ""), key_of(*each)));
    VEC_PUSH(&all, words);
  }
  for (size_t i = 0; i < cases->count; i++)
    if (table_get(&ways, key_of(cases->items[i])) > 1) append_words(cases->items[i], all.items[i]);
  strings_free(&all);
  table_free(&ways), table_free(&seen);
}

static void name_test(struct exported_case *exported) {
  char *subject = exported->test         ? subject_words(&exported->test->draft, true)
                  : exported->difference ? function_words(exported->difference)
                                         : escape_identifier(exported->stored->test);
  char *outcome = expected_words(exported),
       *circumstance = circumstance_of(exported, is_failure(outcome));
  if (!circumstance && exported->test && !exported->name && !exported->difference &&
      reads_text(&exported->test->draft)) {
    char *verdict = verdict_on(text_or(test_topic(exported), "input"), outcome);
    free(outcome);
    outcome = verdict;
  }
  free(exported->name);
  const char *leak = exported->reason.aim == AIM_KILL_BY_LEAK ? "_without_leaking" : "";
  bool only_frees = *leak && !is_failure(outcome);
  exported->name =
      xformat("%s_%s%s%s%s", subject, only_frees ? "does_not_leak" : outcome,
              only_frees ? "" : leak, circumstance ? "_when_" : "", text_or(circumstance, ""));
  if (!circumstance && !exported->fails && !exported->difference) {
    const char *topic =
        exported->test && !reads_text(&exported->test->draft) ? test_topic(exported) : NULL;
    char *words = topic ? xformat("for_%s", topic) : kind_words(exported, false);
    append_words(exported, words);
    free(words);
  }
  free(circumstance), free(outcome), free(subject);
}

void test_names_assign(struct export_plan *plan) {
  struct table taken = {0};
  case_list_t cases = {0};
  const char *name = NULL;
  json_t *unit = NULL;
  json_object_foreach (plan->directory->units, name, unit)
    table_add(&taken, hash_text(name, 1));
  VEC_EACH (exported, &plan->cases)
    if (exported_case_is_written(exported) && !exported_case_has_test(exported))
      VEC_PUSH(&cases, exported);
  VEC_EACH (each, &cases)
    name_test(*each);
  for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
    qualify(&cases, qualifiers[i]);
  VEC_EACH (each, &cases) {
    char *common = xstrdup((*each)->name);
    for (unsigned number = 2; !table_add(&taken, key_of(*each)); number++) {
      free((*each)->name);
      (*each)->name = xformat("%s_%u", common, number);
    }
    (*each)->number_length = strlen((*each)->name) - strlen(common);
    free(common);
  }
  VEC_FREE(&cases);
  table_free(&taken);
}

/* ---- Tables ---- */

/* Null if the rows have several. */
static char *common_outcome(const case_list_t *rows) {
  char *outcome = outcome_words(rows->items[0]->test);
  VEC_EACH (row, rows) {
    char *own = outcome_words((*row)->test);
    if (outcome && strcmp(own, outcome) != 0) {
      bool all_fail = is_failure(own) && is_failure(outcome);
      free(outcome);
      outcome = all_fail ? xstrdup("fails") : NULL;
    }
    free(own);
  }
  return outcome;
}

/* Null unless all rows have the same. */
static char *common_words(const case_list_t *rows,
                          char *(*words_of)(const struct exported_case *)) {
  char *common = words_of(rows->items[0]);
  VEC_EACH (row, rows) {
    char *own = words_of(*row);
    if (common && (!own || strcmp(own, common) != 0)) free(common), common = NULL;
    free(own);
  }
  return common;
}

static char *by_topic(const struct exported_case *exported) {
  return test_topic(exported) ? xstrdup(test_topic(exported)) : NULL;
}

static char *table_words(const struct draft *draft, const char *outcome, const char *column,
                         const char *topic) {
  if (draft->failing_function) {
    char *failure = failure_words(draft);
    char *words = xformat("%s_when_%s", text_or(outcome, "copes"), failure);
    free(failure);
    return words;
  }
  if (outcome && reads_text(draft)) return verdict_on(text_or(topic, "input"), outcome);
  char *edges = topic ? xformat("edge_cases_of_%s", topic)
                : strings_have(&draft->parameters, column) &&
                        !word_in(column, "value text content string str")
                    ? xformat("edge_cases_of_%s", column)
                    : xstrdup("edge_cases");
  char *words = outcome && strcmp(outcome, "works") != 0 && strcmp(outcome, "returns_text") != 0
                    ? xformat("%s_for_%s", outcome, edges)
                    : xformat("handles_%s", edges);
  free(edges);
  return words;
}

char *table_name(const case_list_t *rows, const char *column) {
  const struct draft *draft = &rows->items[0]->test->draft;
  char *subject = subject_words(draft, true), *outcome = common_outcome(rows);
  char *topic = common_words(rows, by_topic), *constant = common_words(rows, by_constant);
  char *words = table_words(draft, outcome, column, topic);
  char *name = xformat("%s_%s%s%s%s", subject, words, constant ? "_" : "", text_or(constant, ""),
                       draft->counts_blocks && !draft->failing_function ? "_without_leaking" : "");
  free(words), free(constant), free(topic), free(outcome), free(subject);
  return name;
}
