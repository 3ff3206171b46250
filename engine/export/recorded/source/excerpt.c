#include "engine/export/recorded/source/excerpt.h"

#include <string.h>

const struct statement *excerpt_statement_at(const struct source_excerpt *excerpt, uint32_t token) {
  const struct statement *found = NULL;
  VEC_EACH (statement, &excerpt->statements)
    if (span_has(statement->span, token)) found = statement;
  return found;
}

const struct variable *excerpt_variable_at(const struct source_excerpt *excerpt, uint32_t token) {
  VEC_EACH (mention, &excerpt->mentions)
    if (mention->token == token && mention->is_spelt) return mention->variable;
  return NULL;
}

/* Whether the parentheses that open here hold a type. */
static bool is_cast(const struct source_excerpt *excerpt, uint32_t opening) {
  const lexemes_t *lexemes = excerpt->lexemes;
  uint32_t closing = lexeme_skip(lexemes, opening) - 1;
  for (uint32_t at = opening + 1; at < closing; at++)
    if (lexeme_is_word(lexemes, at) ? excerpt_variable_at(excerpt, at) != NULL
                                    : !lexeme_is_among(lexemes, at, "* ::"))
      return false;
  return source_lexeme_is(lexemes, opening, "(") && closing > opening + 1;
}

struct token_span excerpt_strip(const struct source_excerpt *excerpt, struct token_span span) {
  while (span.from < span.to && source_lexeme_is(excerpt->lexemes, span.from, "(")) {
    uint32_t after = lexeme_skip(excerpt->lexemes, span.from);
    if (after == span.to)
      span = (struct token_span){span.from + 1, span.to - 1};
    else if (after < span.to && is_cast(excerpt, span.from))
      span.from = after;
    else
      break;
  }
  return span;
}

const struct variable *excerpt_sole_variable(const struct source_excerpt *excerpt,
                                             struct token_span span, bool *is_address) {
  span = excerpt_strip(excerpt, span);
  *is_address = source_lexeme_is(excerpt->lexemes, span.from, "&");
  span.from += *is_address;
  return span.from + 1 == span.to ? excerpt_variable_at(excerpt, span.from) : NULL;
}

const struct variable *excerpt_assigned(const struct source_excerpt *excerpt,
                                        struct token_span *expression) {
  const lexemes_t *lexemes = excerpt->lexemes;
  uint32_t from = expression->from;
  if (source_lexeme_is(lexemes, from - 1, ")")) {
    while (from > excerpt->span.from && !source_lexeme_is(lexemes, from, "("))
      from--;
    if (lexeme_skip(lexemes, from) != expression->from || !is_cast(excerpt, from)) return NULL;
  }
  if (!source_lexeme_is(lexemes, from - 1, "=") ||
      !lexeme_is_among(lexemes, expression->to, ") ; ,"))
    return NULL;
  VEC_EACH (mention, &excerpt->mentions) {
    if (mention->token != from - 2 || !mention->is_spelt || mention->access != ACCESS_SETS)
      continue;
    expression->from = from;
    return mention->variable;
  }
  return NULL;
}

bool excerpt_has_line(const struct source_excerpt *excerpt, const char *file, uint32_t line) {
  const struct source_lexeme *lexemes = excerpt->lexemes->items;
  return strcmp(excerpt->file, file) == 0 && line >= lexemes[excerpt->span.from].line &&
         line <= lexemes[excerpt->span.to - 1].line;
}

void excerpt_free(struct source_excerpt *excerpt) {
  VEC_EACH (call, &excerpt->calls)
    VEC_FREE(&call->arguments);
  VEC_FREE(&excerpt->parameters);
  VEC_FREE(&excerpt->statements);
  VEC_FREE(&excerpt->mentions);
  VEC_FREE(&excerpt->calls);
}
