/* A C or C++ source file as it is written, split into lexemes, with its brackets paired. Nothing is
 * expanded, and comments are left out. */
#pragma once

#include "support/bytes.h"

enum lexeme_kind {
  LEXEME_DIRECTIVE, /* a whole preprocessor line. One also stands at each end of the file */
  LEXEME_WORD,
  LEXEME_NUMBER,
  LEXEME_CHARACTER,
  LEXEME_STRING,
  LEXEME_MARK,
};

struct lexeme {
  enum lexeme_kind kind;
  const char *start;
  size_t length;
  uint32_t line, column;
  /* The other of a pair of brackets, those of a template too. For anything else, itself. */
  const struct lexeme *partner;
};

struct lexemes {
  struct bytes text;
  VEC(struct lexeme) all;
};

/* From `first` to `last`, both included. It is empty if `last` comes before `first`. */
struct snippet {
  const struct lexeme *first, *last;
};

/* A file that cannot be read is an empty one. */
struct lexemes lexemes_read(const char *path);
void lexemes_free(struct lexemes *lexemes);

/* The same, read only once and kept until the program ends. It is for one thread. */
const struct lexemes *lexemes_of(const char *path);

/* The one that starts there, or null. */
const struct lexeme *lexemes_at(const struct lexemes *lexemes, uint32_t line, uint32_t column);

/* Whether it is one of these, which have spaces between them: lexeme_is(next, "&& ||"). */
bool lexeme_is(const struct lexeme *lexeme, const char *choices);

/* Whether it is one of these operators, and comes after a value. */
bool lexeme_is_binary(const struct lexeme *lexeme, const char *choices);

static inline bool lexeme_opens(const struct lexeme *lexeme) { return lexeme->partner > lexeme; }
static inline bool lexeme_closes(const struct lexeme *lexeme) { return lexeme->partner < lexeme; }

/* The next one that is not within this one's brackets. */
static inline const struct lexeme *lexeme_after(const struct lexeme *lexeme) {
  return (lexeme_opens(lexeme) ? lexeme->partner : lexeme) + 1;
}

static inline struct snippet snippet_within(const struct lexeme *opening) {
  return (struct snippet){opening + 1, opening->partner - 1};
}

static inline bool snippet_has(struct snippet snippet, const struct lexeme *lexeme) {
  return lexeme && lexeme >= snippet.first && lexeme <= snippet.last;
}

/* The last of these binary operators that is in none of the snippet's brackets, or null. */
const struct lexeme *snippet_operator(struct snippet snippet, const char *choices);

/* Without the parentheses around all of it. */
struct snippet snippet_bare(struct snippet snippet);

/* Appends it on one line. False if it is empty or holds a directive. */
bool snippet_print(struct snippet snippet, struct bytes *text);
