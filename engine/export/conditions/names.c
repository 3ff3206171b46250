#include "engine/export/conditions/names.h"

#include <ctype.h>
#include <string.h>

/* In the order in which they bind, from the loosest. */
static const struct {
  const char *marks;
  const char *words[3]; /* for each of those; null for what has no name */
} operators[] = {
    {"? , && || and or | ^ & == != < <= > >= << >> += -= *= /= %= &= |= ^= <<= >>=", {NULL}},
    {"+ -", {"plus", "minus"}},
    {"* / %", {"times", "over", "mod"}},
};

static const char *const characters[][2] = {
    {" ", "space"},         {"!", "exclamation_mark"},
    {"\"", "quote"},        {"\\\"", "quote"},
    {"#", "hash"},          {"$", "dollar"},
    {"%", "percent"},       {"&", "ampersand"},
    {"\\'", "apostrophe"},  {"(", "open_paren"},
    {")", "close_paren"},   {"*", "star"},
    {"+", "plus"},          {",", "comma"},
    {"-", "dash"},          {".", "dot"},
    {"/", "slash"},         {":", "colon"},
    {";", "semicolon"},     {"<", "open_angle"},
    {"=", "equals"},        {">", "close_angle"},
    {"?", "question_mark"}, {"@", "at_sign"},
    {"[", "open_bracket"},  {"\\\\", "backslash"},
    {"]", "close_bracket"}, {"^", "caret"},
    {"_", "underscore"},    {"`", "backquote"},
    {"{", "open_brace"},    {"|", "bar"},
    {"}", "close_brace"},   {"~", "tilde"},
    {"\\0", "nul"},         {"\\b", "backspace"},
    {"\\t", "tab"},         {"\\n", "newline"},
    {"\\f", "form_feed"},   {"\\r", "carriage_return"},
};

/* childCount, CHILD_COUNT and _child_count are all child_count. Null if it has other characters. */
static char *split_words(const char *text, size_t length) {
  struct bytes words = {0};
  for (size_t i = 0; i < length; i++) {
    unsigned char c = text[i], last = i ? text[i - 1] : '_',
                  next = i + 1 < length ? text[i + 1] : 0;
    if (c == '_') continue;
    if (c & 0x80 || !isalnum(c)) {
      bytes_free(&words);
      break;
    }
    /* One small letter before capitals is no word, as in eTag. */
    bool starts = last == '_' || (isupper(c) && (islower(last) ? i > 1 : islower(next) != 0));
    bytes_printf(&words, "%s%c", starts && words.size ? "_" : "", tolower(c));
  }
  return (char *)words.data;
}

static char *name_literal(const struct lexeme *literal) {
  const char *text = literal->start + strcspn(literal->start, "'\"") + 1;
  const char *end = literal->start + literal->length - 1;
  if (text > end) return NULL;
  size_t length = end - text;
  for (size_t i = 0; i < COUNT_OF(characters); i++)
    if (strlen(characters[i][0]) == length && memcmp(characters[i][0], text, length) == 0)
      return xstrdup(characters[i][1]);
  if (length == 1 && isupper((unsigned char)*text)) return xformat("capital_%c", tolower(*text));
  if (length == 1 && isdigit((unsigned char)*text)) return xformat("digit_%c", *text);
  return length ? split_words(text, length) : xstrdup("empty");
}

/* Without its suffix. A fraction has a name only if it is whole. */
static char *name_number(const struct lexeme *number) {
  bool is_hex = number->length > 2 && tolower((unsigned char)number->start[1]) == 'x';
  size_t length = strspn(number->start, is_hex ? "xX0123456789abcdefABCDEF" : "0123456789");
  const char *rest = number->start + length;
  if (*rest == '.') rest += 1 + strspn(rest + 1, "0");
  if (!length || rest + strspn(rest, "uUlLfF") < number->start + number->length) return NULL;
  char *words = xmemdup(number->start, length);
  for (char *at = words; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  return words;
}

/* Takes the words of both. */
static struct value_name join(char *first, char *second) {
  struct value_name name = {.words = first && second ? xformat("%s_%s", first, second) : NULL};
  free(first);
  free(second);
  return name;
}

static struct value_name name_operation(struct snippet value, const struct lexeme *mark,
                                        size_t row) {
  const char *marks = operators[row].marks;
  if (!operators[row].words[0]) return (struct value_name){0};
  const char *word = operators[row].words[(strchr(marks, *mark->start) - marks) / 2];
  struct snippet right = {mark + 1, value.last};
  /* The words would not show where the parentheses were. */
  if (snippet_operator(snippet_bare(right), "+ -")) return (struct value_name){0};
  struct value_name left =
      join(name_of((struct snippet){value.first, mark - 1}, false).words, xstrdup(word));
  return join(left.words, name_of(right, false).words);
}

static struct value_name name_element(struct snippet pointer, const char *word, bool is_character) {
  struct value_name name = name_of(pointer, is_character);
  return is_character ? name : join(name.words, xstrdup(word));
}

static struct value_name name_call(struct snippet value, bool is_character) {
  const struct lexeme *opening = value.last->partner, *callee = opening - 1;
  if (lexeme_closes(callee) && callee->partner > value.first) callee = callee->partner - 1;
  if (lexeme_is(callee, "static_cast reinterpret_cast const_cast"))
    return name_of(snippet_within(opening), is_character);
  if (lexeme_is(callee, "strlen"))
    return join(name_of(snippet_within(opening), true).words, xstrdup("length"));
  struct value_name name = name_of((struct snippet){callee, callee}, false);
  if (callee - value.first < 2 || !lexeme_is(callee - 1, ". ->") ||
      !lexeme_is(callee, "size length empty front back end"))
    return name;
  if (lexeme_is(callee, "empty")) name = join(xstrdup("is"), name.words);
  return join(name_of((struct snippet){value.first, callee - 2}, true).words, name.words);
}

static bool starts_with_cast(struct snippet value) {
  const struct lexeme *closing = value.first->partner;
  return lexeme_is(value.first, "(") && closing > value.first && closing < value.last &&
         !lexeme_is(value.first + 1, "* (") && !lexeme_is(closing + 1, "[ -> . ++ --");
}

static struct value_name name_unary(struct snippet value, bool is_character) {
  struct snippet rest = {value.first + 1, value.last}, start = {value.first, value.last - 1};
  if (lexeme_is(value.first, "*")) return name_element(rest, "value", is_character);
  if (lexeme_is(value.first, "-")) return join(xstrdup("minus"), name_of(rest, false).words);
  if (lexeme_is(value.first, "sizeof")) return join(name_of(rest, true).words, xstrdup("size"));
  if (lexeme_is(value.first, "++ --")) return name_of(rest, is_character);
  if (lexeme_is(value.first, "! not ~ &")) return (struct value_name){0};
  if (starts_with_cast(value))
    return name_of((struct snippet){value.first->partner + 1, value.last}, is_character);
  if (lexeme_is(value.last, "++ --")) return name_of(start, is_character);
  if (lexeme_closes(value.last) && value.last->partner > value.first) {
    start.last = value.last->partner - 1;
    return lexeme_is(value.last, "]") ? name_element(start, "element", is_character)
                                      : name_call(value, is_character);
  }
  if (lexeme_is(value.last - 1, "-> . ::"))
    return name_of((struct snippet){value.last, value.last}, false);
  return (struct value_name){0};
}

struct value_name name_of(struct snippet value, bool is_character) {
  value = snippet_bare(value);
  const struct lexeme *mark = snippet_operator(value, "="), *only = value.first;
  if (mark) return name_of((struct snippet){value.first, mark - 1}, is_character);
  for (size_t row = 0; row < COUNT_OF(operators); row++)
    if ((mark = snippet_operator(value, operators[row].marks)))
      return name_operation(value, mark, row);
  if (value.first < value.last) return name_unary(value, is_character);
  if (value.first > value.last || only->kind == LEXEME_MARK || only->kind == LEXEME_DIRECTIVE)
    return (struct value_name){0};
  if (lexeme_is(only, "nullptr")) return (struct value_name){.words = xstrdup("null")};
  if (only->kind == LEXEME_WORD)
    return (struct value_name){split_words(only->start, only->length), true};
  return (struct value_name){.words = only->kind == LEXEME_NUMBER ? name_number(only)
                                                                  : name_literal(only)};
}
