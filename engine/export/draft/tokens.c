#include "engine/export/draft/tokens.h"

#include "engine/export/scan.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

static const char spaces[] = " \t\r\n";

struct code_token token_at(const char *code) {
  const char *start = code + strspn(code, spaces);
  while (scan_comment(start) > start) {
    start = scan_comment(start);
    start += strspn(start, spaces);
  }
  const char *end = start + (*start != 0);
  enum token_kind kind = *start ? TOKEN_MARK : TOKEN_END;
  if (*start == '"') {
    kind = TOKEN_STRING;
    for (end = scan_quoted(start); end[strspn(end, spaces)] == '"';)
      end = scan_quoted(end + strspn(end, spaces));
  } else if (*start == '\'') {
    kind = TOKEN_CHARACTER;
    end = scan_quoted(start);
  } else if (isdigit((uint8_t)*start)) {
    kind = TOKEN_NUMBER;
    end = scan_number(start);
  } else if (scan_word(start) > start) {
    kind = TOKEN_WORD;
    end = scan_word(start);
  }
  return (struct code_token){kind, start, end - start};
}

bool token_is(struct code_token token, const char *text) {
  return strlen(text) == token.length && memcmp(token.start, text, token.length) == 0;
}
