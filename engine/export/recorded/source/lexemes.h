/* The tokens of a source file as it is written, less comments, directives and what those skip. */
#pragma once

#include "support/bytes.h"

struct source_lexeme {
  char *text;
  uint32_t offset, line, column;
  bool is_spaced; /* something parts it from the one before */
};

/* An empty one follows the last. */
typedef VEC(struct source_lexeme) lexemes_t;

/* The tokens from one index up to another. */
struct token_span {
  uint32_t from, to;
};

static inline bool span_has(struct token_span span, uint32_t token) {
  return token >= span.from && token < span.to;
}

static inline bool span_covers(struct token_span outer, struct token_span inner) {
  return inner.from >= outer.from && inner.to <= outer.to;
}

static inline bool span_equal(struct token_span a, struct token_span b) {
  return a.from == b.from && a.to == b.to;
}

/* An index out of range gives "". */
const char *lexeme_text(const lexemes_t *lexemes, uint32_t index);
bool source_lexeme_is(const lexemes_t *lexemes, uint32_t index, const char *text);
/* `texts` has spaces between them. */
bool lexeme_is_among(const lexemes_t *lexemes, uint32_t index, const char *texts);
bool lexeme_is_word(const lexemes_t *lexemes, uint32_t index);

/* The first that starts at or after an offset, or a place. */
uint32_t lexeme_at_offset(const lexemes_t *lexemes, uint32_t offset);
uint32_t lexeme_at_place(const lexemes_t *lexemes, uint32_t line, uint32_t column);

/* The index after this token, or after the bracket that closes it. */
uint32_t lexeme_skip(const lexemes_t *lexemes, uint32_t index);

/* The first in the span, outside any brackets that open there, that is among the texts or closes an
 * outer bracket; otherwise the span's end. */
uint32_t lexeme_find(const lexemes_t *lexemes, struct token_span span, const char *texts);

typedef VEC(struct token_span) spans_t;

/* The parts between the commas of the brackets that open here. The caller frees the list. */
spans_t lexemes_split(const lexemes_t *lexemes, uint32_t opening);

/* Appends the bytes of the narrow string literals that follow each other from here, and returns the
 * index after them. */
uint32_t lexemes_read_string(const lexemes_t *lexemes, uint32_t index, struct bytes *bytes);

void lexemes_append(struct bytes *text, const lexemes_t *lexemes, struct token_span span);
void source_lexemes_free(lexemes_t *lexemes);
