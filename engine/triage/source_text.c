#include "engine/triage/source_text.h"

#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <string.h>

char *source_from_line(const char *path, uint32_t line) {
  struct bytes source = {0};
  const char *at = file_read(path, &source) ? bytes_text(&source) : "";
  for (; line > 1 && *at; at++)
    line -= *at == '\n';
  char *text = xstrdup(at);
  bytes_free(&source);
  return text;
}

static bool is_in_name(char c) { return isalnum((uint8_t)c) || c == '_'; }
static const char *past_spaces(const char *at) { return at + strspn(at, " \t\r\n"); }

/* The first place in [from, end) where the name stands as a whole word, or null. */
static const char *find_name(const char *from, const char *end, const char *name) {
  size_t size = strlen(name);
  for (const char *at = from; (at = memmem(at, end - at, name, size)); at++)
    if ((at == from || !is_in_name(at[-1])) && !is_in_name(at[size])) return at;
  return NULL;
}

static bool is_assigned(const char *from, const char *end, const char *name) {
  for (const char *at = from; (at = find_name(at, end, name));) {
    at = past_spaces(at + strlen(name));
    if (at[0] == '=' && at[1] != '=') return true;
  }
  return false;
}

/* Whether a star comes between the name and the start of its parameter. */
static bool has_star(const char *heading, const char *name) {
  while (name > heading && !strchr("*,(", name[-1]))
    name--;
  return name > heading && name[-1] == '*';
}

/* A condition with no spaces or brackets. A bare name, or one that is compared with 0, may be a
 * number. */
static bool checks_parameter(const char *function, const char *assertion, const char *condition) {
  static const struct {
    const char *before, *after;
    bool is_of_pointer;
  } forms[] = {{"", "!=NULL", true},    {"NULL!=", "", true}, {"", "!=nullptr", true},
               {"nullptr!=", "", true}, {"", "!=0", false},   {"", "", false}};
  const char *body = memchr(function, '{', assertion - function);
  bool checks = false;
  for (size_t i = 0; body && !checks && i < COUNT_OF(forms); i++) {
    const char *start = text_after(condition, forms[i].before), *end = start;
    while (end && is_in_name(*end))
      end++;
    if (end == start || strcmp(end, forms[i].after) != 0) continue;
    char *name = xmemdup(start, end - start);
    const char *declared = find_name(function, body, name);
    /* In `struct list *list`, the last is the parameter. */
    for (const char *at = declared; at; at = find_name(at + strlen(name), body, name))
      declared = at;
    checks = declared && (forms[i].is_of_pointer || has_star(function, declared)) &&
             !is_assigned(body, assertion, name);
    free(name);
  }
  return checks;
}

bool source_asserts_pointers(const char *function, const char *assertion) {
  struct bytes condition = {0};
  bool only_pointers = true;
  int depth = 0;
  for (const char *at = assertion; *at && only_pointers && (depth || at == assertion); at++) {
    depth += (*at == '(') - (*at == ')');
    if (!depth || text_after(at, "&&")) {
      only_pointers = checks_parameter(function, assertion, bytes_text(&condition));
      bytes_resize(&condition, 0);
      at += depth > 0;
    } else if (!strchr("() \t\r\n", *at)) {
      bytes_append(&condition, at, 1);
    }
  }
  bytes_free(&condition);
  return only_pointers && !depth;
}

/* `at` is on a quotation mark. Returns the place of the one that closes it. */
static const char *end_of_literal(const char *at) {
  char mark = *at;
  while (at[1]) {
    if (*++at == mark) break;
    at += *at == '\\' && at[1];
  }
  return at;
}

struct source_call source_find_call(const char *text, const char *name) {
  const char *at = find_name(text, strchrnul(text, '\n'), name);
  if (!at || *(at = past_spaces(at + strlen(name))) != '(') return (struct source_call){0};
  struct source_call call = {.argument_count = 1};
  for (int depth = 0; *at; at++) {
    if (*at == '"' || *at == '\'') {
      at = end_of_literal(at);
      continue;
    }
    depth += (*at == '(') - (*at == ')');
    if (!depth) return call;
    if (depth > 1 || *at != ',') continue;
    call.is_variadic = text_after(past_spaces(at + 1), "...");
    call.argument_count += !call.is_variadic;
  }
  return (struct source_call){0};
}
