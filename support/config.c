#include "support/config.h"

#include "support/files.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0" /* as text pasted from a page has */

struct reader {
  config_visitor *visit;
  void *context;
  char *path, *key, *error;
  const char *unread;
  int line;
};

char *config_plain_key(const char *key) {
  char *plain = xstrdup(key);
  for (char *c = plain; *c; c++)
    *c = (char)(*c == '_' || *c == ' ' ? '-' : tolower((unsigned char)*c));
  return plain;
}

/* An indented line goes on with the key before it, unless it is a key, section or comment itself.
 */
static bool continues(const struct reader *reader, const char *start, size_t size) {
  size_t name = strcspn(start, "=:");
  bool is_key = name < size && strncmp(start + name, "::", 2) != 0;
  return reader->key && start > reader->unread && size && !is_key && !strchr("#;[", *start);
}

/* Hands inih a line at a time, whatever its ending. */
static char *next_line(char *line, int capacity, void *context) {
  struct reader *reader = context;
  if (!*reader->unread) return NULL;
  const char *start = reader->unread + strspn(reader->unread, " \t");
  size_t size = strcspn(start, "\r\n");
  bool more = continues(reader, start, size);
  reader->line++;
  if (size >= (size_t)capacity || snprintf(line, capacity, "%s%s%.*s\n", more ? reader->key : "",
                                           more ? " = " : "", (int)size, start) >= capacity) {
    reader->error = xformat("%s:%d: the line is too long", reader->path, reader->line);
    return NULL;
  }
  start += size;
  reader->unread = start + (start[0] == '\r' && start[1] == '\n' ? 2 : *start != 0);
  return line;
}

static int read_key(void *context, const char *section, const char *key, const char *value) {
  (void)section;
  struct reader *reader = context;
  char *where = xformat("%s:%d", reader->path, reader->line);
  free(reader->key);
  reader->key = config_plain_key(key);
  reader->visit(where, reader->key, value, reader->context);
  free(where);
  return 1;
}

static void make_spaces_plain(char *text) {
  char *to = text;
  for (const char *from = text; *from; to++) {
    bool is_space = strncmp(from, NO_BREAK_SPACE, 2) == 0;
    *to = (char)(is_space ? ' ' : *from);
    from += 1 + is_space;
  }
  *to = 0;
}

char *config_read(const char *root, config_visitor *visit, void *context) {
  struct reader reader = {visit, context, .path = path_absolute(root, "symtest.ini")};
  struct bytes text = {0};
  if (!file_read(reader.path, &text) && errno != ENOENT) {
    reader.error = xformat("cannot read %s: %s", reader.path, strerror(errno));
  } else if (strlen(bytes_text(&text)) != text.size) {
    reader.error = xformat("%s holds zero bytes, as UTF-16 does; save it as UTF-8", reader.path);
  } else if (text.size) {
    make_spaces_plain((char *)text.data);
    reader.unread = bytes_text(&text);
    ini_max_line = 1 << 16;
    ini_inline_comment_prefixes = ";#";
    int bad_line = ini_parse_stream(next_line, &reader, read_key, &reader);
    if (bad_line && !reader.error)
      reader.error =
          xformat("%s:%d: expected KEY = VALUE, or a comment after #", reader.path, bad_line);
  }
  bytes_free(&text);
  free(reader.key);
  free(reader.path);
  return reader.error;
}
