/* inih parses the file. Its own multi-line mode would take an indented key for part of the value
 * before it, so that is off, and an indented line that has no key is added to the last one here. */
#include "support/config.h"

#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0" /* looks like a space, and comes with text pasted from a page */

struct reader {
  config_visitor *visit;
  void *context;
  const char *path, *text;
  FILE *stream;     /* reads `text` */
  const char *line; /* where the current line starts in `text` */
  int line_number;
  char *key; /* the last one */
};

char *config_plain_key(const char *key) {
  char *plain = xstrdup(key);
  for (char *c = plain; *c; c++)
    *c = (char)(*c == '_' || *c == ' ' ? '-' : tolower((unsigned char)*c));
  return plain;
}

/* Debian's inih does not tell its handler the line, so that is found from the stream's position. */
static void find_line(struct reader *reader) {
  const char *end = reader->text + ftell(reader->stream) - 1;
  for (const char *newline; (newline = memchr(reader->line, '\n', end - reader->line));) {
    reader->line = newline + 1;
    reader->line_number++;
  }
}

/* If the line continues a list, returns its items; otherwise null. inih splits a C++ name such as
 * a::b into a key and a value, so those are taken from the line again. */
static char *continuation(const struct reader *reader, const char *name, const char *value) {
  const char *start = reader->line + strspn(reader->line, " \t");
  if (!reader->key || start == reader->line) return NULL;
  if (!value) return xstrdup(name);
  size_t colon = strcspn(start, "=:");
  return text_after(start + colon, "::") ? xmemdup(start, colon + 1 + strlen(value)) : NULL;
}

static bool is_ascii(const char *text) {
  while (*text && isascii(*text))
    text++;
  return !*text;
}

/* inih's handler. `value` is null for a line with no = or :. Returns 0 to refuse the line. */
static int read_line(void *context, const char *section, const char *name, const char *value) {
  (void)section;
  struct reader *reader = context;
  find_line(reader);
  char *items = continuation(reader, name, value);
  if (items) {
    value = items;
  } else {
    free(reader->key);
    reader->key = config_plain_key(name);
  }
  bool valid = value && is_ascii(reader->key) && !strstr(value, NO_BREAK_SPACE);
  char *where = xformat("%s:%d", reader->path, reader->line_number);
  if (valid) reader->visit(where, reader->key, value, reader->context);
  free(where);
  free(items);
  return valid;
}

/* Returns the number of the first line that is wrong, or 0. */
static int parse(const char *path, struct bytes *content, config_visitor *visit, void *context) {
  /* inih would skip, in silence, the rest of a line after a zero byte or a comment's lone CR. */
  text_blank_zeros(content);
  char *text = (char *)content->data;
  for (char *cr = text; (cr = strchr(cr, '\r')); cr++)
    if (cr[1] != '\n') *cr = '\n';

  ini_allow_multiline = ini_use_stack = false;
  ini_allow_no_value = ini_stop_on_first_error = true;
  ini_inline_comment_prefixes = ";#";
  ini_initial_alloc = ini_max_line = (int)content->size + 3; /* no line is too long */
  FILE *stream = fmemopen(text, content->size, "r");
  if (!stream) die("cannot read %s: %s", path, strerror(errno));
  struct reader reader = {visit, context, path, text, stream, .line = text, .line_number = 1};
  int bad_line = ini_parse_file(stream, read_line, &reader);
  fclose(stream);
  free(reader.key);
  return bad_line;
}

char *config_read(const char *root, config_visitor *visit, void *context) {
  char *path = path_absolute(root, "symtest.ini"), *error = NULL;
  struct bytes content = {0};
  int bad_line = 0;
  if (!file_read(path, &content) && errno != ENOENT)
    error = xformat("cannot read %s: %s", path, strerror(errno));
  else if (content.size && (bad_line = parse(path, &content, visit, context)))
    error = xformat("%s:%d: expected KEY = VALUE, or a comment after #. If the line looks right, "
                    "type its no-break spaces again as plain ones, or save the file as UTF-8",
                    path, bad_line);
  bytes_free(&content);
  free(path);
  return error;
}
