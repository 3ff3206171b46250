#include "engine/export/draft/long_texts.h"

#include "engine/export/draft/helpers.h"
#include "engine/export/draft/tokens.h"
#include "engine/export/scan.h"
#include "support/c_string.h"
#include "support/repetition.h"

#include <string.h>

/* Null if the literal has no long repetition. */
static char *call_for(struct code_token literal) {
  struct bytes text = {0};
  for (const char *at = literal.start; at && at < literal.start + literal.length;
       at = strchr(scan_quoted(at), '"'))
    c_string_decode(&text, at + 1);
  struct repetition repetition = repetition_find(&text);
  char *call = NULL;
  if (repetition.count && bytes_are_text(&text)) {
    size_t end = repetition_end(repetition);
    char *before = c_string_of(text.data, repetition.start),
         *piece = c_string_of(text.data + repetition.start, repetition.piece_size),
         *after = c_string_of(text.data + end, text.size - end);
    call = xformat("repeated_text(%s, %s, %zu, %s)", before, piece, repetition.count, after);
    free(before), free(piece), free(after);
  }
  bytes_free(&text);
  return call;
}

/* A call cannot stand for a wide literal, nor in braces, nor where the literal's size counts. */
static bool allows_call(const struct draft *draft, const struct draft_line *line,
                        struct code_token literal) {
  if (literal.start > line->code && !strchr(" (),", literal.start[-1])) return false;
  if (*line->code == '{' || code_mentions(line->code, "sizeof")) return false;
  if (line->kind == LINE_CODE) return !strstr(line->code, "] = ");
  if (!line->declarator || !strchr(line->declarator, '[')) return true;
  VEC_EACH (other, &draft->lines)
    if (other->code && code_mentions(other->code, "sizeof") &&
        code_mentions(other->code, line->name))
      return false;
  return literal.start == line->code;
}

static void declare_as_pointer(struct draft_line *line) {
  char *bracket = line->declarator ? strchr(line->declarator, '[') : NULL;
  if (!bracket) return;
  int type_size = (int)(bracket - line->declarator - strlen(line->name));
  char *pointer = xformat("%.*s*%s", type_size, line->declarator, line->name);
  free(line->declarator);
  line->declarator = pointer;
}

void draft_shorten_long_text(struct draft *draft) {
  char *first = NULL;
  VEC_EACH (line, &draft->lines) {
    if (!line->code) continue;
    struct bytes code = {0};
    const char *rest = line->code;
    for (struct code_token token = token_at(rest); token.kind; token = token_after(token)) {
      char *call = token.kind == TOKEN_STRING ? call_for(token) : NULL;
      if (call && allows_call(draft, line, token) && (!first || strcmp(first, call) == 0)) {
        bytes_printf(&code, "%.*s%s", (int)(token.start - rest), rest, call);
        rest = token.start + token.length;
        if (!first) first = xstrdup(call);
      }
      free(call);
    }
    if (!code.size) continue;
    bytes_printf(&code, "%s", rest);
    free(line->code);
    line->code = (char *)code.data;
    declare_as_pointer(line);
  }
  if (!first) return;
  char *definition = helper_definition("repeated_text");
  draft_add_definition(draft, definition);
  draft_add_header(draft, "<string.h>");
  free(definition), free(first);
}
