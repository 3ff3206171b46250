#include "engine/export/convention.h"

#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/tuning.h"

#include <ctype.h>
#include <string.h>

static char *text_of(struct code_token token) { return xmemdup(token.start, token.length); }

static bool is_constant(struct code_span argument) {
  struct code_token token = token_at(argument.start);
  return token.length == argument.length &&
         (token.kind != TOKEN_WORD || token_is(token, "true") || token_is(token, "false"));
}

/* That of the statement which starts with this name and a bracket. */
static enum assertion_style style_of(struct code_token previous, struct code_token token) {
  code_spans_t arguments = call_arguments(token);
  char *name = text_of(token);
  bool has_label = arguments.count && *arguments.items->start == '"';
  bool checks = name_has(name, "test check expect assert verify require");
  enum assertion_style style = STYLE_NONE;
  if (arguments.count == 1 && has_label && (token_is(previous, ")") || token_is(previous, "{")) &&
      name_has(name, "fail failed die fatal"))
    style = STYLE_FAILURE;
  else if (arguments.count == 1 && !has_label && checks &&
           memchr(arguments.items->start, '=', arguments.items->length))
    style = STYLE_CONDITION;
  else if (arguments.count == 3 && has_label && checks && is_constant(arguments.items[1]))
    style = STYLE_LABELLED;
  free(name);
  VEC_FREE(&arguments);
  return style;
}

static struct convention commonest_in(const char *source) {
  struct convention best = {0};
  struct table counts = {0};
  uint64_t most = EXPORT_CONVENTION_USES - 1;
  struct code_token previous = token_at("");
  for (struct code_token token = token_at(source); token.kind;
       previous = token, token = token_after(token)) {
    if (token.kind != TOKEN_WORD || previous.kind != TOKEN_MARK ||
        !strchr(";{})", *previous.start) || !token_is(token_after(token), "("))
      continue;
    enum assertion_style style = style_of(previous, token);
    uint64_t count = style ? ++*table_at(&counts, hash_bytes(token.start, token.length, style)) : 0;
    if (count <= most) continue;
    free(best.assertion);
    best = (struct convention){style, .assertion = text_of(token)};
    most = count;
  }
  table_free(&counts);
  return best;
}

/* The name in the first macro, declaration or definition of a function that has it. */
static struct code_token definition_in(const char *code, const char *name) {
  struct code_token previous = token_at(""), token = token_at(code);
  while (token.kind && !(token_is(token, name) && previous.kind == TOKEN_WORD &&
                         !token_is(previous, "else") && token_is(token_after(token), "(")))
    previous = token, token = token_after(token);
  return token;
}

static bool file_defines(const char *path, const char *name) {
  struct bytes text = {0};
  bool defines = file_read(path, &text) && definition_in(bytes_text(&text), name).kind;
  bytes_free(&text);
  return defines;
}

/* The value of the last `return` after the start of main, which is taken to come last. */
static char *status_in(const char *source) {
  struct code_token last = token_at("");
  for (struct code_token token = definition_in(source, "main"); token.kind;
       token = token_after(token))
    if (token_is(token, "return")) last = token_after(token);
  char *status = xmemdup(last.start, strcspn(last.start, ";"));
  for (const char *at = status; *at; at++)
    if (islower((uint8_t)*at)) return status;
  free(status);
  return NULL;
}

struct convention convention_of(const char *source, const strings_t *headers) {
  struct bytes text = {0};
  file_read(source, &text);
  const char *code = bytes_text(&text);
  struct convention convention = commonest_in(code);
  VEC_EACH (header, headers)
    if (convention.style && !convention.header && file_defines(*header, convention.assertion))
      convention.header = xstrdup(*header);
  /* A whole source is not worth including for a macro that is like our own. */
  if (!convention.header &&
      (convention.style < STYLE_FAILURE || !definition_in(code, convention.assertion).kind))
    convention_free(&convention);
  if (convention.style && convention.style != STYLE_FAILURE) convention.status = status_in(code);
  bytes_free(&text);
  return convention;
}

void convention_free(struct convention *convention) {
  free(convention->assertion), free(convention->header), free(convention->status);
  *convention = (struct convention){0};
}

char *convention_entry_point(const char *header) {
  struct bytes text = {0};
  file_read(header, &text);
  struct code_token main = definition_in(bytes_text(&text), "main");
  char *entry_point = NULL;
  for (struct code_token token = token_at(bytes_text(&text)); main.kind && token.start < main.start;
       token = token_after(token)) {
    struct code_token type = token_after(token), name = token_after(type);
    if (!token_is(token, "static") || !token_is(type, "void") || name.kind != TOKEN_WORD ||
        name.start[strcspn(name.start, ";{")] != ';' || !token_is(token_after(name), "("))
      continue;
    char *declared = text_of(name);
    bool is_called = call_in(main.start, declared).kind;
    free(is_called ? entry_point : declared);
    if (is_called) entry_point = declared;
  }
  bytes_free(&text);
  return entry_point;
}
