#include "engine/export/recorded/source/relation.h"

#include "engine/export/recorded/source/visits.h"
#include "roles/names.h"

#include <string.h>

/* Whether the test wants a condition to be true or false. One that it returns may be either. */
enum wish { WISH_UNKNOWN, WISH_TRUE, WISH_FALSE };

static bool word_is(const struct source_excerpt *function, uint32_t token, const char *patterns) {
  const char *word = lexeme_text(function->lexemes, token);
  return part_in(word, strlen(word), patterns);
}

static struct relation_form form_of(const char *form, struct token_span first,
                                    struct token_span second) {
  return (struct relation_form){form, {first, second}, .span = {first.from, second.to}};
}

static bool is_call(const struct source_excerpt *function, struct token_span span,
                    const char *patterns) {
  uint32_t opening = lexeme_find(function->lexemes, span, "(");
  return opening > span.from && opening < span.to &&
         lexeme_skip(function->lexemes, opening) == span.to &&
         word_is(function, opening - 1, patterns);
}

static struct relation_form of_condition(const struct source_excerpt *function,
                                         struct token_span span, enum wish wish) {
  const lexemes_t *lexemes = function->lexemes;
  span = excerpt_strip(function, span);
  uint32_t joint = lexeme_find(lexemes, span, "&& ||"), sign = lexeme_find(lexemes, span, "== !=");
  if (joint < span.to) {
    if (wish) return form_of(wish == WISH_TRUE ? "$0" : "!($0)", span, span);
    struct relation_form last =
        of_condition(function, (struct token_span){joint + 1, span.to}, wish);
    return last.form ? last : of_condition(function, (struct token_span){span.from, joint}, wish);
  }
  if (sign < span.to) {
    bool is_equal = !wish || source_lexeme_is(lexemes, sign, "==") == (wish == WISH_TRUE);
    return form_of(is_equal ? "$0 == $1" : "$0 != $1", (struct token_span){span.from, sign},
                   (struct token_span){sign + 1, lexeme_find(lexemes, span, "?")});
  }
  if (source_lexeme_is(lexemes, span.from, "!"))
    return of_condition(function, (struct token_span){span.from + 1, span.to},
                        !wish               ? wish
                        : wish == WISH_TRUE ? WISH_FALSE
                                            : WISH_TRUE);
  if (is_call(function, span, wish ? "*cmp" : "*cmp compare"))
    return form_of("$0 == 0", span, span);
  if (is_call(function, span, wish ? "*" : "*equal* *same* *_eq"))
    return form_of(wish == WISH_FALSE ? "!$0" : "$0", span, span);
  return (struct relation_form){0};
}

static bool is_text(const struct source_excerpt *function, struct token_span span) {
  VEC_EACH (call, &function->calls)
    if (span_equal(call->span, span)) return name_in(call->type, "char?[*] const?char?[*]");
  bool is_address = false;
  const struct variable *variable = excerpt_sole_variable(function, span, &is_address);
  return variable && variable->shape != SHAPE_NUMBER && strcmp(variable->target, "char") == 0;
}

/* A macro or helper that is given both sides, perhaps after a message. */
static struct relation_form of_sides(const struct source_excerpt *function, uint32_t name,
                                     const spans_t *parts) {
  const struct token_span *sides = parts->items;
  bool is_memory = word_is(function, name, "*mem*");
  if (parts->count > 2 && !is_memory && !word_is(function, name, "*message *msg") &&
      *lexeme_text(function->lexemes, sides->from) == '"')
    sides++;
  if (is_memory && parts->count > 2)
    return (struct relation_form){
        "memcmp($0, $1, $2) == 0", {sides[0], sides[1], sides[2]}, {sides[0].from, sides[2].to}};
  bool are_texts = word_is(function, name, "*streq* *_str* *str_*") ||
                   (is_text(function, sides[0]) && is_text(function, sides[1]));
  return form_of(are_texts ? "strcmp($0, $1) == 0" : "$0 == $1", sides[0], sides[1]);
}

static struct relation_form of_assertion(const struct source_excerpt *function, uint32_t name) {
  spans_t parts = lexemes_split(function->lexemes, name + 1);
  enum wish wish = word_is(function, name, "*false* fail_if") ? WISH_FALSE : WISH_TRUE;
  struct relation_form relation = {0};
  size_t values = 0; /* that are no messages */
  VEC_EACH (part, &parts)
    values += *lexeme_text(function->lexemes, part->from) != '"';
  if (parts.count < 2 || !word_is(function, name, "*eq* *same*"))
    for (size_t i = 0; i < parts.count && !relation.form; i++)
      if (values == 1 || of_condition(function, parts.items[i], WISH_UNKNOWN).form)
        relation = of_condition(function, parts.items[i], wish);
  if (parts.count > 1 && !relation.form) relation = of_sides(function, name, &parts);
  VEC_FREE(&parts);
  return relation;
}

struct relation_form relation_of(const struct source_excerpt *function,
                                 const struct statement *statement) {
  const lexemes_t *lexemes = function->lexemes;
  struct token_span head = statement->head, rest = {head.from + 1, head.to};
  if (source_lexeme_is(lexemes, head.from, "if")) {
    struct relation_form relation = of_condition(function, rest, WISH_UNKNOWN);
    return relation.form ? relation : of_condition(function, rest, WISH_FALSE);
  }
  if (source_lexeme_is(lexemes, head.from, "return"))
    return of_condition(function, rest, WISH_UNKNOWN);
  if (source_lexeme_is(lexemes, rest.from, "(") && (name_asserts(lexeme_text(lexemes, head.from)) ||
                                                    word_is(function, head.from, "*eq* *same*")))
    return of_assertion(function, head.from);
  rest.from = lexeme_find(lexemes, head, "= |= += &=") + 1;
  return rest.from < rest.to ? of_condition(function, rest, WISH_UNKNOWN)
                             : (struct relation_form){0};
}
