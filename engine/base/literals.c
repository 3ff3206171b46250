#include "engine/base/literals.h"

#include "support/c_string.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"
#include "support/tuning.h"

#include <ctype.h>

static const char *take_number(struct changed_literals *literals, const char *at) {
  char *integer_end = NULL, *real_end = NULL;
  uint64_t integer = strtoull(at, &integer_end, 0);
  double real = strtod(at, &real_end);
  if (real_end > integer_end)
    VEC_PUSH(&literals->reals, real);
  else
    VEC_PUSH(&literals->integers, integer);
  return real_end > integer_end ? real_end : integer_end;
}

static const char *take_quoted(struct changed_literals *literals, const char *at) {
  const char *end = at + 1;
  while (*end && *end != *at)
    end += 1 + (*end == '\\' && end[1]);
  if (!*end) return at + 1; /* an apostrophe in a comment */
  char *body = xmemdup(at + 1, end - at - 1);
  struct bytes text = {0};
  c_string_decode(&text, body);
  free(body);
  if (text.size == 1) VEC_PUSH(&literals->integers, text.data[0]);
  if (text.size)
    VEC_PUSH(&literals->texts, text);
  else
    bytes_free(&text);
  return end + 1;
}

static void scan_line(struct changed_literals *literals, const char *at) {
  while (*at && !text_after(at, "//") && !text_after(at, "/*")) {
    if (isdigit((uint8_t)*at))
      at = take_number(literals, at);
    else if (*at == '"' || *at == '\'')
      at = take_quoted(literals, at);
    else if (isalpha((uint8_t)*at) || *at == '_')
      while (isalnum((uint8_t)*at) || *at == '_')
        at++;
    else
      at++;
  }
}

static void scan_own_lines(struct changed_literals *literals, const char *own, const char *other) {
  struct table others = {0};
  char *copies[] = {xstrdup(other), xstrdup(own)};
  for (char *rest = copies[0], *line; (line = text_take_line(&rest));)
    ++*table_at(&others, hash_text(line, 0));
  for (char *rest = copies[1], *line; (line = text_take_line(&rest));) {
    uint64_t *count = table_at(&others, hash_text(line, 0));
    if (*count)
      --*count;
    else if (literals->integers.count + literals->texts.count < COMPARE_MAX_LITERALS)
      scan_line(literals, line);
  }
  free(copies[0]);
  free(copies[1]);
  table_free(&others);
}

void changed_literals_add(struct changed_literals *literals, const char *before,
                          const char *after) {
  scan_own_lines(literals, before, after);
  scan_own_lines(literals, after, before);
}

void changed_literals_free(struct changed_literals *literals) {
  VEC_EACH (text, &literals->texts)
    bytes_free(text);
  VEC_FREE(&literals->texts);
  VEC_FREE(&literals->integers);
  VEC_FREE(&literals->reals);
}
