#include "bench/mutation/mutants.h"

#include "engine/export/conditions/operands.h"

#include <inttypes.h>
#include <string.h>

static const char *const swaps[][2] = {
    {"<", "<="},  {"<=", "<"},  {">", ">="},  {">=", ">"}, {"==", "!="},
    {"!=", "=="}, {"&&", "||"}, {"||", "&&"}, {"+", "-"},  {"-", "+"},
};

static void add(mutants_t *mutants, enum mutant_form form, struct snippet whole,
                struct snippet changed, const char *text) {
  for (const struct lexeme *at = whole.first; at <= whole.last; at++)
    if (at->kind == LEXEME_DIRECTIVE) return;
  if (changed.first <= changed.last && changed.first->line == changed.last->line)
    VEC_PUSH(mutants, (struct mutant){form, whole, changed, xstrdup(text)});
}

/* All the operands that `&&` and `||` join with this one, as a swap changes how they group. */
static bool chain_at(const struct lexeme *mark, struct snippet *chain) {
  struct snippet next;
  if (!operand_at(mark - 1, chain)) return false;
  for (; lexeme_is(chain->first - 1, "&& ||"); chain->first = next.first)
    if (!operand_at(chain->first - 2, &next)) return false;
  for (; lexeme_is(chain->last + 1, "&& ||"); chain->last = next.last)
    if (!operand_at(chain->last + 2, &next)) return false;
  return true;
}

static void swap_operator(mutants_t *mutants, const struct lexeme *at) {
  for (size_t i = 0; i < COUNT_OF(swaps); i++) {
    struct snippet whole;
    if (lexeme_is_binary(at, swaps[i][0]) &&
        (lexeme_is(at, "&& ||") ? chain_at(at, &whole) : operand_at(at, &whole)))
      add(mutants, FORM_VALUE, whole, (struct snippet){at, at}, swaps[i][1]);
  }
}

/* Up or down by its place, so that a constant has one mutant, as an operator does. */
static void change_constant(mutants_t *mutants, const struct lexeme *at) {
  struct snippet constant = {at, at};
  if (lexeme_is(at, "true false"))
    add(mutants, FORM_VALUE, constant, constant, lexeme_is(at, "true") ? "false" : "true");
  if (at->kind != LEXEME_NUMBER) return;
  char *suffix = NULL;
  uint64_t number = strtoull(at->start, &suffix, 0);
  int suffix_length = (int)(at->start + at->length - suffix);
  if ((int)strspn(suffix, "uUlL") != suffix_length) return;
  number += !number || (at->line + at->column) % 2 ? 1 : -1;
  char *text =
      xformat(at->length > 2 && at->start[1] == 'x' ? "0x%" PRIX64 "%.*s" : "%" PRIu64 "%.*s",
              number, suffix_length, suffix);
  add(mutants, FORM_VALUE, constant, constant, text);
  free(text);
}

static void negate_condition(mutants_t *mutants, const struct lexeme *at) {
  if (lexeme_is(at, "if while") && lexeme_opens(at + 1))
    add(mutants, FORM_NEGATION, snippet_within(at + 1), snippet_within(at + 1), "");
}

/* A constant has a mutant already, and nothing else can stand for a null. */
static void change_return(mutants_t *mutants, const struct lexeme *at) {
  if (!lexeme_is(at, "return")) return;
  struct snippet value = {at + 1, at};
  while (value.last[1].kind != LEXEME_DIRECTIVE && !lexeme_is(value.last + 1, ";"))
    value.last++;
  struct snippet bare = snippet_bare(value);
  if (bare.first != bare.last ||
      (bare.first->kind != LEXEME_NUMBER && !lexeme_is(bare.first, "true false NULL nullptr")))
    add(mutants, FORM_VALUE, value, value, "0");
}

static void drop_call(mutants_t *mutants, const struct lexeme *at) {
  bool starts_statement = lexeme_is(at - 1, "; { } else :") ||
                          (lexeme_is(at - 1, ")") && lexeme_is(at[-1].partner - 1, "if for while"));
  if (!starts_statement || at->kind != LEXEME_WORD ||
      lexeme_is(at, "if for while switch return throw sizeof va_start va_end"))
    return;
  const struct lexeme *end = at + 1;
  while (lexeme_is(end, "( [ -> . ::") ||
         (end->kind == LEXEME_WORD && lexeme_is(end - 1, "-> . ::")))
    end = lexeme_after(end);
  bool is_last_arm = lexeme_is(at - 1, ":") && at[-1].line == at->line;
  if (lexeme_is(end, ";") && lexeme_is(end - 1, ")") && !is_last_arm)
    add(mutants, FORM_DROPPED_CALL, (struct snippet){at, end}, (struct snippet){at, end}, "");
}

static bool is_assertion(const struct lexeme *at) {
  char *word = xmemdup(at->start, at->length);
  bool asserts = at->kind == LEXEME_WORD && strcasestr(word, "assert") && lexeme_opens(at + 1);
  free(word);
  return asserts;
}

/* The last lexeme of what starts here and is not for changing; or null. */
static const struct lexeme *end_of_fixed_part(const struct lexeme *at) {
  if (is_assertion(at)) return at[1].partner;
  if (!lexeme_is(at, "case static enum")) return NULL;
  const char *end = lexeme_is(at, "case") ? ":" : ";";
  while (at->kind != LEXEME_DIRECTIVE && !lexeme_is(at, end))
    at = lexeme_after(at);
  return at;
}

static void find_in_body(mutants_t *mutants, struct snippet body) {
  static void (*const operators[])(mutants_t *, const struct lexeme *) = {
      swap_operator, change_constant, negate_condition, change_return, drop_call};
  for (const struct lexeme *at = body.first; at <= body.last; at++) {
    const struct lexeme *end = end_of_fixed_part(at);
    for (size_t i = 0; !end && i < COUNT_OF(operators); i++)
      operators[i](mutants, at);
    if (end) at = end;
  }
}

mutants_t mutants_find(const struct lexemes *source) {
  mutants_t mutants = {0};
  for (size_t i = 1; i < source->all.count; i++) {
    const struct lexeme *at = &source->all.items[i];
    if (!lexeme_is(at, "{") || !lexeme_opens(at) ||
        !lexeme_is(at - 1, ") const noexcept override final"))
      continue;
    find_in_body(&mutants, snippet_within(at));
    i += at->partner - at;
  }
  return mutants;
}

void mutants_free(mutants_t *mutants) {
  VEC_EACH (mutant, mutants)
    free(mutant->text);
  VEC_FREE(mutants);
}
