#include "engine/export/conditions/lexemes.h"

#include "engine/export/scan.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <ctype.h>
#include <string.h>

static const char *end_of_directive(const char *at) {
  for (const char *end = scan_line(at); at < end;) {
    const char *next = *at == '"' ? scan_quoted(at) : scan_comment(at);
    at = next > at ? next : at + 1;
    if (at > end) end = scan_line(at);
  }
  return at;
}

static const char *end_of_mark(const char *at) {
  static const char *const marks[] = {"<<=", ">>=", "<=>", "...", "->", "++", "--", "<<",
                                      ">>",  "<=",  ">=",  "==",  "!=", "&&", "||", "+=",
                                      "-=",  "*=",  "/=",  "%=",  "&=", "|=", "^=", "::"};
  for (size_t i = 0; i < COUNT_OF(marks); i++)
    if (*at == *marks[i] && strncmp(at, marks[i], strlen(marks[i])) == 0)
      return at + strlen(marks[i]);
  return at + 1;
}

static struct lexeme lexeme_from(const char *at, enum lexeme_kind kind, const char *end) {
  return (struct lexeme){.kind = kind, .start = at, .length = end - at};
}

static struct lexeme read_lexeme(const char *at) {
  if (*at == '#') return lexeme_from(at, LEXEME_DIRECTIVE, end_of_directive(at));
  if (isdigit((unsigned char)at[*at == '.']))
    return lexeme_from(at, LEXEME_NUMBER, scan_number(at));
  const char *end = scan_word(at);
  struct lexeme word = lexeme_from(at, LEXEME_WORD, end);
  if (*end == '"' && lexeme_is(&word, "R LR uR UR u8R"))
    return lexeme_from(at, LEXEME_STRING, scan_raw_string(end));
  if ((*end == '"' || *end == '\'') && (end == at || lexeme_is(&word, "L u U u8")))
    return lexeme_from(at, *end == '"' ? LEXEME_STRING : LEXEME_CHARACTER, scan_quoted(end));
  return end > at ? word : lexeme_from(at, LEXEME_MARK, end_of_mark(at));
}

static void split(struct lexemes *lexemes) {
  const char *at = bytes_text(&lexemes->text), *line_start = at;
  uint32_t line = 1;
  VEC_PUSH(&lexemes->all, (struct lexeme){.start = at});
  while (*at) {
    const char *end = isspace((unsigned char)*at) || *at == '\\' ? at + 1 : scan_comment(at);
    if (end == at) {
      struct lexeme lexeme = read_lexeme(at);
      lexeme.line = line;
      lexeme.column = at - line_start + 1;
      VEC_PUSH(&lexemes->all, lexeme);
      end = at + lexeme.length;
    }
    for (; at < end; at++)
      if (*at == '\n') line++, line_start = at + 1;
  }
  VEC_PUSH(&lexemes->all, (struct lexeme){.start = at, .line = line + 1});
}

static void pair(struct lexeme *opening, struct lexeme *closing) {
  opening->partner = closing;
  closing->partner = opening;
}

/* As in static_cast<T *>(p) and numeric_limits<T>::max(). */
static void pair_template(struct lexeme *opening) {
  if (opening[-1].kind != LEXEME_WORD) return;
  struct lexeme *closing = opening + 1;
  while (closing->kind == LEXEME_WORD || closing->kind == LEXEME_NUMBER ||
         lexeme_is(closing, "* & :: ,") ||
         (lexeme_is(closing, "&&") && lexeme_is(closing + 1, ">")))
    closing++;
  if (lexeme_is(closing, ">") && lexeme_is(closing + 1, ":: (")) pair(opening, closing);
}

/* Both parts of an #if are read, so some brackets may be left over. */
static void pair_brackets(struct lexemes *lexemes) {
  static const char openings[] = "([{", closings[] = ")]}";
  VEC(struct lexeme *) open = {0};
  VEC_EACH (lexeme, &lexemes->all)
    lexeme->partner = lexeme;
  VEC_EACH (lexeme, &lexemes->all) {
    if (lexeme->kind != LEXEME_MARK) continue;
    if (lexeme_is(lexeme, "<")) pair_template(lexeme);
    if (strchr(openings, *lexeme->start)) VEC_PUSH(&open, lexeme);
    const char *closing = strchr(closings, *lexeme->start);
    while (closing && *closing == '}' && open.count && *open.items[open.count - 1]->start != '{')
      open.count--;
    if (closing && open.count && *open.items[open.count - 1]->start == openings[closing - closings])
      pair(open.items[--open.count], lexeme);
  }
  VEC_FREE(&open);
}

struct lexemes lexemes_read(const char *path) {
  struct lexemes lexemes = {0};
  file_read(path, &lexemes.text);
  split(&lexemes);
  pair_brackets(&lexemes);
  return lexemes;
}

const struct lexemes *lexemes_of(const char *path) {
  static struct table files;
  uint64_t *known = table_at(&files, hash_text(path, 0));
  if (!*known) {
    struct lexemes read = lexemes_read(path);
    *known = (uintptr_t)xmemdup(&read, sizeof read);
  }
  return (const struct lexemes *)*known;
}

void lexemes_free(struct lexemes *lexemes) {
  bytes_free(&lexemes->text);
  VEC_FREE(&lexemes->all);
}

static int by_place(const void *first, const void *second) {
  const struct lexeme *a = first, *b = second;
  if (a->line != b->line) return a->line < b->line ? -1 : 1;
  return (a->column > b->column) - (a->column < b->column);
}

const struct lexeme *lexemes_at(const struct lexemes *lexemes, uint32_t line, uint32_t column) {
  struct lexeme place = {.line = line, .column = column};
  const struct lexeme *found = VEC_FIND(&lexemes->all, &place, by_place);
  return found && found->kind != LEXEME_DIRECTIVE ? found : NULL;
}

bool lexeme_is(const struct lexeme *lexeme, const char *choices) {
  while (*choices) {
    size_t length = strcspn(choices, " ");
    if (length == lexeme->length && memcmp(choices, lexeme->start, length) == 0) return true;
    choices += length + (choices[length] == ' ');
  }
  return false;
}

static bool ends_cast(const struct lexeme *closing) {
  const struct lexeme *last = closing - 1, *before = closing->partner - 1;
  return (lexeme_is(last, "* char short int long unsigned float double") ||
          (last->length > 2 && memcmp(last->start + last->length - 2, "_t", 2) == 0)) &&
         (before->kind != LEXEME_WORD || lexeme_is(before, "return"));
}

static bool ends_value(const struct lexeme *lexeme) {
  if (lexeme->kind != LEXEME_MARK) return !lexeme_is(lexeme, "sizeof not and or return");
  return (lexeme_closes(lexeme) && !ends_cast(lexeme)) || lexeme_is(lexeme, "++ --");
}

bool lexeme_is_binary(const struct lexeme *lexeme, const char *choices) {
  return lexeme->partner == lexeme && lexeme_is(lexeme, choices) && ends_value(lexeme - 1);
}

const struct lexeme *snippet_operator(struct snippet snippet, const char *choices) {
  const struct lexeme *found = NULL;
  for (const struct lexeme *at = snippet.first; at < snippet.last; at = lexeme_after(at))
    if (at > snippet.first && lexeme_is_binary(at, choices)) found = at;
  return found;
}

struct snippet snippet_bare(struct snippet snippet) {
  while (snippet.first < snippet.last && lexeme_is(snippet.first, "(") &&
         snippet.first->partner == snippet.last)
    snippet = snippet_within(snippet.first);
  return snippet;
}

bool snippet_print(struct snippet snippet, struct bytes *text) {
  for (const struct lexeme *at = snippet.first; at <= snippet.last; at++) {
    if (at->kind == LEXEME_DIRECTIVE) return false;
    if (at > snippet.first && at->start > at[-1].start + at[-1].length && !lexeme_closes(at) &&
        !lexeme_opens(at - 1))
      bytes_append(text, " ", 1);
    bytes_append(text, at->start, at->length);
  }
  return snippet.first <= snippet.last;
}
