#include "engine/export/render/includes.h"

#include "engine/api/names.h"
#include "engine/export/draft/tokens.h"
#include "support/files.h"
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

static const struct {
  const char *in_c, *in_cxx, *words;
} system_headers[] = {
    {"errno.h", "cerrno", "errno"},
    {"limits.h", "climits", "INT_MAX INT_MIN UINT_MAX LONG_MAX LONG_MIN ULONG_MAX"},
    {"math.h", "cmath", "HUGE_VAL INFINITY NAN"},
    {"setjmp.h", "csetjmp", "setjmp jmp_buf"},
    {"stdint.h", "cstdint", "uint8_t uint16_t uint32_t uint64_t int64_t INT64_MIN SIZE_MAX"},
    {"stdio.h", "cstdio", "FILE CHECK CHECK_THROWS remove stdin stdout stderr"},
    {"stdlib.h", "cstdlib",
     "NULL size_t free malloc calloc realloc abort strtod EXIT_SUCCESS CHECK CHECK_THROWS"},
    {"string.h", "cstring", "strcmp memcmp memcpy memset strlen strcpy strncpy"},
    {"sys/stat.h", "sys/stat.h", "mkdir"},
    {NULL, "memory", "unique_ptr shared_ptr"},
    {NULL, "sstream", "istringstream ostringstream"},
    {NULL, "stdexcept", "invalid_argument out_of_range length_error logic_error runtime_error"},
    {NULL, "string", "string basic_string"},
    {NULL, "utility", "move pair"},
    {NULL, "vector", "vector"},
};

static void add_include(struct bytes *lines, const char *header) {
  char *bare = xmemdup(header + 1, strlen(header) - 2);
  for (const char *at = bytes_text(lines); (at = strstr(at, bare)); at++)
    if (strchr("<\"/", at[-1]) && strchr(">\"", at[strlen(bare)])) {
      free(bare);
      return;
    }
  bytes_printf(lines, "#include %s\n", header);
  free(bare);
}

static void add_system_headers(const struct includes_request *request, struct bytes *lines) {
  bool is_needed[COUNT_OF(system_headers)] = {0};
  for (struct code_token token = token_at(request->code); token.kind; token = token_after(token)) {
    if (token.kind != TOKEN_WORD) continue;
    char *word = xmemdup(token.start, token.length);
    bool is_frameworks = request->framework_header && text_after(word, "CHECK");
    for (size_t i = 0; !is_frameworks && i < COUNT_OF(system_headers); i++)
      is_needed[i] |= word_in(word, system_headers[i].words) &&
                      (system_headers[i].in_c || token.start[-1] == ':');
    free(word);
  }
  for (size_t i = 0; i < COUNT_OF(system_headers); i++) {
    const char *name = request->host->is_cxx ? system_headers[i].in_cxx : system_headers[i].in_c;
    char *twin = xformat("<%s>", text_or(system_headers[i].in_c, ""));
    is_needed[i] &= !strstr(bytes_text(lines), twin);
    free(twin);
    char *header = is_needed[i] && name ? xformat("<%s>", name) : NULL;
    if (header) add_include(lines, header);
    free(header);
  }
}

/* As the original has them, with any configuration of the framework; or else by the header's path,
 * from the original's directory or from one named `include`. */
static void add_framework(const struct includes_request *request, const char *directives,
                          struct bytes *lines) {
  const struct framework *framework = request->framework;
  if (framework->before) bytes_printf(lines, "%s", framework->before);
  const char *name = text_or(framework->included, path_name(request->framework_header));
  char *copy = xstrdup(directives), *rest = copy;
  char *configuration = xformat("%s_config.h", framework->name);
  for (char *line; (line = text_take_line(&rest));)
    if (text_after(line, "#include") && (strstr(line, name) || strstr(line, configuration)))
      bytes_printf(lines, "%s\n", line);
  if (!strstr(bytes_text(lines), name)) {
    char *directory = path_parent(request->framework_header),
         *home = path_parent(request->host->source);
    char *path = path_absolute(directory, name), *relative = path_between(home, path);
    const char *installed = strstr(path, "/include/");
    if (installed)
      bytes_printf(lines, "#include <%s>\n",
                   framework->included ? name : installed + strlen("/include/"));
    else
      bytes_printf(lines, "#include \"%s\"\n", relative);
    free(relative), free(path), free(home), free(directory);
  }
  free(configuration);
  free(copy);
}

char *includes_for(const struct includes_request *request) {
  struct bytes lines = bytes_copy("", 0);
  char *directives = includes_of(request->original);
  bool defines_main = request->inclusion == INCLUDES_SOURCE;
  /* A framework's header may define main, so it comes before that is renamed. */
  if (request->framework_header &&
      (request->inclusion == INCLUDES_HEADERS || (defines_main && request->framework->main_macro)))
    add_framework(request, directives, &lines);
  if (request->inclusion == INCLUDES_DIRECTIVES) bytes_printf(&lines, "%s", directives);
  if (defines_main)
    bytes_printf(&lines, "#define main original_main\n#include \"%s\"\n#undef main\n",
                 path_name(request->host->source));
  add_system_headers(request, &lines);
  VEC_EACH (header, request->headers)
    add_include(&lines, *header);
  free(directives);
  return (char *)lines.data;
}
