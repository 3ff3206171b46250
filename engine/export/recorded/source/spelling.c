#include "engine/export/recorded/source/spelling.h"

#include "engine/export/recorded/literals.h"
#include "engine/export/recorded/paths.h"
#include "engine/export/recorded/streams.h"
#include "support/c_string.h"
#include "support/files.h"

#include <ctype.h>
#include <string.h>

/* What to write for some tokens. */
struct piece {
  const char *text; /* null if they are to stay */
  uint32_t end;
};

static const lexemes_t *lexemes_of(const struct route_step *step) {
  return step->scope->function->lexemes;
}

/* By the like of the constant that the test has there: one, or several flags. Null if none fit. */
static const char *spell_constant(struct writer *writer, const char *original, uint64_t number) {
  labels_t like = interface_constants_like(writer->recording->interface, original);
  const char *whole = NULL, *flags = NULL;
  bool are_flags = true;
  uint64_t rest = number;
  VEC_EACH (label, &like) {
    uint64_t value = label->value;
    if (value == number) whole = label->name;
    are_flags &= !(value & (value - 1));
    if (!(value & rest)) continue;
    flags = flags ? writer_text(writer, "%s | %s", flags, label->name) : label->name;
    rest &= ~value;
  }
  VEC_FREE(&like);
  return whole ? whole : are_flags && !rest ? flags : NULL;
}

static const char *spell_recorded(struct route *route, const struct route_step *step,
                                  const struct replacement *replacement) {
  struct writer *writer = route->writer;
  const struct call *call = recording_call(writer->recording, replacement->call);
  const struct value *value = &call->arguments.items[replacement->argument];
  const char *text = NULL;
  memory_seek(writer->memory, call->before);
  const char *original = lexeme_text(lexemes_of(step), replacement->span.from);
  if (value->kind == VALUE_NUMBER && value->type->kind == TYPE_INTEGER)
    text = *original == '\'' ? literal_of_character(writer, value->words[0])
                             : spell_constant(writer, original, value->words[0]);
  if (value->kind == VALUE_NUMBER || value->kind == VALUE_ENUMERATOR)
    return text ? text : literal_of_number(writer, *value);
  if (value->kind == VALUE_NULL) return "NULL";
  text = stream_of_argument(writer, replacement->call, replacement->argument);
  if (!text) text = value->name;
  if (!text) text = literal_of_text_argument(writer, call, replacement->argument);
  if (!text && value->kind == VALUE_RESULT) text = path_to_address(writer, value->words[0]).code;
  return text ? text : writer_refuse(writer, REFUSAL_NOT_FROM_SOURCE, NULL);
}

/* ---- The input ---- */

static bool has_input(const struct route *route, const struct route_step *step) {
  const struct recording *recording = route->writer->recording;
  const struct input *input = recording_input(recording);
  char *file = path_absolute(recording->root, input->file);
  bool has = input->kind->in_source && excerpt_has_line(step->scope->function, file, input->line);
  free(file);
  return has;
}

/* An array's literal may be shorter than the array. */
static bool is_original(const struct input *input, const struct bytes *bytes) {
  const struct bytes *shorter = bytes->size < input->original.size ? bytes : &input->original;
  const struct bytes *longer = shorter == bytes ? &input->original : bytes;
  for (size_t i = 0; i < longer->size; i++)
    if (longer->data[i] != (i < shorter->size ? shorter->data[i] : 0)) return false;
  return true;
}

/* The name of the parameter or variable that gets the literal at this token. */
static const char *name_of_literal(const struct route *route, const struct route_step *step,
                                   uint32_t token) {
  VEC_EACH (match, &step->matches) {
    const struct call *call = recording_call(route->writer->recording, match->first);
    for (size_t i = 0;
         !match->is_helper && call->function && i < match->expression->arguments.count; i++) {
      const char *name = parameter_name(call, i + (call->function->kind == FUNCTION_METHOD));
      if (name && span_has(match->expression->arguments.items[i].span, token)) return name;
    }
  }
  return step->target && step->target->variable ? step->target->variable->name : "text";
}

static struct piece spell_string(struct route *route, const struct route_step *step,
                                 uint32_t token) {
  struct writer *writer = route->writer;
  const struct bytes *candidate = writer->recording->request->candidate.bytes;
  const struct input *input = recording_input(writer->recording);
  struct bytes bytes = {0};
  struct piece piece = {NULL, lexemes_read_string(lexemes_of(step), token, &bytes)};
  if (piece.end > token) {
    piece.text = stream_of_path(writer, bytes_text(&bytes));
    if (!piece.text && !input->kind->is_number && has_input(route, step) &&
        is_original(input, &bytes)) {
      size_t size = candidate->size;
      while (input->original.size > bytes.size && size && !candidate->data[size - 1])
        size--;
      piece.text = literal_of_text(writer, bytes_text(candidate), size);
      writer->has_input = true;
    }
    if (!piece.text) piece.text = literal_of_text(writer, bytes_text(&bytes), bytes.size);
    draft_name_datum(writer->draft, piece.text, name_of_literal(route, step, token));
  }
  bytes_free(&bytes);
  return piece;
}

/* False unless the span is one integer or character, perhaps with a minus. */
static bool read_integer(const lexemes_t *lexemes, struct token_span span, uint64_t *number) {
  bool is_negative = source_lexeme_is(lexemes, span.from, "-");
  const char *text = lexeme_text(lexemes, span.from + is_negative);
  char *end = NULL;
  if (span.from + is_negative + 1 != span.to) return false;
  if (*text == '\'') {
    struct bytes bytes = {0};
    c_string_decode(&bytes, text + 1);
    *number = text[1] == '"' ? '"' : *bytes.data;
    bytes_free(&bytes);
    return true;
  }
  *number = strtoull(text, &end, 0);
  if (is_negative) *number = -*number;
  return isdigit((uint8_t)*text) && !end[strspn(end, "uUlL")];
}

static struct type type_of_elements(const lexemes_t *lexemes, struct token_span span, size_t size) {
  struct type type = {TYPE_INTEGER, .size = size, .is_signed = size > 1};
  for (uint32_t at = span.from; at < span.to; at++) {
    const char *text = lexeme_text(lexemes, at);
    if (size == 1 && *text == '\'')
      return (struct type){TYPE_INTEGER, "char", 1, .is_signed = true};
    if (*text == '-') return (struct type){TYPE_INTEGER, .size = size, .is_signed = true};
    if (isdigit((uint8_t)*text) && strpbrk(text, "xXuU")) type.is_signed = false;
  }
  return type;
}

static struct piece spell_list(struct route *route, const struct route_step *step, uint32_t token) {
  struct writer *writer = route->writer;
  const struct bytes *candidate = writer->recording->request->candidate.bytes;
  const struct input *input = recording_input(writer->recording);
  const lexemes_t *lexemes = lexemes_of(step);
  spans_t parts = lexemes_split(lexemes, token);
  struct piece piece = {NULL, lexeme_skip(lexemes, token)};
  struct bytes bytes = {0};
  size_t size = input->format.element_size;
  bool is_list = parts.count && size && size <= sizeof(uint64_t) && !input->kind->is_number;
  VEC_EACH (part, &parts) {
    uint64_t number = 0;
    is_list &= read_integer(lexemes, *part, &number);
    if (is_list) bytes_append(&bytes, &number, size);
  }
  if (is_list && has_input(route, step) && is_original(input, &bytes)) {
    struct type type = type_of_elements(lexemes, (struct token_span){token, piece.end}, size);
    bytes_resize(&bytes, 0);
    bytes_append(&bytes, bytes_text(candidate), candidate->size);
    if (input->format.is_terminated) bytes_resize(&bytes, bytes.size + size);
    piece.text = literal_of_list(writer, &type, bytes.data, bytes.size);
    writer->has_input = true;
  }
  bytes_free(&bytes);
  VEC_FREE(&parts);
  return piece;
}

/* One that goes to a mock. Those that go to the library are recorded arguments. */
static struct piece spell_number(struct route *route, const struct route_step *step,
                                 uint32_t token) {
  struct writer *writer = route->writer;
  const struct bytes *candidate = writer->recording->request->candidate.bytes;
  const struct input *input = recording_input(writer->recording);
  const lexemes_t *lexemes = lexemes_of(step);
  struct piece piece = {NULL, token + 1 + source_lexeme_is(lexemes, token, "-")};
  struct type type = {TYPE_INTEGER, .size = candidate->size, .is_signed = true};
  uint64_t number = 0;
  if (step->kind == STEP_EXPECTATION && input->kind->is_number && has_input(route, step) &&
      lexemes->items[token].line >= input->line && type.size == input->original.size &&
      type.size <= sizeof number && source_lexeme_is(lexemes, piece.end, ")") &&
      (source_lexeme_is(lexemes, token - 1, ",") ||
       source_lexeme_is(lexemes, token - 2, "Return")) &&
      lexemes->items[step->code.from].line <= input->line &&
      read_integer(lexemes, (struct token_span){token, piece.end}, &number) &&
      memcmp(&number, input->original.data, type.size) == 0)
    piece.text = literal_of_number(writer, number_in_memory(&type, candidate->data));
  return piece;
}

/* ---- Variables ---- */

/* A statement that is taken whole may declare variables of its own. */
static bool is_set_by_code(const struct route *route, const struct route_step *step,
                           const struct variable *variable) {
  VEC_EACH (other, &route->steps)
    if (other->use && other->scope == step->scope)
      VEC_EACH (mention, &step->scope->function->mentions)
        if (mention->variable == variable && mention->access == ACCESS_SETS &&
            span_has(other->code, mention->token))
          return true;
  return false;
}

static struct piece spell_variable(struct route *route, const struct route_step *step,
                                   uint32_t token) {
  const lexemes_t *lexemes = lexemes_of(step);
  const struct variable *variable = excerpt_variable_at(step->scope->function, token);
  if (!variable) return (struct piece){0};
  const struct binding *binding = route_binding(route, step->scope, variable);
  const char *name = binding->local->name ? binding->local->name : binding->local->wish;
  if (!binding->local->name && variable->kind <= VARIABLE_PARAMETER && !variable->is_type &&
      !is_set_by_code(route, step, variable))
    writer_refuse(route->writer, REFUSAL_NOT_FROM_SOURCE,
                  NULL); /* as in a lambda or a local class */
  if (!binding->is_address) return (struct piece){name, token + 1};
  if (source_lexeme_is(lexemes, token + 1, "->"))
    return (struct piece){writer_text(route->writer, "%s.", name), token + 2};
  return (struct piece){
      writer_text(route->writer, source_lexeme_is(lexemes, token + 1, "[") ? "(&%s)" : "&%s", name),
      token + 1};
}

static struct piece spell_piece(struct route *route, const struct route_step *step,
                                uint32_t token) {
  const struct replacement *replacement = step_replacement_at(step, token);
  if (replacement && replacement->local)
    return (struct piece){replacement->local->name
                              ?: writer_refuse(route->writer, REFUSAL_NOT_FROM_SOURCE, NULL),
                          replacement->span.to};
  if (replacement) {
    struct replacement *own = &step->replacements.items[replacement - step->replacements.items];
    if (!own->text) own->text = spell_recorded(route, step, own);
    return (struct piece){own->text, own->span.to};
  }
  struct piece piece = spell_variable(route, step, token);
  if (!piece.text) piece = spell_string(route, step, token);
  if (!piece.text && source_lexeme_is(lexemes_of(step), token, "{"))
    piece = spell_list(route, step, token);
  if (!piece.text) piece = spell_number(route, step, token);
  return piece.text ? piece : (struct piece){lexeme_text(lexemes_of(step), token), token + 1};
}

const char *spell(struct route *route, const struct route_step *step, struct token_span span) {
  const lexemes_t *lexemes = lexemes_of(step);
  struct bytes text = bytes_copy("", 0);
  for (uint32_t at = span.from; at < span.to;) {
    struct piece piece = spell_piece(route, step, at);
    bool is_spaced = at > span.from && lexemes->items[at].is_spaced &&
                     !lexeme_is_among(lexemes, at - 1, "( [") &&
                     !lexeme_is_among(lexemes, at, ") ]");
    bytes_printf(&text, "%s%s",
                 is_spaced || (at > span.from && source_lexeme_is(lexemes, at - 1, ",")) ? " " : "",
                 piece.text);
    at = piece.end;
  }
  return writer_keep(route->writer, text.data);
}
