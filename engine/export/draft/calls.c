#include "engine/export/draft/calls.h"

#include "engine/api/call_text.h"
#include "engine/api/names.h"
#include "support/text.h"

#include <string.h>

static int depth_change(struct code_token token) {
  if (token.kind != TOKEN_MARK) return 0;
  return (strchr("([{", *token.start) != NULL) - (strchr(")]}", *token.start) != NULL);
}

const char *name_without_scopes(const char *name) {
  const char *scope = strrchr(name, ':');
  return scope ? scope + 1 : name;
}

struct code_token call_in(const char *code, const char *function) {
  struct code_token last = token_at("");
  int depth = 0;
  for (struct code_token token = token_at(code ? code : ""); token.kind;
       token = token_after(token)) {
    depth += depth_change(token);
    if (token.kind != TOKEN_WORD || !token_is(token_after(token), "(")) continue;
    if (function && token_is(token, name_without_scopes(function))) return token;
    if (!function && !depth) last = token;
  }
  return last;
}

code_spans_t call_arguments(struct code_token name) {
  code_spans_t arguments = {0};
  struct code_span argument = {0};
  int depth = 0;
  for (struct code_token token = token_after(token_after(name)); token.kind && depth >= 0;
       token = token_after(token)) {
    depth += depth_change(token);
    if (depth < 0 || (!depth && token_is(token, ","))) {
      if (argument.start) VEC_PUSH(&arguments, argument);
      argument.start = NULL;
      continue;
    }
    if (!argument.start) argument.start = token.start;
    argument.length = token.start + token.length - argument.start;
  }
  return arguments;
}

const struct draft_line *draft_declaration_of(const struct draft *draft, struct code_span name) {
  VEC_EACH (line, &draft->lines)
    if (line->name && strlen(line->name) == name.length &&
        memcmp(line->name, name.start, name.length) == 0)
      return line;
  return NULL;
}

char *kind_made_by(const char *function) {
  static const char verbs[] = "new create make";
  strings_t words = name_words(name_without_scopes(function));
  size_t count = words.count;
  bool is_maker = count > 1 &&
                  (word_in(words.items[count - 2], verbs) || (count == 2 && strchr(function, '_')));
  const char *last = is_maker ? words.items[count - 1] : NULL;
  bool is_kind =
      last && !word_in(last, verbs) &&
      !word_in(last, "alloc init open parse load loads loadf loadb pack copy clone duplicate get");
  char *kind = is_kind ? xstrdup(last) : NULL;
  strings_free(&words);
  return kind;
}

bool kinds_differ(const char *a, const char *b) {
  static const char kinds[] =
      "array object list map string number integer real bool true false null";
  return a && word_in(a, kinds) && word_in(b, kinds) && strcmp(a, b) != 0;
}

bool draft_calls(const struct draft *draft, const char *function) {
  for (size_t i = 0; i < draft->subject_line; i++)
    if (call_in(draft->lines.items[i].code, function).kind) return true;
  return false;
}

void api_add_parameter_names(const struct api_function *function, strings_t *names) {
  const struct call_text *text = function->text;
  struct code_token name = call_in(text->values.items[text->call].form, function->name);
  code_spans_t arguments = name.kind ? call_arguments(name) : (code_spans_t){0};
  VEC_EACH (argument, &arguments) {
    const char *mark = memchr(argument->start, '$', argument->length);
    const struct call_value *value = mark ? &text->values.items[strtol(mark + 1, NULL, 10)] : NULL;
    while (value && value->kind == VALUE_FORM && strchr(value->form, '$'))
      value = &text->values.items[strtol(strchr(value->form, '$') + 1, NULL, 10)];
    strings_add(names, !value                     ? ""
                       : value->kind < VALUE_FORM ? function->slots.items[value->slot].name
                                                  : text_or(value->name, ""));
  }
  VEC_FREE(&arguments);
}
