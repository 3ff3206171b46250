#include "engine/export/traits.h"

#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

char *snake_of(const char *name) {
  strings_t words = name_words(name);
  struct bytes text = bytes_copy("", 0);
  VEC_EACH (word, &words)
    bytes_printf(&text, "%s%s", text.size ? "_" : "", *word);
  strings_free(&words);
  return (char *)text.data;
}

/* Those that have a parameter's name. */
static code_spans_t subject_arguments(const struct draft *draft) {
  struct code_token name =
      call_in(draft->lines.items[draft->subject_line].code, text_or(draft->subject, ""));
  if (!name.kind)
    name = call_in(draft->lines.items[draft->subject_line].declarator, draft->subject);
  code_spans_t arguments = name.kind ? call_arguments(name) : (code_spans_t){0};
  if (arguments.count > draft->parameters.count) arguments.count = draft->parameters.count;
  return arguments;
}

/* Without a cast, or the `&` or `*` before a variable. */
static struct code_span bare(struct code_span span) {
  const char *end = span.start + span.length, *start = span.start;
  const char *closing = *start == '(' ? memchr(start, ')', span.length) : NULL;
  if (closing && closing + 1 < end) start = closing + 1;
  start += *start == '&' || *start == '*';
  return (struct code_span){start, end - start};
}

static bool span_is(struct code_span span, const char *choices) {
  char *text = xmemdup(span.start, span.length);
  bool is = word_in(text, choices);
  free(text);
  return is;
}

/* For a literal whose high bytes are all in octal. */
static bool is_utf8(struct code_span literal) {
  struct bytes high = bytes_copy("", 0);
  for (const char *at = literal.start; at < literal.start + literal.length; at++) {
    bool is_high = *at == '\\' && strspn(at + 1, "01234567") >= 3 && at[1] >= '2';
    uint8_t byte = is_high ? (at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0') : 'a';
    at += is_high ? 3 : *at == '\\';
    bytes_append(&high, &byte, 1);
  }
  char *printable = text_printable("%s", bytes_text(&high));
  bool is_valid = strcmp(printable, bytes_text(&high)) == 0;
  free(printable);
  bytes_free(&high);
  return is_valid;
}

static const char *oddity_of(struct code_span argument, const char *parameter) {
  if (span_is(argument, "NULL nullptr")) return "null";
  if (span_is(argument, "\"\"")) return "empty";
  if (span_is(argument, "HUGE_VAL -HUGE_VAL")) return "infinite";
  if (span_is(argument, "\"test-directory\"")) return "a_directory";
  if (span_is(argument, "\"test-missing/file\"")) return "missing";
  if (*argument.start == '"' && !name_has(parameter, "bytes data buf buffer") &&
      (memmem(argument.start, argument.length, "\\2", 2) ||
       memmem(argument.start, argument.length, "\\3", 2)))
    return is_utf8(argument) ? "not_ascii" : "not_utf8";
  if (*argument.start == '-' && isdigit((uint8_t)argument.start[1])) return "negative";
  if (span_is(argument, "0") && name_says_length(parameter)) return "zero";
  return NULL;
}

static bool spans_equal(struct code_span a, struct code_span b) {
  return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* The variable whose method the test is about, or an empty span. */
static struct code_span receiver_of(const struct draft *draft) {
  struct code_token first = token_at(text_or(draft->lines.items[draft->subject_line].code, ""));
  return (struct code_span){first.start, draft->class_name ? first.length : 0};
}

/* Null unless a function that is named for one kind of thing is given another: an `array` that
 * json_false made. The caller frees it. */
static char *wrong_kind_of(const struct draft *draft, struct code_span argument,
                           const char *parameter) {
  const struct draft_line *declaration = draft_declaration_of(draft, argument);
  struct code_token maker = call_in(declaration ? declaration->code : NULL, NULL);
  char *function = xmemdup(maker.start, maker.length), *kind = kind_made_by(function),
       *wrong = NULL;
  if (kinds_differ(kind, parameter)) wrong = xformat("argument_is_not_%s", parameter);
  const char *asker = strcmp(parameter, "other") == 0 ? draft->subject : parameter;
  for (size_t i = 0; kind && !wrong && i < COUNT_OF(container_words); i++)
    if (name_has(asker, container_words[i]) && strcmp(kind, container_words[i]) != 0)
      wrong =
          xformat("%s_is_not_%s", asker == parameter ? "argument" : parameter, container_words[i]);
  free(kind), free(function);
  return wrong;
}

/* Whether an earlier call is given both, as one that puts one into the other is. */
static bool are_joined(const struct draft *draft, struct code_span a, struct code_span b) {
  const struct draft_line *first = draft_declaration_of(draft, a),
                          *second = draft_declaration_of(draft, b);
  for (size_t i = 0; first && second && first != second && i < draft->subject_line; i++) {
    const struct draft_line *line = &draft->lines.items[i];
    if (!line->name && code_mentions(line->code, first->name) &&
        code_mentions(line->code, second->name))
      return true;
  }
  return false;
}

static bool is_given_empty_container(const struct draft *draft) {
  char *kind = traits_kind(draft, false);
  bool is = kind && text_after(kind, "empty_");
  free(kind);
  return is;
}

strings_t traits_unusual(const struct draft *draft, bool fails) {
  strings_t traits = {0};
  code_spans_t arguments = subject_arguments(draft);
  for (size_t i = 0; i < arguments.count; i++) {
    struct code_span argument = bare(arguments.items[i]);
    char *parameter = snake_of(draft->parameters.items[i]);
    const char *name = strlen(parameter) > 1 ? parameter : "argument";
    const char *oddity = oddity_of(argument, parameter);
    if (i && oddity && strcmp(oddity, "zero") == 0 &&
        text_after(parameter, draft->parameters.items[i - 1]))
      name = draft->parameters.items[i - 1], oddity = "empty";
    bool is_repeated = false;
    for (size_t earlier = 0; earlier < i; earlier++)
      is_repeated |= spans_equal(bare(arguments.items[earlier]), argument);
    char *wrong_kind = wrong_kind_of(draft, argument, parameter);
    if (oddity && !name_has(name, "error err data end"))
      strings_addf(&traits, "%s_is_%s", name, oddity);
    else if (draft_declaration_of(draft, argument) && is_repeated)
      strings_add(&traits, "given_one_object_twice");
    else if (spans_equal(receiver_of(draft), argument))
      strings_add(&traits, "given_itself");
    else if (fails && wrong_kind)
      strings_add(&traits, wrong_kind);
    else if (fails && i == 1 && are_joined(draft, bare(arguments.items[0]), argument))
      strings_add(&traits, "one_holds_the_other");
    else if (fails && name_says_index(parameter) && isdigit((uint8_t)*argument.start) &&
             is_given_empty_container(draft))
      strings_add(&traits, "index_is_out_of_range");
    free(wrong_kind);
    free(parameter);
  }
  VEC_FREE(&arguments);
  return traits;
}

/* Whether a line between its declaration and the subject's has the variable. */
static bool is_touched(const struct draft *draft, const struct draft_line *declaration) {
  for (const struct draft_line *line = declaration + 1;
       line < &draft->lines.items[draft->subject_line]; line++)
    if (line->kind != LINE_OBSERVATION && code_mentions(line->code, declaration->name)) return true;
  return false;
}

static char *kind_of_variable(const struct draft *draft, const struct draft_line *declaration) {
  struct code_token maker = call_in(declaration->code, NULL);
  char *function = xmemdup(maker.start, maker.length), *kind = kind_made_by(function);
  if (kind && word_in(kind, "array object list map set") && !is_touched(draft, declaration) &&
      token_is(token_after(token_after(maker)), ")")) {
    char *empty = xformat("empty_%s", kind);
    free(kind);
    kind = empty;
  }
  free(function);
  if (kind && word_in(kind, "null true false")) {
    char *constant = xformat("%s_value", kind);
    free(kind);
    kind = constant;
  }
  return kind;
}

/* `unsigned int value{}` is "unsigned_int". */
static char *kind_of_output(const struct draft_line *declaration) {
  const char *name = strstr(declaration->declarator, declaration->name);
  char *type = xmemdup(declaration->declarator, name ? name - declaration->declarator : 0);
  char *kind = NULL;
  if (name_has(type, "char") && strchr(type, '*')) {
    kind = xstrdup("string");
  } else if (name_has_only(type, "unsigned int uint long short float double bool size t")) {
    kind = xmemdup(type, strlen(type) - (*type != 0));
    for (char *at = kind; (at = strchr(at, ' '));)
      *at = '_';
  }
  free(type);
  return kind;
}

static char *kind_of_number(struct code_span argument) {
  if (span_is(argument, "true false")) return xstrdup("bool");
  if (!isdigit((uint8_t)*argument.start) || !memchr(argument.start, '.', argument.length))
    return NULL;
  return xstrdup(argument.start[argument.length - 1] == 'f' ? "float" : "double");
}

char *traits_kind(const struct draft *draft, bool of_any) {
  code_spans_t arguments = subject_arguments(draft);
  char *kind = NULL;
  for (size_t i = 0; i < arguments.count && !(kind && *kind); i++) {
    struct code_span argument = bare(arguments.items[i]);
    const struct draft_line *declaration = draft_declaration_of(draft, argument);
    free(kind);
    bool is_object = declaration && *arguments.items[i].start != '&';
    if (is_object)
      kind = kind_of_variable(draft, declaration);
    else
      kind = !of_any ? NULL : declaration ? kind_of_output(declaration) : kind_of_number(argument);
    if (is_object && !of_any) break;
  }
  VEC_FREE(&arguments);
  if (kind && *kind) return kind;
  free(kind);
  return NULL;
}

bool traits_fall_back_on(const struct draft *draft, double value) {
  code_spans_t arguments = subject_arguments(draft);
  bool does = false;
  for (size_t i = 0; i < arguments.count; i++) {
    struct code_span argument = bare(arguments.items[i]);
    char *end = NULL;
    double given = span_is(argument, "true") ? 1 : strtod(argument.start, &end);
    does |= name_has(draft->parameters.items[i], "default fallback") && given == value &&
            (end != argument.start || span_is(argument, "false"));
  }
  VEC_FREE(&arguments);
  return does;
}

bool traits_use_foreign_descriptor(const struct draft *draft) {
  code_spans_t arguments = subject_arguments(draft);
  bool does = false;
  for (size_t i = 0; i < arguments.count; i++) {
    struct code_span argument = bare(arguments.items[i]);
    const struct draft_line *declaration = draft_declaration_of(draft, argument);
    if (declaration && declaration->code)
      argument = (struct code_span){declaration->code, strlen(declaration->code)};
    does |= isdigit((uint8_t)*argument.start) && !span_is(argument, "1 2") &&
            name_says_descriptor(draft->parameters.items[i], draft->subject);
  }
  VEC_FREE(&arguments);
  return does;
}

bool traits_print_unseen(const struct draft *draft) {
  const struct draft_line *line = &draft->lines.items[draft->subject_line];
  const char *subject = name_without_scopes(text_or(draft->subject, ""));
  struct code_token name = call_in(line->code, subject);
  return line->kind == LINE_CODE && name_has(subject, "print dump") && name.kind &&
         token_is(token_after(token_after(name)), ")");
}

char *traits_constant(const struct draft *draft) {
  code_spans_t arguments = subject_arguments(draft);
  char *found = NULL;
  VEC_EACH (argument, &arguments)
    for (struct code_token token = token_at(argument->start);
         !found && token.kind && token.start < argument->start + argument->length;
         token = token_after(token))
      if (token.kind == TOKEN_WORD && memchr(token.start, '_', token.length) &&
          strspn(token.start, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == token.length)
        found = xmemdup(token.start, token.length);
  VEC_FREE(&arguments);
  return found;
}
