#include "engine/export/conditions/operands.h"

#define ANDS "&& and"
#define ORS "|| or"
#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>="

static bool separates(const struct lexeme *lexeme) {
  return lexeme->kind == LEXEME_DIRECTIVE ||
         lexeme_is(lexeme, ANDS " " ORS " " ASSIGNMENTS " ? : , ; return else do case throw") ||
         (lexeme->partner == lexeme && lexeme_is(lexeme, "( [ { ) ] }"));
}

static bool is_header(const struct lexeme *opening) {
  return lexeme_is(opening, "(") && lexeme_is(opening - 1, "if while for switch");
}

static bool comes_before_operand(const struct lexeme *lexeme) {
  return separates(lexeme) || lexeme_opens(lexeme) || lexeme_is(lexeme, "}") ||
         is_header(lexeme->partner);
}

static bool comes_after_operand(const struct lexeme *lexeme) {
  return separates(lexeme) || lexeme_closes(lexeme);
}

static const struct lexeme *end_of_operand(const struct lexeme *lexeme) {
  while (!comes_after_operand(lexeme))
    lexeme = lexeme_after(lexeme);
  return lexeme - 1;
}

bool operand_at(const struct lexeme *lexeme, struct snippet *operand) {
  const struct lexeme *first = lexeme_closes(lexeme) ? lexeme->partner : lexeme;
  if (separates(first) || is_header(first) || lexeme_is(first, "{")) return false;
  while (!comes_before_operand(first - 1))
    first = first[-1].partner;
  *operand = (struct snippet){first, end_of_operand(first)};
  /* It may go on beyond a directive, or have begun with the braces of a value. */
  return first[-1].kind != LEXEME_DIRECTIVE && operand->last[1].kind != LEXEME_DIRECTIVE &&
         !lexeme_is(first - 1, "}");
}

const struct lexeme *operand_enclosure(const struct lexeme *lexeme) {
  if (lexeme_closes(lexeme)) lexeme = lexeme->partner;
  for (lexeme--; lexeme->kind != LEXEME_DIRECTIVE && !lexeme_is(lexeme, "; { }");
       lexeme = lexeme->partner - 1)
    if (lexeme_opens(lexeme)) return lexeme;
  return NULL;
}

/* Its last lexeme. Of an `if`, it leaves out the `else`, which is never where that starts. */
static const struct lexeme *end_of_statement(const struct lexeme *at) {
  for (; at->kind != LEXEME_DIRECTIVE && !lexeme_closes(at); at = lexeme_after(at))
    if (lexeme_is(at, "; {")) return at->partner;
  return at - 1;
}

/* The `:` of a `?`, or null. */
static const struct lexeme *colon_of(const struct lexeme *question) {
  unsigned depth = 0;
  for (const struct lexeme *at = question;
       at->kind != LEXEME_DIRECTIVE && !lexeme_closes(at) && !lexeme_is(at, ";");
       at = lexeme_after(at)) {
    depth += lexeme_is(at, "?");
    if (lexeme_is(at, ":") && !--depth) return at;
  }
  return NULL;
}

/* The last operand within parentheses gives them its value, which each `!` before them reverses.
 * Returns what comes after all such parentheses. */
static const struct lexeme *leave_groups(const struct lexeme *after, bool *value) {
  while (lexeme_is(after, ")") && lexeme_closes(after) && !is_header(after->partner)) {
    const struct lexeme *before = after->partner - 1;
    for (; lexeme_is(before, "! not"); before--)
      *value = !*value;
    if (!comes_before_operand(before)) break;
    after++;
  }
  return after;
}

bool operand_leads_to(struct snippet operand, bool value, struct snippet *code) {
  if (lexeme_closes(operand.last + 1) && lexeme_is(operand.first - 1, ASSIGNMENTS)) return false;
  const struct lexeme *after = leave_groups(operand.last + 1, &value);
  const struct lexeme *colon = lexeme_is(after, "?") ? colon_of(after) : NULL;
  if (lexeme_is(after, value ? ANDS : ORS))
    *code = (struct snippet){after + 1, end_of_operand(after + 1)};
  else if (colon)
    *code = value ? (struct snippet){after + 1, colon - 1}
                  : (struct snippet){colon + 1, end_of_operand(colon + 1)};
  else if (value && lexeme_closes(after) && lexeme_is(after->partner - 1, "if"))
    *code = (struct snippet){after + 1, end_of_statement(after + 1)};
  else
    return false;
  return true;
}

bool operand_of_loop(const struct lexeme *lexeme, struct snippet *condition) {
  if (lexeme_is(lexeme, "}") && lexeme_closes(lexeme) && lexeme_is(lexeme->partner - 1, "do") &&
      lexeme_is(lexeme + 1, "while"))
    lexeme++;
  if (!lexeme_is(lexeme, "for while") || !lexeme_opens(lexeme + 1)) return false;
  *condition = snippet_within(lexeme + 1);
  if (lexeme_is(lexeme, "while")) return true;
  const struct lexeme *semicolons[2] = {0};
  size_t count = 0;
  for (const struct lexeme *at = condition->first; at <= condition->last; at = lexeme_after(at))
    if (lexeme_is(at, ";") && count < 2) semicolons[count++] = at;
  if (count == 2) *condition = (struct snippet){semicolons[0] + 1, semicolons[1] - 1};
  return count == 2;
}
