#include "engine/export/recorded/source/places.h"

#include "support/text.h"

#include <string.h>

struct place place_of_frame(const struct recording *recording, const struct test_frame *frame) {
  struct place place = {0};
  if (!recording->syntax || !frame->address) return place;
  struct position position = debuginfo_call_position(
      recording->source, frame->address - recording->program->memory.modules.items->address);
  const struct source_excerpt *function =
      position.file
          ? syntax_function_at(recording->syntax, position.file, position.line, position.column)
          : NULL;
  free(position.file);
  if (function)
    place.statement = excerpt_statement_at(
        function, lexeme_at_place(function->lexemes, position.line, position.column));
  place.function = place.statement ? function : NULL;
  return place;
}

bool expression_calls(const struct call_expression *expression, const struct function *function) {
  if (!function) return false;
  const char *name = function->name, *start = strstr(name, "operator");
  size_t length = start ? strlen(name) : strcspn(name, "<");
  if (!start) start = name + length;
  while (start > name && start[-1] != ':')
    start--;
  length -= start - name;
  return strlen(expression->name) == length && strncmp(expression->name, start, length) == 0;
}

const struct call_expression *place_find_call(struct place place, const char *name) {
  VEC_EACH (call, &place.function->calls)
    if (span_has(place.statement->head, call->token) && strcmp(call->name, name) == 0) return call;
  return NULL;
}

bool argument_has_value(const struct written_argument *argument, struct value value) {
  return argument->is_constant && value.type && type_is_number(value.type) &&
         argument->is_floating == (value.type->kind == TYPE_FLOATING) &&
         value_of_number(value.type, argument->value).words[0] == value.words[0];
}
