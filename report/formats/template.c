/* The text is interpreted as it is read; a section is read once for each item. */
#include "report/formats/template.h"

#include "support/files.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

struct scope {
  const json_t *value;
  const struct scope *outer;
};

struct renderer {
  enum markup markup;
  struct bytes *sink;
};

static const json_t *look_up(const struct scope *scope, const char *name, size_t size) {
  if (scope && size == 1 && *name == '.') return scope->value;
  const json_t *value = NULL;
  for (; scope && !value; scope = scope->outer)
    value = json_object_getn(scope->value, name, size);
  return value;
}

static bool is_set(const json_t *value) {
  if (json_is_array(value)) return json_array_size(value);
  if (json_is_string(value)) return json_string_length(value);
  return value && !json_is_null(value) && !json_is_false(value);
}

/* Escapes with character references such as &#42;, which Markdown also shows as plain text. */
static void append_escaped(const struct renderer *renderer, const char *text) {
  static const char *const specials[] = {
      [MARKUP_HTML] = "<>&\"'", [MARKUP_MARKDOWN] = "<>&\\`*_[]|~$\n", [MARKUP_CODE] = ""};
  const char *special = specials[renderer->markup];
  for (const char *c = text; c && *c; c++) {
    bool within_word = *c == '_' && c > text && isalnum((uint8_t)c[-1]) && isalnum((uint8_t)c[1]);
    if (strchr(special, *c) && !within_word)
      bytes_printf(renderer->sink, "&#%d;", *c);
    else
      bytes_append(renderer->sink, c, 1);
  }
}

static const char *render(const struct renderer *renderer, const char *text,
                          const struct scope *scope);

/* Returns what follows the section's end. */
static const char *render_section(const struct renderer *renderer, char kind, const json_t *value,
                                  const char *body, const struct scope *scope) {
  if (is_set(value) == (kind == '^')) return render(renderer, body, NULL);
  if (kind != '#') return render(renderer, body, scope);
  if (!json_is_array(value)) return render(renderer, body, &(struct scope){value, scope});
  const char *rest = NULL;
  for (size_t i = 0; i < json_array_size(value); i++)
    rest = render(renderer, body, &(struct scope){json_array_get(value, i), scope});
  return rest;
}

/* Renders up to the end of the enclosing section, and returns what follows. With no scope, it only
 * finds that end. */
static const char *render(const struct renderer *renderer, const char *text,
                          const struct scope *scope) {
  for (;;) {
    const char *open = strstr(text, "{{"), *close = open ? strstr(open, "}}") : NULL;
    if (scope) bytes_append(renderer->sink, text, close ? (size_t)(open - text) : strlen(text));
    if (!close) return text + strlen(text);
    char kind = open[2];
    bool is_section = strchr("#?^/", kind);
    const char *name = open + 2 + is_section;
    const json_t *value = look_up(scope, name, close - name);
    text = close + 2;
    if (is_section && open[-1] == '\n' && *text == '\n') text++;
    if (kind == '/') return text;
    if (is_section)
      text = render_section(renderer, kind, value, text, scope);
    else
      append_escaped(renderer, json_string_value(value));
  }
}

char *template_read(const char *name, struct bytes *text) {
  char *directory = path_installed("share/symsan/templates"),
       *path = path_absolute(directory, name);
  char *error = file_read(path, text)
                    ? NULL
                    : xformat("cannot read %s: %s; install symtest again", path, strerror(errno));
  free(path);
  free(directory);
  return error;
}

char *template_render(const char *name, enum markup markup, const json_t *view,
                      struct bytes *sink) {
  struct bytes text = bytes_copy("\n", 1); /* so that the first line follows one, like the rest */
  char *error = template_read(name, &text);
  if (!error)
    render(&(struct renderer){markup, sink}, bytes_text(&text) + 1, &(struct scope){view, NULL});
  bytes_free(&text);
  return error;
}
