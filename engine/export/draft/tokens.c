#include "engine/export/draft/tokens.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

static const char spaces[] = " \t\r\n";

static const char *end_of_quoted(const char *at) {
  char quote = *at++;
  for (; *at && *at != quote; at++)
    at += *at == '\\' && at[1];
  return at + (*at == quote);
}

static bool is_in_word(char c) { return isalnum((uint8_t)c) || c == '_'; }

struct token token_at(const char *code) {
  const char *start = code + strspn(code, spaces);
  while (start[0] == '/' && start[1] == '*' && strstr(start + 2, "*/")) {
    start = strstr(start + 2, "*/") + 2;
    start += strspn(start, spaces);
  }
  const char *end = start + (*start != 0);
  enum token_kind kind = *start ? TOKEN_MARK : TOKEN_END;
  if (*start == '"') {
    kind = TOKEN_STRING;
    for (end = end_of_quoted(start); end[strspn(end, spaces)] == '"';)
      end = end_of_quoted(end + strspn(end, spaces));
  } else if (*start == '\'') {
    kind = TOKEN_CHARACTER;
    end = end_of_quoted(start);
  } else if (isdigit((uint8_t)*start)) {
    kind = TOKEN_NUMBER;
    const char *exponents = start[1] == 'x' ? "pP" : "eE";
    while (is_in_word(*end) || *end == '.' ||
           ((*end == '+' || *end == '-') && strchr(exponents, end[-1])))
      end++;
  } else if (is_in_word(*start)) {
    kind = TOKEN_WORD;
    while (is_in_word(*end))
      end++;
  }
  return (struct token){kind, start, end - start};
}

bool token_is(struct token token, const char *text) {
  return strlen(text) == token.length && memcmp(token.start, text, token.length) == 0;
}
