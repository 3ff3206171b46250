/* Splits the code of a draft into words, literals and single marks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_CHARACTER, TOKEN_MARK };

struct code_token {
  enum token_kind kind;
  const char *start;
  size_t length;
};

/* The first one, after any spaces and comments. Strings that follow each other are one. */
struct code_token token_at(const char *code);

static inline struct code_token token_after(struct code_token token) {
  return token_at(token.start + token.length);
}

bool token_is(struct code_token token, const char *text);
