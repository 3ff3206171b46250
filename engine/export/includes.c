#include "engine/export/includes.h"

#include "support/bytes.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

static const char *end_of_quoted(const char *at) {
  char quote = *at++;
  for (; *at && *at != quote && *at != '\n'; at++)
    at += *at == '\\' && at[1];
  return at + (*at == quote);
}

/* Appends a line and those that continue it, less comments. Returns the start of the next. */
static const char *take_line(const char *at, struct bytes *line) {
  while (*at && *at != '\n') {
    const char *end = *at == '"' || *at == '\''  ? end_of_quoted(at)
                      : text_after(at, "\\\r\n") ? at + 3
                                                 : at + 1 + (*at == '\\' && at[1]);
    if (text_after(at, "//")) {
      end = at + strcspn(at, "\n");
    } else if (text_after(at, "/*")) {
      end = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : at + strlen(at);
      bytes_append(line, " ", 1);
    } else {
      bytes_append(line, at, end - at);
    }
    at = end;
  }
  while (line->size && isspace(line->data[line->size - 1]))
    bytes_resize(line, line->size - 1);
  return at + (*at == '\n');
}

char *includes_of(const char *source) {
  struct bytes directives = bytes_copy("", 0);
  size_t needed = 0;
  int depth = 0;
  bool includes = false;
  while (*source) {
    struct bytes line = {0};
    source = take_line(source, &line);
    const char *text = bytes_text(&line) + strspn(bytes_text(&line), " \t");
    if (*text == '#') {
      const char *word = text + 1 + strspn(text + 1, " \t");
      bytes_printf(&directives, "%s\n", text);
      depth += !!text_after(word, "if") - !!text_after(word, "endif");
      includes |= text_after(word, "include") != NULL;
      if (includes && !depth) needed = directives.size, includes = false;
    }
    bytes_free(&line);
  }
  bytes_resize(&directives, needed);
  return (char *)directives.data;
}
