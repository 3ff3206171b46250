/* Splits the code of a draft into words, literals and single marks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_CHARACTER, TOKEN_MARK };

struct token {
  enum token_kind kind;
  const char *start;
  size_t length;
};

/* The first one, after any spaces and comments. Strings that follow each other are one. */
struct token token_at(const char *code);

static inline struct token token_after(struct token token) {
  return token_at(token.start + token.length);
}

bool token_is(struct token token, const char *text);
