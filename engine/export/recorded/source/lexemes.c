#include "engine/export/recorded/source/lexemes.h"

#include "support/c_string.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

const char *lexeme_text(const lexemes_t *lexemes, uint32_t index) {
  return index < lexemes->count ? lexemes->items[index].text : "";
}

bool source_lexeme_is(const lexemes_t *lexemes, uint32_t index, const char *text) {
  return strcmp(lexeme_text(lexemes, index), text) == 0;
}

bool lexeme_is_among(const lexemes_t *lexemes, uint32_t index, const char *texts) {
  const char *text = lexeme_text(lexemes, index);
  for (size_t length = 0; *texts; texts += length + (texts[length] == ' ')) {
    length = strcspn(texts, " ");
    if (strncmp(text, texts, length) == 0 && !text[length]) return true;
  }
  return false;
}

bool lexeme_is_word(const lexemes_t *lexemes, uint32_t index) {
  const char *text = lexeme_text(lexemes, index);
  return (isalpha((uint8_t)*text) || *text == '_') && !strpbrk(text, "\"'");
}

static uint32_t first_not_before(const lexemes_t *lexemes, struct source_lexeme key) {
  uint32_t low = 0, high = lexemes->count - 1;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    const struct source_lexeme *at = &lexemes->items[middle];
    if (at->offset < key.offset || at->line < key.line ||
        (at->line == key.line && at->column < key.column))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

uint32_t lexeme_at_offset(const lexemes_t *lexemes, uint32_t offset) {
  return first_not_before(lexemes, (struct source_lexeme){.offset = offset});
}

uint32_t lexeme_at_place(const lexemes_t *lexemes, uint32_t line, uint32_t column) {
  return first_not_before(lexemes, (struct source_lexeme){.line = line, .column = column});
}

uint32_t lexeme_skip(const lexemes_t *lexemes, uint32_t index) {
  int depth = 0;
  do {
    depth += lexeme_is_among(lexemes, index, "( [ {") - lexeme_is_among(lexemes, index, ") ] }");
    index++;
  } while (depth > 0 && index < lexemes->count);
  return index;
}

uint32_t lexeme_find(const lexemes_t *lexemes, struct token_span span, const char *texts) {
  for (uint32_t at = span.from; at < span.to && at < lexemes->count; at = lexeme_skip(lexemes, at))
    if (lexeme_is_among(lexemes, at, texts) || lexeme_is_among(lexemes, at, ") ] }")) return at;
  return span.to;
}

spans_t lexemes_split(const lexemes_t *lexemes, uint32_t opening) {
  spans_t parts = {0};
  struct token_span rest = {opening + 1, lexeme_skip(lexemes, opening) - 1};
  while (rest.from < rest.to) {
    uint32_t comma = lexeme_find(lexemes, rest, ",");
    VEC_PUSH(&parts, (struct token_span){rest.from, comma});
    rest.from = comma + 1;
  }
  return parts;
}

uint32_t lexemes_read_string(const lexemes_t *lexemes, uint32_t index, struct bytes *bytes) {
  for (;; index++) {
    const char *text = lexeme_text(lexemes, index);
    text = text_or(text_after(text, "u8"), text);
    const char *raw = text_after(text, "R\"");
    size_t delimiter = raw ? strcspn(raw, "(") : 0;
    if (*text == '"')
      c_string_decode(bytes, text + 1);
    else if (raw && strlen(raw) >= 2 * delimiter + strlen("()\""))
      bytes_append(bytes, raw + delimiter + 1, strlen(raw) - 2 * delimiter - strlen("()\""));
    else
      return index;
  }
}

void lexemes_append(struct bytes *text, const lexemes_t *lexemes, struct token_span span) {
  bytes_append(text, "", 0);
  for (uint32_t at = span.from; at < span.to && at < lexemes->count; at++)
    bytes_printf(text, "%s%s", at > span.from && lexemes->items[at].is_spaced ? " " : "",
                 lexemes->items[at].text);
}

void source_lexemes_free(lexemes_t *lexemes) {
  VEC_EACH (lexeme, lexemes)
    free(lexeme->text);
  VEC_FREE(lexemes);
}
