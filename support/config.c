/* inih is given one line at a time, and only the start of it. Its limit on a line's length, its
 * comments and its continued lines are chosen when it is built, and differ between systems; so
 * those are dealt with here. */
#include "support/config.h"

#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0" /* looks like a space, and comes with text pasted from a page */

enum { HEAD_BYTES = 100 }; /* more than any key has, and less than inih's limit */

struct reader {
  config_visitor *visit;
  void *context;
  const char *path;
  int line_number;
  char *key;    /* the last one */
  bool has_key; /* the present line has given it */
};

char *config_plain_key(const char *key) {
  char *plain = xstrdup(key);
  for (char *c = plain; *c; c++)
    *c = (char)(*c == '_' || *c == ' ' ? '-' : tolower((unsigned char)*c));
  return plain;
}

static char *trim(char *text) {
  for (char *end = strchr(text, 0); end > text && isspace((unsigned char)end[-1]);)
    *--end = 0;
  return text + strspn(text, " \t");
}

static void cut_comment(char *line) {
  for (char *at = line; (at = strpbrk(at, ";#")); at++)
    if (at == line || isspace((unsigned char)at[-1])) {
      *at = 0;
      return;
    }
}

/* An indented line with no key of its own. A C++ name such as a::b is none. */
static bool continues_list(const struct reader *reader, const char *line, const char *text) {
  const char *separator = text + strcspn(text, "=:");
  return reader->key && text > line && *text != '[' && (!*separator || text_after(separator, "::"));
}

static bool is_ascii(const char *text) {
  while (*text && isascii(*text))
    text++;
  return !*text;
}

static int take_key(void *context, const char *section, const char *name, const char *value) {
  (void)section;
  struct reader *reader = context;
  if (!name || !value) return !name;
  free(reader->key);
  reader->key = config_plain_key(name);
  return reader->has_key = true;
}

/* False if the line is wrong. */
static bool read_line(struct reader *reader, char *line) {
  cut_comment(line);
  char *value = trim(line);
  if (!*value) return true;
  if (!continues_list(reader, line, value)) {
    char *head = xformat("%.*s", HEAD_BYTES, value);
    reader->has_key = false;
    bool is_valid = ini_parse_string(head, take_key, reader) == 0;
    free(head);
    if (!is_valid || !reader->has_key) return is_valid;
    value = trim(value + strcspn(value, "=:") + 1);
  }
  if (!is_ascii(reader->key) || strstr(value, NO_BREAK_SPACE)) return false;
  char *where = xformat("%s:%d", reader->path, reader->line_number);
  reader->visit(where, reader->key, value, reader->context);
  free(where);
  return true;
}

/* Returns the number of the first line that is wrong, or 0. */
static int parse(const char *path, struct bytes *content, config_visitor *visit, void *context) {
  text_blank_zeros(content);
  char *rest = (char *)content->data;
  for (char *cr = rest; (cr = strchr(cr, '\r')); cr++)
    if (cr[1] != '\n') *cr = '\n';
  struct reader reader = {visit, context, .path = path};
  bool is_valid = true;
  for (char *line; is_valid && (line = text_take_line(&rest));) {
    reader.line_number++;
    is_valid = read_line(&reader, line);
  }
  free(reader.key);
  return is_valid ? 0 : reader.line_number;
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
