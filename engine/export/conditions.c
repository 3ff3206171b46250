/* A site has the place of its condition, but a `!` or a macro may stand between that and the
 * branch. So the way that a branch went is believed only for a comparison or a loop that is there
 * in the text. Otherwise an operand's value is told from the code that the direction leads to: in
 * `if (ready(x) && y)`, one that leads to `y` has found `ready(x)` true, whatever that expands to.
 */
#include "engine/export/conditions.h"

#include "engine/export/conditions/operands.h"
#include "engine/export/conditions/words.h"
#include "support/table.h"
#include "support/text.h"

#include <string.h>

enum { MAX_CLAUSE_BYTES = 84 };

static const char *const test_marks[] = {
    [TEST_LESS] = "<",      [TEST_AT_MOST] = "<=", [TEST_MORE] = ">",
    [TEST_AT_LEAST] = ">=", [TEST_EQUAL] = "==",   [TEST_UNEQUAL] = "!=",
};

struct subject {
  const struct sites *sites;
  uint32_t number;
  const struct site_info *site;
  struct lexemes source; /* not its own */
};

static const struct lexeme *lexeme_at(const struct subject *subject, const struct site_info *site,
                                      struct site_point point) {
  return site->file == subject->site->file
             ? lexemes_at(&subject->source, site->line + point.lines, point.column)
             : NULL;
}

static const struct lexeme *own_lexeme(const struct subject *subject,
                                       const struct site_info *site) {
  return lexeme_at(subject, site, (struct site_point){0, site->detail.column});
}

/* Where a direction leads. A jump that the source does not have says nothing of that. */
static const struct lexeme *next_lexeme(const struct subject *subject,
                                        const struct site_info *site) {
  const struct lexeme *next = lexeme_at(subject, site, site->detail.next);
  return next && site->detail.next_is_jump &&
                 !lexeme_is(next, "break continue goto return do for while")
             ? NULL
             : next;
}

/* Null if it would be too long or too noisy, or could not stand in a comment. */
static char *clause_of(struct snippet snippet, const char *predicate) {
  struct bytes text = {0};
  bool is_whole = snippet_print(snippet, &text);
  char *clause = xformat("`%s`%s%s", bytes_text(&text), *predicate ? " " : "", predicate);
  char *printable = text_printable("%s", clause);
  if (!is_whole || strlen(clause) > MAX_CLAUSE_BYTES || strcmp(clause, printable) != 0 ||
      strstr(clause, "const_cast<") || strstr(clause, "*/") || strstr(clause, "/*")) {
    free(clause);
    clause = NULL;
  }
  free(printable);
  bytes_free(&text);
  return clause;
}

char *condition_quote(struct snippet snippet) { return clause_of(snippet, ""); }

static struct condition of_truth(struct snippet snippet, bool value) {
  value = words_simplify(&snippet, value);
  return (struct condition){clause_of(snippet, value ? "is true" : "is false"),
                            words_of_condition(snippet, value)};
}

/* Whether the site's comparison is at `mark`, and is the last operation in its operand. */
static bool find_comparison(const struct site_info *site, const struct lexeme *mark,
                            struct snippet *comparison) {
  unsigned test = site->detail.test;
  if (!mark || !test || test >= COUNT_OF(test_marks) || !lexeme_is(mark, test_marks[test]) ||
      !operand_at(mark, comparison) || snippet_operator(*comparison, "& | ^"))
    return false;
  const struct lexeme *equality = snippet_operator(*comparison, "== !=");
  return mark == (equality ? equality : snippet_operator(*comparison, "< <= > >="));
}

static struct condition of_result(const struct lexeme *keyword) {
  struct snippet value;
  if (!keyword || !lexeme_is(keyword, "return") || !operand_at(keyword + 1, &value) ||
      !lexeme_is(value.last + 1, ";"))
    return (struct condition){0};
  if (snippet_operator(snippet_bare(value), "< <= > >= == !=") || lexeme_is(value.first, "!"))
    return of_truth(value, true);
  return (struct condition){clause_of(snippet_bare(value), "is not 0"),
                            words_of_condition(value, true)};
}

/* A comparison that is not in the text has the place of its macro's name. */
static struct condition in_macro(const struct lexeme *name, const char *predicate) {
  if (!name || name->kind != LEXEME_WORD || !lexeme_is(name + 1, "(") || !lexeme_opens(name + 1))
    return (struct condition){0};
  char *clause = clause_of((struct snippet){name, name[1].partner}, predicate);
  struct condition condition = {.clause = clause ? xformat("a comparison in %s", clause) : NULL};
  free(clause);
  return condition;
}

static struct condition of_boundary(const struct subject *subject) {
  const struct site_detail *detail = &subject->site->detail;
  const struct lexeme *mark = own_lexeme(subject, subject->site);
  if (detail->test == TEST_UNEQUAL) return of_result(mark);
  struct snippet whole;
  if (detail->way > SIDE_ABOVE) return (struct condition){0};
  bool is_strict = detail->test == TEST_LESS || detail->test == TEST_MORE;
  const char *predicate = detail->way == SIDE_EQUAL ? "has equal sides"
                          : is_strict               ? "holds by just 1"
                                                    : "fails by just 1";
  if (!find_comparison(subject->site, mark, &whole)) return in_macro(mark, predicate);
  return (struct condition){clause_of(whole, predicate),
                            words_of_boundary((struct snippet){whole.first, mark - 1},
                                              (struct snippet){mark + 1, whole.last}, detail->way)};
}

static const struct site_info *direction_at(const struct subject *subject, uint32_t number) {
  const struct site_info *site = sites_at(subject->sites, number);
  return site && site->kind == SITE_DIRECTION ? site : NULL;
}

/* Whether this direction leads to `code`, or else ends the operand in the other way. It is false if
 * neither is known, as for a branch in the middle of a macro. */
static bool tell_if_entered(const struct subject *subject, struct snippet operand,
                            struct snippet code, bool *enters) {
  uint32_t number = subject->number, branches = 0, entering = 0;
  while (direction_at(subject, number - 1))
    number--;
  bool has_own_entry = false;
  for (const struct site_info *site = NULL; (site = direction_at(subject, number)); number++) {
    const struct site_info *other = direction_at(subject, number + 1);
    const struct lexeme *tested = lexeme_at(subject, site, site->detail.tested);
    if (!other || site->detail.way || site->detail.test >= TEST_CASE ||
        !snippet_has(operand, tested ? tested : own_lexeme(subject, site)))
      continue;
    unsigned ways = snippet_has(code, next_lexeme(subject, site)) +
                    snippet_has(code, next_lexeme(subject, other));
    if (ways == 2) return false;
    branches++;
    entering += ways;
    has_own_entry |= ways && subject->number - number < 2;
  }
  const struct lexeme *next = lexeme_at(subject, subject->site, subject->site->detail.next);
  *enters = snippet_has(code, next_lexeme(subject, subject->site));
  return *enters || (branches == 1 && has_own_entry) ||
         (entering && next && !snippet_has((struct snippet){operand.first, code.last}, next));
}

static bool tell_value(const struct subject *subject, struct snippet operand, bool *value) {
  for (int tried = 1; tried >= 0; tried--) {
    struct snippet code;
    bool enters = false;
    if (!operand_leads_to(operand, tried, &code) ||
        !tell_if_entered(subject, operand, code, &enters))
      continue;
    *value = enters == tried;
    return true;
  }
  return false;
}

static struct condition of_branch(const struct subject *subject) {
  const struct site_info *site = subject->site;
  const struct lexeme *own = own_lexeme(subject, site);
  const struct lexeme *tested = lexeme_at(subject, site, site->detail.tested);
  struct snippet operand;
  bool value = site->detail.way == 0;
  if (own && (operand_of_loop(own, &operand) || find_comparison(site, tested, &operand)))
    return of_truth(operand, value);
  for (const struct lexeme *at = tested ? tested : own; at;) {
    if (tested && operand_at(at, &operand) && tell_value(subject, operand, &value))
      return of_truth(operand, value);
    at = operand_enclosure(at);
    if (at && lexeme_is(at - 1, "if") && tell_value(subject, snippet_within(at), &value))
      return of_truth(snippet_within(at), value);
  }
  return (struct condition){0};
}

typedef VEC(struct snippet) labels_t;

/* The values of its cases, without those of the switches within it. */
static labels_t labels_of(struct snippet body) {
  labels_t labels = {0};
  for (const struct lexeme *at = body.first; at <= body.last; at++) {
    if (lexeme_is(at, "switch") && lexeme_opens(at + 1)) at = lexeme_after(at + 1)->partner;
    if (!lexeme_is(at, "case")) continue;
    struct snippet label = {at + 1, at};
    while (label.last < body.last && !lexeme_is(label.last + 1, ":"))
      label.last++;
    VEC_PUSH(&labels, label);
  }
  return labels;
}

/* The number of cases in the directions next to the subject's, on one side of it. */
static size_t count_cases(const struct subject *subject, int step) {
  size_t count = 0;
  const struct site_info *site = NULL;
  for (uint32_t number = subject->number + step;
       (site = direction_at(subject, number)) && site->detail.test == TEST_CASE; number += step)
    count += site->detail.way;
  return count;
}

/* Directions are in the order of their labels. That tells nothing if a macro or an #if has added or
 * hidden one. */
static struct condition of_case(const struct subject *subject, struct snippet value,
                                struct snippet body) {
  labels_t labels = labels_of(body);
  size_t first = count_cases(subject, -1), count = subject->site->detail.way;
  bool is_known = count && first + count + count_cases(subject, 1) == labels.count;
  struct bytes predicate = {0};
  for (size_t i = 0; is_known && i < count; i++) {
    bytes_printf(&predicate, "%s", i ? " or " : "is ");
    is_known = snippet_print(labels.items[first + i], &predicate);
  }
  struct condition condition = {0};
  if (is_known) condition.clause = clause_of(value, bytes_text(&predicate));
  if (is_known && count == 1) condition.words = words_of_case(value, labels.items[first]);
  bytes_free(&predicate);
  VEC_FREE(&labels);
  return condition;
}

static struct condition of_switch(const struct subject *subject) {
  const struct lexeme *keyword = own_lexeme(subject, subject->site);
  if (!keyword || !lexeme_is(keyword, "switch") || !lexeme_opens(keyword + 1) ||
      !lexeme_opens(lexeme_after(keyword + 1)))
    return (struct condition){0};
  struct snippet value = snippet_bare(snippet_within(keyword + 1));
  struct snippet body = snippet_within(lexeme_after(keyword + 1));
  /* A range is many cases, or is looked for on the way to the default. */
  for (const struct lexeme *at = body.first; at <= body.last; at++)
    if (lexeme_is(at, "...") && !lexeme_is(at + 1, ")")) return (struct condition){0};
  if (subject->site->detail.test == TEST_CASE) return of_case(subject, value, body);
  if (subject->site->detail.way) return (struct condition){0};
  return (struct condition){clause_of(value, "matches no case"),
                            words_of_case(value, (struct snippet){keyword + 1, keyword})};
}

static struct condition condition_of(const struct subject *subject) {
  const struct site_info *site = subject->site;
  if (!site->detail.column) return (struct condition){0};
  return site->kind == SITE_BOUNDARY      ? of_boundary(subject)
         : site->detail.test >= TEST_CASE ? of_switch(subject)
                                          : of_branch(subject);
}

struct condition condition_of_site(const struct sites *sites, uint32_t site) {
  const struct site_info *info = sites_at(sites, site);
  if (!info || !info->detail.column) return (struct condition){0};
  struct subject subject = {sites, site, info, *lexemes_of(info->file)};
  struct condition condition = condition_of(&subject);
  return condition;
}

static bool is_like(const struct site_info *other, const struct site_info *site) {
  return other && other->kind == site->kind && other->file == site->file &&
         strcmp(other->function, site->function) == 0;
}

/* The sites of one kind that a function has are numbered together. */
unsigned condition_ordinal(const struct sites *sites, uint32_t site, const char *clause) {
  const struct site_info *own = sites_at(sites, site);
  const char *quoted = strchr(clause, '`');
  char *text = xmemdup(quoted, strcspn(quoted + 1, "`") + 2);
  struct subject subject = {sites, site, .source = *lexemes_of(own->file)};
  while (is_like(sites_at(sites, subject.number - 1), own))
    subject.number--;
  struct table lines = {0};
  unsigned ordinal = 0;
  for (; is_like(subject.site = sites_at(sites, subject.number), own); subject.number++) {
    struct condition condition = condition_of(&subject);
    if (condition.clause && strstr(condition.clause, text) && table_add(&lines, subject.site->line))
      ordinal += subject.site->line <= own->line;
    condition_free(&condition);
  }
  if (lines.count < 2) ordinal = 0;
  table_free(&lines);
  free(text);
  return ordinal;
}

void condition_free(struct condition *condition) {
  free(condition->clause);
  free(condition->words);
}
