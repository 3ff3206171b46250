#include "engine/export/mutants/wording.h"

#include "engine/export/conditions/operands.h"
#include "support/text.h"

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

static char *quote_statement(const struct site_info *site) {
  const struct lexeme *lexeme = lexemes_at(lexemes_of(site->file), site->line, site->detail.column);
  return lexeme && lexeme->kind != LEXEME_DIRECTIVE && !lexeme_is(lexeme, "; { }")
             ? condition_quote(statement_at(lexeme))
             : NULL;
}

/* Each copy of a function has sites of its own, and other flags may give it other branches. */
static struct condition guard_of(struct sites *sites, uint32_t number) {
  const struct site_info *site = sites_at(sites, number), *entry = NULL;
  while (site->guard && number && !entry) {
    const struct site_info *other = sites_at(sites, --number);
    if (other->kind == SITE_ENTRY && strcmp(other->function, site->function) == 0) entry = other;
  }
  const struct site_info *guard = entry ? sites_at(sites, number + site->guard) : NULL;
  return guard && guard->kind == SITE_DIRECTION ? condition_of_site(sites, number + site->guard)
                                                : (struct condition){0};
}

/* `return -1` stands in many places, which its condition tells apart. */
static char *clause_of_statement(const struct site_info *site, const char *function,
                                 const char *guard) {
  char *quoted = quote_statement(site), *clause = NULL;
  if (!quoted) return guard ? xformat("%s() where %s", function, guard) : NULL;
  /* An array gets its first value from a call too. */
  if (site->detail.way == MUTANT_CALL && strchr(quoted, '('))
    clause = xformat("that %s() calls %s", function, quoted);
  else if (guard && site->detail.way == MUTANT_CONSTANT && text_after(quoted, "`return ") &&
           !strpbrk(quoted + strlen("`return "), " ("))
    clause =
        xformat("that %s() returns `%s where %s", function, quoted + strlen("`return "), guard);
  else
    clause = xformat("%s in %s()", quoted, function);
  free(quoted);
  return clause;
}

struct condition mutant_wording(struct sites *sites, uint32_t number, const char *function) {
  const struct site_info *site = sites_at(sites, number);
  bool is_boundary = site->kind == SITE_BOUNDARY;
  struct condition condition =
      is_boundary ? condition_of_site(sites, number) : guard_of(sites, number);
  char *guard = condition.clause;
  if (!is_boundary && site->detail.way != MUTANT_BRANCH)
    condition.clause = clause_of_statement(site, function, guard);
  else if (guard)
    condition.clause = xformat("%s() where %s", function, guard);
  free(guard);
  return condition;
}
