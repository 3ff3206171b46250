#include "engine/export/reasons.h"

#include "engine/api/names.h"
#include "engine/export/conditions.h"
#include "engine/export/escape.h"
#include "engine/export/render/body.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

struct reasoner {
  struct export_plan *plan;
  struct table sharers; /* for each goal, how many tests reach it */
  struct table said;    /* the hashes of the purposes and names so far */
};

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

static bool is_in_subject(const struct exported_case *exported, const struct site_info *site) {
  if (!exported->test) return false;
  char *subject = subject_words(&exported->test->draft);
  char *mangled = xformat("%zu%s", strlen(subject), subject);
  bool is_in = !strcmp(site->function, subject) || strstr(site->function, mangled);
  free(mangled);
  free(subject);
  return is_in;
}

static char *describe(const struct export_plan *plan, struct test_goal goal,
                      const struct condition *condition) {
  const struct site_info *site = plan_site(plan, goal.site);
  const char *file = path_shown(plan->options->root, site->file);
  /* Outside the project, as in a build directory, the path would hold only on this machine. */
  if (*file == '/') file = path_name(file);
  if (site->kind == SITE_ENTRY) {
    char *function = symbolizer_demangle(site->function);
    char *purpose = xformat("Newly calls %s, at %s:%" PRIu32 ".", function, file, site->line);
    free(function);
    return purpose;
  }
  if (condition->clause)
    return xformat("Newly reaches %s:%" PRIu32 ", where %s.", file, site->line, condition->clause);
  return xformat("Newly %s at %s:%" PRIu32 ".",
                 site->kind == SITE_BOUNDARY ? "meets a boundary" : "takes a branch", file,
                 site->line);
}

/* Higher is better. What no other test reaches comes first; then the call of the test's own
 * function, and then a condition that can be named, with much code behind it. */
static uint64_t rank_of(const struct reasoner *reasoner, const struct exported_case *exported,
                        struct test_goal goal, const struct condition *condition) {
  const struct site_info *site = plan_site(reasoner->plan, goal.site);
  bool is_own = is_in_subject(exported, site);
  uint64_t rank = table_get(&reasoner->sharers, goal.key) == 1;
  rank = rank << 1 | (site->kind == SITE_ENTRY && is_own && !exported->stored->failure.place);
  rank = rank << 1 | (condition->words != NULL);
  rank = rank << 1 | (site->kind == SITE_DIRECTION);
  rank = rank << 16 | site->behind;
  return (rank << 1 | is_own) << 24 | (0xffffff - (site->line & 0xffffff));
}

/* Returns the words for the reason's condition, or null. */
static char *choose_reason(struct reasoner *reasoner, struct exported_case *exported) {
  const struct export_plan *plan = reasoner->plan;
  char *words = NULL;
  uint64_t best = 0;
  VEC_EACH (goal, exported_case_goals(exported)) {
    struct condition condition =
        condition_of_site(plan->options->sites.of[VARIANT_COVERAGE], goal->site);
    uint64_t rank = rank_of(reasoner, exported, *goal, &condition);
    char *purpose = describe(plan, *goal, &condition);
    if (table_get(&reasoner->said, hash_text(purpose, 0))) rank = 1;
    if (rank > best && !table_get(&reasoner->said, goal->key)) {
      free(exported->purpose), free(words);
      exported->purpose = purpose, purpose = NULL;
      words = condition.words, condition.words = NULL;
      exported->reason = *goal;
      best = rank;
    }
    free(purpose);
    condition_free(&condition);
  }
  table_add(&reasoner->said, exported->reason.key);
  return words;
}

static char *failure_words(const struct draft *draft) {
  VEC_EACH (line, &draft->lines)
    if (line->kind == LINE_CODE && text_after(line->code, "fail_allocation"))
      return xstrdup("out_of_memory");
  return xstrdup("io_fails");
}

/* A finding's `name` so far is its kind. */
static char *expected_words(const struct reasoner *reasoner, const struct exported_case *exported,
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
  return xformat("reaches_line_%" PRIu32, plan_site(reasoner->plan, exported->reason.site)->line);
}

static void name_test(struct reasoner *reasoner, struct exported_case *exported,
                      const char *words) {
  const struct test *test = exported->test;
  char *subject = exported->difference ? function_words(exported->difference)
                  : test               ? subject_words(&test->draft)
                                       : escape_identifier(exported->stored->test);
  char *outcome = expected_words(reasoner, exported, words);
  char *failure = test && test->draft.injects_failure ? failure_words(&test->draft) : NULL;
  words = failure ? failure : words;
  char *name = xformat("%s%s%s%s%s", subject, *outcome || !words ? "_" : "",
                       *outcome || words ? outcome : "takes_effect", words ? "_when_" : "",
                       text_or(words, ""));
  free(exported->name);
  exported->name = xstrdup(name);
  /* Scripts of all hosts share a directory. */
  uint64_t scope = test && !exported->fails ? hash_text(test->host->name, 0) : 1;
  for (unsigned number = 2; !table_add(&reasoner->said, hash_text(exported->name, scope));
       number++) {
    free(exported->name);
    exported->name = xformat("%s_%u", name, number);
  }
  free(name), free(failure), free(outcome), free(subject);
}

static void give_reason(struct reasoner *reasoner, struct exported_case *exported) {
  char *words = NULL;
  if (exported->difference && !exported->fails)
    exported->purpose = xstrdup(exported->difference);
  else if (exported->stored->finding && !exported->fails)
    exported->purpose = xformat("This once caused a %s.", exported->stored->finding);
  else if (!exported->fails)
    words = choose_reason(reasoner, exported);
  if (!exported->purpose) exported->purpose = xstrdup("Other tests now reach all that this does.");
  if (!table_add(&reasoner->said, hash_text(exported->purpose, 0))) {
    char *common = exported->purpose;
    exported->purpose =
        xformat("%.*s (case %s).", (int)strlen(common) - 1, common, exported->stored->id);
    free(common);
  }
  name_test(reasoner, exported, words);
  free(words);
}

/* Those with few goals choose first. */
static int by_goal_count(const void *a, const void *b) {
  const struct exported_case *first = *(void *const *)a, *second = *(void *const *)b;
  size_t left = exported_case_goals(first)->count, right = exported_case_goals(second)->count;
  return left != right ? (left > right) - (left < right)
                       : strcmp(first->stored->id, second->stored->id);
}

void reasons_assign(struct export_plan *plan) {
  struct reasoner reasoner = {.plan = plan};
  case_list_t cases = {0};
  const char *name = NULL;
  json_t *unit = NULL;
  json_object_foreach (plan->directory->units, name, unit)
    table_add(&reasoner.said, hash_text(name, 1));
  VEC_EACH (exported, &plan->cases) {
    if (!exported_case_is_written(exported)) continue;
    VEC_EACH (goal, exported_case_goals(exported))
      ++*table_at(&reasoner.sharers, goal->key);
    if (!exported_case_has_test(exported)) VEC_PUSH(&cases, exported);
  }
  VEC_SORT(&cases, by_goal_count);
  VEC_EACH (exported, &cases)
    give_reason(&reasoner, *exported);
  VEC_FREE(&cases);
  table_free(&reasoner.sharers);
  table_free(&reasoner.said);
}
