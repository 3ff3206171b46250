#include "report/coverage/guards.h"

#include "report/coverage/hit_counts.h"
#include "support/files.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { SHOWN_BYTES = 72, TAB_WIDTH = 8, MAX_STATEMENT_LINES = 40 };

/* The size of the literal that starts here, or 1. It ends with its line at the latest. */
static size_t token_size(const char *text) {
  size_t size = 1;
  if (*text != '"' && *text != '\'') return size;
  for (; text[size] && text[size] != '\n' && text[size] != *text; size++)
    size += text[size] == '\\' && text[size + 1];
  return size + (text[size] == *text);
}

static void blank_comments(char *text) {
  while (*text) {
    const char *close = text_after(text, "/*") ? strstr(text + 2, "*/") : NULL;
    const char *end = close ? close + 2 : text_after(text, "//") ? strchrnul(text, '\n') : NULL;
    if (!end) text += token_size(text);
    for (; end && text < end; text++)
      if (*text != '\n') *text = ' ';
  }
}

struct source_lines source_lines_read(const char *root, const struct file_coverage *file) {
  struct source_lines source = {.coverage = file};
  char *path = path_absolute(root, file->path);
  if (!file_read(path, &source.text) || coverage_digest(&source.text) != file->digest)
    bytes_free(&source.text);
  if (source.text.size) blank_comments((char *)source.text.data);
  for (char *rest = (char *)source.text.data, *line; (line = text_take_line(&rest));)
    VEC_PUSH(&source.lines, line);
  free(path);
  return source;
}

void source_lines_free(struct source_lines *source) {
  bytes_free(&source->text);
  VEC_FREE(&source->lines);
}

const char *source_line(const struct source_lines *source, uint32_t number) {
  return number && number <= source->lines.count ? source->lines.items[number - 1] : "";
}

static const char *trimmed(const char *line) { return line + strspn(line, " \t\r"); }

static size_t indentation(const char *line) {
  size_t width = 0;
  for (; *line == ' ' || *line == '\t'; line++)
    width += *line == ' ' ? 1 : TAB_WIDTH - width % TAB_WIDTH;
  return width;
}

static size_t word_size(const char *text) {
  size_t size = 0;
  while (isalnum((unsigned char)text[size]) || text[size] == '_')
    size++;
  return size;
}

/* Past a closing brace, as in `} catch (...) {`. */
static bool starts_with(const char *line, const char *word) {
  line += strspn(line, " \t}");
  return word_size(line) == strlen(word) && text_after(line, word);
}

static bool is_case(const char *line) {
  return starts_with(line, "case") || starts_with(line, "default");
}

static bool is_label(const char *line) {
  const char *text = trimmed(line), *end = text + word_size(text);
  return end > text && end[0] == ':' && end[1] != ':' && !is_case(line);
}

/* Blank lines and directives say nothing of the nesting. */
static bool is_filler(const char *line) { return !*trimmed(line) || *trimmed(line) == '#'; }

/* Opening less closing brackets, outside literals. */
static int bracket_balance(const char *line) {
  int balance = 0;
  for (; *line; line += token_size(line))
    balance += (*line == '(') - (*line == ')');
  return balance;
}

/* The first line of the statement that ends at this one. */
static uint32_t statement_start(const struct source_lines *source, uint32_t top, uint32_t last) {
  int balance = 0;
  for (uint32_t first = last; first > top && last - first < MAX_STATEMENT_LINES; first--)
    if ((balance += bracket_balance(source_line(source, first))) >= 0) return first;
  return last;
}

/* The last line of the statement that starts at this one. */
static uint32_t statement_end(const struct source_lines *source, uint32_t first) {
  int balance = 0;
  for (uint32_t last = first; last - first < MAX_STATEMENT_LINES; last++)
    if ((balance += bracket_balance(source_line(source, last))) <= 0) return last;
  return first;
}

static bool has_untaken_branch(const struct file_coverage *file, uint32_t first, uint32_t last) {
  bool is_reached = false, has_untaken = false;
  for (uint32_t number = first; number <= last; number++) {
    const struct line_coverage *line = results_find_line(file, number);
    if (!line) continue;
    is_reached |= line->hits.after > 0;
    VEC_EACH (branch, &line->branches)
      has_untaken |= !branch->after;
  }
  return is_reached && has_untaken;
}

/* On one line, less the braces around it and the code after a case's label. */
static char *quote(const struct source_lines *source, uint32_t first, uint32_t last) {
  struct bytes text = bytes_copy("", 0);
  for (uint32_t number = first; number <= last; number++) {
    const char *c = source_line(source, number);
    c += strspn(c, number == first ? " \t}" : " \t");
    for (bool apart = text.size; *c; c++) {
      if (!isspace((unsigned char)*c)) bytes_printf(&text, "%s%c", apart ? " " : "", *c);
      apart = isspace((unsigned char)*c);
    }
  }
  const char *label_end = is_case(bytes_text(&text)) ? strstr(bytes_text(&text), ": ") : NULL;
  if (label_end) bytes_resize(&text, label_end + 1 - bytes_text(&text));
  while (text.size && strchr("{ ", text.data[text.size - 1]))
    bytes_resize(&text, text.size - 1);
  char *quoted = text_printable("`%.*s%s`", SHOWN_BYTES, bytes_text(&text),
                                text.size > SHOWN_BYTES ? "..." : "");
  bytes_free(&text);
  return quoted;
}

/* The line that names the way in, such as `case 3:`, with no other code after it; or 0. */
static uint32_t find_way_in(const struct source_lines *source, uint32_t top, uint32_t number) {
  for (uint32_t at = number; at > top; at--) {
    const char *line = source_line(source, at);
    const struct line_coverage *counted = results_find_line(source->coverage, at);
    if (counted && counted->hits.after && !starts_with(line, "catch")) break;
    if (is_case(line) || is_label(line) || starts_with(line, "catch")) return at;
    if (at < number && (counted || *trimmed(line) == '}' || starts_with(line, "else"))) break;
  }
  return 0;
}

/* The nearest branch above that is no deeper than anything in between, and has an outcome left. */
static struct guard find_branch(const struct source_lines *source, uint32_t top, uint32_t number,
                                bool wants_switch) {
  size_t depth = indentation(source_line(source, number));
  for (uint32_t last = number - 1, first; last > top; last = first - 1) {
    first = is_filler(source_line(source, last)) ? last : statement_start(source, top, last);
    const char *line = source_line(source, first);
    if (is_filler(line) || is_label(line) || indentation(line) > depth) continue;
    depth = indentation(line);
    last = MAX(last, statement_end(source, first));
    if ((!wants_switch || starts_with(line, "switch")) &&
        has_untaken_branch(source->coverage, first, last))
      return (struct guard){.first = first, .last = last};
  }
  return (struct guard){0};
}

/* What a branch must do to lead to the line; null if the line is in a body
 * that is entered already. */
static const char *outcome_for(const struct source_lines *source, struct guard guard,
                               uint32_t number) {
  const char *line = source_line(source, guard.first);
  if (number <= guard.last || !(starts_with(line, "if") || starts_with(line, "else") ||
                                starts_with(line, "while") || starts_with(line, "for")))
    return "to go another way";
  bool is_body = true, has_left = false;
  for (uint32_t at = guard.last + 1; at <= number; at++) {
    const char *between = source_line(source, at);
    if (is_filler(between) || *trimmed(between) == '{') continue;
    is_body &= at == number;
    has_left |= indentation(between) <= indentation(line);
  }
  if (is_body && !has_left) return starts_with(line, "for") ? "to run" : "to be true";
  return has_left ? starts_with(line, "for") ? "to end" : "to be false" : NULL;
}

struct guard guard_of(const struct source_lines *source, uint32_t top, uint32_t number) {
  if (!source->lines.count) return (struct guard){0};
  uint32_t way_in = find_way_in(source, top, number);
  const char *way = source_line(source, way_in);
  if (is_label(way))
    return (struct guard){.needs =
                              xformat("a `goto %.*s`", (int)word_size(trimmed(way)), trimmed(way))};
  char *entry = way_in ? quote(source, way_in, way_in) : NULL;
  struct guard guard = {0};
  if (starts_with(way, "catch"))
    guard.needs = xformat("an exception for %s", entry);
  else
    guard = find_branch(source, top, way_in ? way_in : number, way_in);
  char *branch = guard.first ? quote(source, guard.first, guard.last) : NULL;
  const char *outcome = !branch ? NULL : entry ? "to take " : outcome_for(source, guard, number);
  if (outcome)
    guard.needs =
        xformat("%s at line %" PRIu32 " %s%s", branch, guard.first, outcome, text_or(entry, ""));
  free(branch);
  free(entry);
  return guard;
}

bool guard_differs(const struct source_lines *source, uint32_t top, uint32_t first,
                   uint32_t number) {
  size_t depth = indentation(source_line(source, first));
  const char *line = source_line(source, number);
  uint32_t way_in = find_way_in(source, top, number),
           first_way_in = find_way_in(source, top, first);
  if (way_in && indentation(source_line(source, way_in)) < depth)
    return is_case(source_line(source, way_in)) && !first_way_in;
  return indentation(line) < depth && *trimmed(line) != '}';
}
