#include "support/line_directives.h"

#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#define BLANKS " \t"
#define TOKEN_STARTS "/\"'R" /* of those that are longer than a character */

static const char *after(const char *text, const char *end_mark) {
  const char *end = strstr(text, end_mark);
  return end ? end + strlen(end_mark) : text + strlen(text);
}

/* `at` is a quote. A literal that is not closed ends with its line. */
static const char *after_literal(const char *at) {
  char quote = *at++;
  while (*at && *at != quote && *at != '\n')
    at += *at == '\\' && at[1] ? 2 : 1;
  return at + (*at == quote);
}

/* Passes a comment, a literal or one character. */
static const char *after_token(const char *at) {
  if (text_after(at, "/*")) return after(at + 2, "*/");
  if (text_after(at, "//")) return at + strcspn(at, "\n");
  if (*at == '"' || *at == '\'') return after_literal(at);
  size_t size = text_after(at, "R\"") ? strcspn(at + 2, "( \"\n") : 0;
  if (!text_after(at, "R\"") || at[2 + size] != '(') return at + 1;
  char *end_mark = xformat(")%.*s\"", (int)size, at + 2);
  at = after(at, end_mark);
  free(end_mark);
  return at;
}

/* Reads `#line 12`, `#line 12 "NAME"` or GNU's `# 12 "NAME"`. */
static bool read_directive(const char *at, struct line_directive *directive) {
  at += strspn(at, BLANKS);
  if (*at++ != '#') return false;
  at += strspn(at, BLANKS);
  if (text_after(at, "line")) at += strlen("line") + strspn(at + strlen("line"), BLANKS);
  if (!isdigit((unsigned char)*at)) return false;
  char *rest = NULL;
  directive->number = strtoul(at, &rest, 10);
  at = rest + strspn(rest, BLANKS);
  if (*at != '"') return true;
  struct bytes name = {0};
  for (at++; *at && *at != '"' && *at != '\n'; at++) {
    at += *at == '\\' && at[1];
    bytes_append(&name, at, 1);
  }
  directive->name = (char *)name.data;
  return true;
}

line_directives_t line_directives_parse(const char *path, const char *text) {
  line_directives_t directives = {0};
  if (fnmatch("*.@(i|ii|iim)", path, FNM_EXTMATCH) == 0) return directives;
  const char *name = NULL;
  uint32_t line = 1;
  for (const char *at = text; *at;) {
    struct line_directive directive = {.offset = at - text, .own_line = line};
    if ((at == text || at[-1] == '\n') && read_directive(at, &directive)) {
      while (at[directive.size] && !strchr("\r\n", at[directive.size]) &&
             !text_after(at + directive.size, "/*"))
        directive.size = after_token(at + directive.size) - at;
      if (!directive.name && name) directive.name = xstrdup(name);
      name = directive.name;
      VEC_PUSH(&directives, directive);
    }
    at += strcspn(at, "\n" TOKEN_STARTS);
    for (const char *end = *at ? after_token(at) : at; at < end; at++)
      line += *at == '\n';
  }
  return directives;
}

line_directives_t line_directives_read(const char *path) {
  struct bytes text = {0};
  struct stat status; /* a source may be a pipe, which is not ours to drain */
  if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) file_read(path, &text);
  line_directives_t directives = line_directives_parse(path, bytes_text(&text));
  bytes_free(&text);
  return directives;
}

void line_directives_free(line_directives_t *directives) {
  VEC_EACH (directive, directives)
    free(directive->name);
  VEC_FREE(directives);
}

char *line_directive_path(const char *name, const char *source, const char *root) {
  char *absolute = path_absolute(NULL, source), *directory = path_parent(absolute);
  char *here = path_absolute(NULL, ".");
  /* A build directory repeats the layout of the sources. */
  char *mirror = path_absolute(root, text_or(path_below(here, directory), "."));
  const char *const bases[] = {here, directory, root, mirror};
  char *path = NULL;
  for (size_t i = 0; i < COUNT_OF(bases) && !path; i++) {
    path = path_absolute(bases[i], name);
    if (!file_exists(path)) free(path), path = NULL;
  }
  if (!path) path = path_absolute(directory, path_name(name));
  free(mirror);
  free(here);
  free(directory);
  free(absolute);
  return path;
}

bool line_directive_is_source(const char *path) {
  return fnmatch("*.@(c|cc|cpp|cxx|c++|h|hh|hpp|hxx|h++|inc|inl|ipp|tcc)", path,
                 FNM_EXTMATCH | FNM_CASEFOLD) == 0 &&
         file_exists(path);
}
