#include "engine/export/render/layout.h"

#include "engine/driver/step.h"
#include "engine/export/draft/tokens.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <string.h>

enum { COLUMNS = 100, OWN_INDENT = 2, FORMAT_TIMEOUT_MS = 60 * 1000 };

/* The nearest one in the project, at or above the source's directory; or null. */
static char *find_style(const struct layout_request *request) {
  static const char *const names[] = {".clang-format", "_clang-format"};
  char *directory = path_below(request->root, request->path) ? path_parent(request->path)
                                                             : xstrdup(request->root);
  for (;;) {
    for (size_t i = 0; i < COUNT_OF(names); i++) {
      char *style = path_absolute(directory, names[i]);
      if (file_exists(style)) return free(directory), style;
      free(style);
    }
    char *parent = *path_below(request->root, directory) ? path_parent(directory) : NULL;
    free(directory);
    if (!(directory = parent)) return NULL;
  }
}

/* The order of includes may matter, so it stays. */
static char *run_clang_format(const struct layout_request *request, const char *style,
                              struct bytes *text) {
  char *clang = step_clang(), *directory = path_parent(clang);
  char *beside = path_absolute(directory, "clang-format");
  strings_t words = {0};
  strings_add(&words, file_exists(beside) ? beside : "clang-format");
  strings_addf(&words, "--style=file:%s", style);
  strings_addf(&words, "--assume-filename=%s", request->path);
  strings_add(&words, "--sort-includes=false");
  struct bytes formatted = {0}, errors = {0};
  int status = process_run(&(struct command){words.items, .feed = text, .output = &formatted,
                                             .errors = &errors, .timeout_ms = FORMAT_TIMEOUT_MS});
  const char *cause =
      status == PROCESS_NOT_STARTED ? "clang-format is not installed" : bytes_text(&errors);
  char *warning =
      status ? text_printable("The sources do not follow %s: %.*s.",
                              path_shown(request->root, style), (int)strcspn(cause, "\n"), cause)
             : NULL;
  bytes_free(status ? &formatted : text);
  if (!status) *text = formatted;
  bytes_free(&errors);
  strings_free(&words);
  free(beside), free(directory), free(clang);
  return warning;
}

/* That of the first line after an opening brace at the top level. */
static char *indent_in(const char *path) {
  struct bytes source = bytes_copy("", 0);
  if (path) file_read(path, &source);
  char *rest = (char *)source.data, *indent = NULL;
  bool has_opened = false;
  for (char *line; !indent && (line = text_take_line(&rest));) {
    size_t depth = strspn(line, " \t"), length = strcspn(line, "\r");
    if (has_opened && depth && depth < length) indent = xmemdup(line, depth);
    if (length) has_opened = !depth && line[length - 1] == '{';
  }
  bytes_free(&source);
  return indent ? indent : xstrdup("  ");
}

/* Where a line that is too long is best broken: at the last space that fits, after a comma if it
 * is code. 0 if there is no such place. */
static size_t break_in(const char *line, size_t room, bool is_comment) {
  size_t best = 0;
  for (const char *at = line;
       is_comment && (at = strchr(at + 1, ' ')) && (size_t)(at - line) <= room;)
    if (strcmp(at, " */") != 0) best = at - line;
  for (struct code_token token = token_at(line); !is_comment && token.kind;
       token = token_after(token)) {
    size_t end = token.start + token.length - line;
    if (token_is(token, ",") && line[end] == ' ' && (end <= room || !best)) best = end;
  }
  return best;
}

/* Whether most of its functions have their opening brace on a line of its own. */
static bool breaks_before_braces(const char *path) {
  struct bytes source = bytes_copy("", 0);
  if (path) file_read(path, &source);
  int balance = 0;
  for (char *rest = (char *)source.data, *line; (line = text_take_line(&rest));)
    if (*line == '{')
      balance++;
    else if (*line != ' ' && *line != '\t' && strstr(line, ") {"))
      balance--;
  bytes_free(&source);
  return balance > 0;
}

static void append_line(struct bytes *sink, const char *line, const char *indent) {
  struct bytes margin = bytes_copy("", 0);
  size_t depth = strspn(line, " ");
  for (size_t i = 0; i < depth / OWN_INDENT; i++)
    bytes_printf(&margin, "%s", indent);
  line += depth / OWN_INDENT * OWN_INDENT;
  bool is_comment = text_after(line, "/*");
  for (bool is_first = true; line; is_first = false) {
    size_t room = margin.size < COLUMNS / 2 ? COLUMNS - margin.size : COLUMNS / 2;
    size_t end = strlen(line) > room && *line != '#' ? break_in(line, room, is_comment) : 0;
    bytes_printf(sink, "%s%.*s\n", bytes_text(&margin), (int)(end ? end : strlen(line)), line);
    line = end ? line + end + 1 : NULL;
    if (is_first)
      bytes_printf(&margin, "%s%s", is_comment ? " * " : indent, is_comment ? "" : indent);
  }
  bytes_free(&margin);
}

char *layout_apply(const struct layout_request *request, struct bytes *text) {
  char *style = find_style(request);
  char *warning = style ? run_clang_format(request, style, text) : NULL;
  if (!style || warning) {
    char *indent = indent_in(request->original), *rest = (char *)text->data;
    struct bytes laid_out = {0};
    bool breaks = breaks_before_braces(request->original);
    for (char *line; (line = text_take_line(&rest));) {
      size_t length = strlen(line), depth = strspn(line, " ");
      bool is_else = breaks && strcmp(line + depth, "} else {") == 0;
      bool is_broken = is_else || (breaks && length > 3 && strcmp(line + length - 3, ") {") == 0);
      if (is_else) {
        line[depth + 1] = 0;
        append_line(&laid_out, line, indent);
        memcpy(line + depth, "else", sizeof "else");
      }
      if (is_broken) line[length - 2] = 0;
      append_line(&laid_out, line, indent);
      if (!is_broken) continue;
      memcpy(line + depth, "{", sizeof "{");
      append_line(&laid_out, line, indent);
    }
    bytes_free(text);
    *text = laid_out;
    free(indent);
  }
  free(style);
  return warning;
}
