#include "engine/export/mutants/wording.h"

#include "engine/export/conditions/operands.h"

#include <string.h>

/* The statement that the lexeme is in, or the part of a loop's head. */
static struct snippet statement_at(const struct lexeme *lexeme) {
  struct snippet snippet = {lexeme, lexeme};
  for (const struct lexeme *open;
       (open = operand_enclosure(snippet.first)) && !lexeme_is(open - 1, "if while for switch");)
    snippet = (struct snippet){open, open->partner};
  for (const struct lexeme *before; (before = snippet.first - 1)->kind != LEXEME_DIRECTIVE;) {
    if (lexeme_is(before, "; { } ( else do") ||
        (lexeme_closes(before) && lexeme_is(before->partner - 1, "if while for")) ||
        (lexeme_is(before, ":") && before->line != snippet.first->line))
      break;
    snippet.first = lexeme_closes(before) ? before->partner : before;
  }
  if (lexeme_opens(snippet.last)) snippet.last = snippet.last->partner;
  for (const struct lexeme *next; (next = snippet.last + 1)->kind != LEXEME_DIRECTIVE;) {
    if (lexeme_is(next, "; } )")) break;
    snippet.last = lexeme_after(next) - 1;
  }
  return snippet;
}

static const struct {
  const char *quoting, *plain;
} phrases[] = {
    [MUTANT_BRANCH] = {NULL, "takes a wrong branch"},
    [MUTANT_TRUE_COMPARISON] = {"gets false for a comparison in", "gets a comparison wrong"},
    [MUTANT_FALSE_COMPARISON] = {"gets true for a comparison in", "gets a comparison wrong"},
    [MUTANT_CONSTANT] = {"gets a constant wrong in", "gets a constant wrong"},
    [MUTANT_SIGN] = {"gets a sign wrong in", "gets a sign wrong"},
    [MUTANT_CALL] = {"leaves out", "leaves out a call"},
    [MUTANT_RESULT] = {"gives 0 for", "returns 0"},
};

static char *quote_statement(const struct site_info *site) {
  const struct lexeme *lexeme = lexemes_at(lexemes_of(site->file), site->line, site->detail.column);
  return lexeme && lexeme->kind != LEXEME_DIRECTIVE && !lexeme_is(lexeme, "; { }")
             ? condition_quote(statement_at(lexeme))
             : NULL;
}

static struct condition guard_of(struct sites *sites, const struct site_info *site) {
  const struct site_info *entry = sites_function(sites, site->file, site->function);
  if (!site->guard || !entry || strcmp(entry->function, site->function) != 0)
    return (struct condition){0};
  uint32_t number = entry - sites_at(sites, 0) + site->guard;
  const struct site_info *guard = sites_at(sites, number);
  return guard && guard->kind == SITE_DIRECTION ? condition_of_site(sites, number)
                                                : (struct condition){0};
}

struct condition mutant_wording(struct sites *sites, uint32_t number) {
  const struct site_info *site = sites_at(sites, number);
  bool is_boundary = site->kind == SITE_BOUNDARY;
  unsigned kind = site->detail.way < COUNT_OF(phrases) ? site->detail.way : MUTANT_BRANCH;
  struct condition condition =
      is_boundary ? condition_of_site(sites, number) : guard_of(sites, site);
  const char *lead = is_boundary ? "is off by one where" : "overlooks that";
  char *quoted = condition.clause;
  if (!is_boundary && kind != MUTANT_BRANCH) {
    free(quoted);
    quoted = quote_statement(site);
    lead = phrases[kind].quoting;
  }
  condition.clause = quoted ? xformat("%s %s", lead, quoted)
                            : xstrdup(is_boundary ? "is off by one" : phrases[kind].plain);
  free(quoted);
  return condition;
}
