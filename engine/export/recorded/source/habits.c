#include "engine/export/recorded/source/habits.h"

#include "engine/export/draft/tokens.h"
#include "engine/export/recorded/selection.h"
#include "engine/export/recorded/source/places.h"
#include "roles/names.h"

#include <string.h>

/* Null unless the statement has just one call of that function. */
static const struct call_expression *find_call(const struct recording *recording, size_t index,
                                               struct place *place) {
  const struct call *call = recording_call(recording, index);
  if (!call->frames.count) return NULL;
  *place = place_of_frame(recording, &call->frames.items[call->frames.count - 1]);
  if (!place->function) return NULL;
  const struct call_expression *found = NULL;
  VEC_EACH (expression, &place->function->calls) {
    if (!span_has(place->statement->head, expression->token) ||
        !expression_calls(expression, call->function))
      continue;
    if (found) return NULL;
    found = expression;
  }
  return found;
}

char *habits_result_name(const struct recording *recording, size_t call) {
  struct place place;
  const struct call_expression *expression = find_call(recording, call, &place);
  const struct variable *variable =
      expression ? excerpt_assigned(place.function, &(struct token_span){expression->span.from,
                                                                         expression->span.to})
                 : NULL;
  return variable ? xstrdup(variable->name) : NULL;
}

char *habits_constant(const struct recording *recording, size_t index, size_t argument) {
  const struct call *call = recording_call(recording, index);
  struct place place;
  const struct call_expression *expression = find_call(recording, index, &place);
  size_t number = argument - (call->function->kind == FUNCTION_METHOD);
  if (!expression || number >= expression->arguments.count ||
      !argument_has_value(&expression->arguments.items[number], call->arguments.items[argument]))
    return NULL;
  struct bytes text = {0};
  lexemes_append(&text, place.function->lexemes, expression->arguments.items[number].span);
  return (char *)text.data;
}

size_t habits_argument_count(const struct recording *recording, size_t call) {
  struct place place;
  const struct call_expression *expression = find_call(recording, call, &place);
  bool is_known =
      expression && (expression->arguments.count ||
                     source_lexeme_is(place.function->lexemes, expression->span.to - 2, "("));
  return is_known && recording->source->is_cxx ? expression->arguments.count : SIZE_MAX;
}

const struct variable *habits_released_by(const struct source_excerpt *function,
                                          const struct statement *statement) {
  const lexemes_t *lexemes = function->lexemes;
  struct token_span head = statement->head;
  const char *name = lexeme_text(lexemes, head.from);
  bool is_address = false;
  if (statement->kind != STATEMENT_SIMPLE) return NULL;
  if (strcmp(name, "delete") == 0) return excerpt_variable_at(function, head.to - 1);
  if (!source_lexeme_is(lexemes, head.from + 1, "(") ||
      lexeme_skip(lexemes, head.from + 1) != head.to)
    return NULL;
  const struct variable *variable =
      excerpt_sole_variable(function, (struct token_span){head.from + 1, head.to}, &is_address);
  bool empties = variable && (is_address || variable->shape == SHAPE_ARRAY) &&
                 part_in(name, strlen(name), "*reset* *clear* *clean* *_end");
  return variable && (empties || name_releases(name)) ? variable : NULL;
}

/* `struct ns::node` is "node". */
static const char *bare_name(const char *type) {
  const char *start = type + strlen(type);
  while (start > type && start[-1] != ' ' && start[-1] != ':')
    start--;
  return start;
}

char *habits_release(struct syntax *syntax, const char *type, bool is_block, const char *address,
                     struct draft *draft) {
  const struct source_excerpt *function = NULL;
  for (size_t i = 0; (function = syntax_function(syntax, i)); i++)
    VEC_EACH (statement, &function->statements) {
      const struct variable *variable = habits_released_by(function, statement);
      if (!variable || (variable->shape == SHAPE_POINTER) != is_block ||
          strcmp(bare_name(variable->target), bare_name(type)) != 0)
        continue;
      const char *name = lexeme_text(function->lexemes, statement->head.from);
      if (source_lexeme_is(function->lexemes, statement->head.from + 1, "[") ||
          (is_block && source_lexeme_is(function->lexemes, statement->head.from + 2, "&")))
        continue;
      habits_require(syntax, name, draft);
      return xformat(strcmp(name, "delete") == 0 ? "%s %s;" : "%s(%s);", name, address);
    }
  return NULL;
}

static bool is_declared(const struct draft *draft, const char *name) {
  VEC_EACH (line, &draft->lines)
    if (line->name && strcmp(line->name, name) == 0) return true;
  return false;
}

void habits_require(const struct syntax *syntax, const char *code, struct draft *draft) {
  bool is_member = false;
  for (struct code_token token = token_at(code); token.kind; token = token_after(token)) {
    char *name = xmemdup(token.start, token.length);
    enum name_kind kind =
        token.kind == TOKEN_WORD && !is_member ? syntax_name_kind(syntax, name) : NAME_FOREIGN;
    size_t known = draft->definitions.count;
    if (kind == NAME_OF_MACRO) draft_add_definition(draft, syntax_macro(syntax, name));
    if (draft->definitions.count > known) habits_require(syntax, syntax_macro(syntax, name), draft);
    draft->needs_source |= kind > NAME_OF_MACRO && !is_declared(draft, name);
    is_member = token_is(token, ".") ||
                (token_is(token, ">") && token.start > code && token.start[-1] == '-');
    free(name);
  }
}
