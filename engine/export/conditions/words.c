#include "engine/export/conditions/words.h"

#include "engine/api/names.h"
#include "engine/export/conditions/names.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_WORDS = 6, SHORTEST_CUT_NAME = 2 };

#define ARITHMETIC "+ - * / % << >> & | ^"
#define COMPARISONS "< <= > >= == !="

static const struct relation {
  const char *mark, *words, *opposite, *mirrored;
} relations[] = {
    {"==", "is", "!=", "=="},     {"!=", "is_not", "==", "!="},    {"<", "is_below", ">=", ">"},
    {">", "is_above", "<=", "<"}, {"<=", "is_at_most", ">", ">="}, {">=", "is_at_least", "<", "<="},
};

static const struct relation *relation_of(const struct lexeme *mark) {
  const struct relation *relation = relations;
  while (!lexeme_is(mark, relation->mark))
    relation++;
  return relation;
}

static const struct relation *relation_named(const char *mark) {
  return relation_of(&(struct lexeme){.start = mark, .length = strlen(mark)});
}

static size_t count_words(const char *words) {
  size_t count = *words != 0;
  for (; *words; words++)
    count += *words == '_';
  return count;
}

static char *if_short(char *words) {
  if (!words || count_words(words) <= MAX_WORDS) return words;
  free(words);
  return NULL;
}

/* A long name mostly starts with its library's prefix, which can go. */
static bool cut(struct value_name *name, const char **words) {
  if (!name->is_identifier || count_words(*words) <= SHORTEST_CUT_NAME) return false;
  *words = strchr(*words, '_') + 1;
  return true;
}

/* Frees both names. The object may be one of no words. */
static char *sentence(struct value_name subject, const char *verb, struct value_name object) {
  char *words = NULL;
  const char *first = subject.words, *last = object.words;
  while (first && last &&
         !(words = if_short(xformat("%s_%s%s%s", first, verb, *last ? "_" : "", last)))) {
    if (text_after(verb, "is_") && *last)
      verb = text_after(verb, "is_");
    else if (!cut(&object, &last) && !cut(&subject, &first))
      break;
  }
  free(subject.words);
  free(object.words);
  return words;
}

static char *statement(struct value_name subject, const char *verb) {
  return sentence(subject, verb, (struct value_name){.words = xstrdup("")});
}

static char *relate(struct snippet left, const char *verb, struct snippet right) {
  return sentence(name_of(left, snippet_bare(right).last->kind == LEXEME_CHARACTER), verb,
                  name_of(right, false));
}

static struct snippet before(struct snippet snippet, const struct lexeme *mark) {
  return snippet_bare((struct snippet){snippet.first, mark - 1});
}

static struct snippet after(struct snippet snippet, const struct lexeme *mark) {
  return snippet_bare((struct snippet){mark + 1, snippet.last});
}

static bool is_constant(struct snippet snippet) {
  return snippet.first == snippet.last &&
         (snippet.first->kind != LEXEME_WORD || lexeme_is(snippet.first, "NULL nullptr"));
}

static bool is_call(struct snippet snippet) {
  return lexeme_is(snippet.last, ")") && snippet.last->partner > snippet.first;
}

/* What it means that strcmp gives no 0, or that some of a mask's bits are set. */
static char *words_of_idiom(struct snippet snippet, bool is_nonzero) {
  const struct lexeme *mask = snippet_operator(snippet, "&");
  if (mask && !snippet_operator(snippet, "| ^ " COMPARISONS))
    return relate(before(snippet, mask), is_nonzero ? "has" : "lacks", after(snippet, mask));
  if (!is_call(snippet) || snippet.last->partner != snippet.first + 1 ||
      !lexeme_is(snippet.first, "strcmp strncmp memcmp strcasecmp strncasecmp"))
    return NULL;
  struct snippet arguments = snippet_within(snippet.first + 1);
  const struct lexeme *comma = snippet_operator(arguments, ",");
  if (comma && !lexeme_is(snippet.first, "strcmp strcasecmp")) {
    arguments.last = comma - 1;
    comma = snippet_operator(arguments, ",");
  }
  return comma ? relate(before(arguments, comma), is_nonzero ? "differs_from" : "matches",
                        after(arguments, comma))
               : NULL;
}

static char *words_of_comparison(struct snippet left, const struct relation *relation,
                                 struct snippet right) {
  if (is_constant(left) && !is_constant(right))
    return words_of_comparison(right, relation_named(relation->mirrored), left);
  bool is_equality = strcmp(relation->mark, relation->mirrored) == 0;
  char *idiom = is_equality && is_constant(right) && lexeme_is(right.first, "0")
                    ? words_of_idiom(left, *relation->mark == '!')
                    : NULL;
  /* `fclose(file) == 0` and `sscanf(text, "%d", &n) == 1` say nothing of what a caller sees. */
  bool is_status = is_equality && is_call(left) && !lexeme_is(left.last - 1, "(") &&
                   !lexeme_is(left.first, "strlen sizeof") && right.first->kind == LEXEME_NUMBER;
  return idiom || is_status ? idiom : relate(left, relation->words, right);
}

/* `is_array(item)` and `node->ToText()` ask what a thing is, `ToInt(text, &n)` whether a value is
 * such, and `FirstChild()` whether there is one. Null for other calls. */
static char *words_of_question(struct snippet call, bool value) {
  const struct lexeme *callee = call.last->partner - 1;
  struct snippet arguments = snippet_within(call.last->partner);
  char *function = name_of((struct snippet){callee, callee}, false).words;
  if (!function) return NULL;
  bool has_arguments = arguments.first <= arguments.last;
  bool is_member = callee - call.first >= 2 && lexeme_is(callee - 1, ". ->");
  const char *is = strstr(function, "_is_"), *target = text_after(function, "to_");
  const char *verb = value ? "is" : "is_not";
  struct value_name subject = {0};
  if (target && has_arguments)
    subject.words = xstrdup("value");
  else if (target && is_member)
    subject = name_of((struct snippet){call.first, callee - 2}, false);
  else if (is && !is_member && arguments.first == arguments.last)
    subject = name_of(arguments, false), target = is + strlen("_is_");
  char *words =
      subject.words ? sentence(subject, verb, (struct value_name){.words = xstrdup(target)}) : NULL;
  if (!target && !has_arguments && name_has(function, "first last next previous parent child root"))
    words = if_short(xformat("there_is_%s_%s", value ? "a" : "no", function));
  const struct lexeme *comma = snippet_operator(arguments, ",");
  if (!words && comma && name_ends_in(function, "equal equals"))
    words = statement(name_of(after(arguments, comma), false), value ? "matches" : "differs");
  if (!words && !value && text_after(function, "find_"))
    words = if_short(xformat("%s_is_missing", function + strlen("find_")));
  free(function);
  return words;
}

/* For `text` just after `text = node->ToText();`, the words for that call. Or null. */
static char *words_of_origin(const struct lexeme *variable, bool value) {
  for (const struct lexeme *at = variable - 1;
       at->kind != LEXEME_DIRECTIVE && !lexeme_is(at, "{ }"); at--) {
    if (!lexeme_is(at, "=") || at[-1].length != variable->length ||
        memcmp(at[-1].start, variable->start, variable->length) != 0)
      continue;
    struct snippet origin = {at + 1, at};
    while (origin.last < variable && !lexeme_is(origin.last + 1, ";"))
      origin.last++;
    bool is_plain = is_call(origin) && !snippet_operator(origin, ARITHMETIC " ? && ||");
    return is_plain ? words_of_question(origin, value) : NULL;
  }
  return NULL;
}

static char *words_of_truth(struct snippet snippet, bool value) {
  char *words = words_of_idiom(snippet, value);
  if (!words && is_call(snippet) && !snippet_operator(snippet, ARITHMETIC) &&
      !lexeme_is(snippet.first, "*"))
    words = words_of_question(snippet, value);
  if (!words && snippet.first == snippet.last) words = words_of_origin(snippet.first, value);
  if (words) return words;
  struct value_name name = name_of(snippet, false);
  /* json_is_object(x) says it all, but is_object(x) + 1 does not. */
  bool is_plain = name.words && (name.is_identifier ||
                                 (is_call(snippet) && lexeme_is(snippet.last - 2, "empty")));
  const char *is = !is_plain                       ? NULL
                   : text_after(name.words, "is_") ? name.words
                                                   : strstr(name.words, "_is_");
  if (!is && is_call(snippet)) return statement(name, value ? "is_true" : "is_false");
  if (!is) return statement(name, value ? "is_set" : "is_unset");
  const char *rest = strchr(is + 1, '_');
  words = xformat("%.*s%s%s", (int)(rest - name.words), name.words, value ? "" : "_not", rest);
  free(name.words);
  return if_short(words);
}

/* If both sides are known, the second alone is still true. */
static char *words_of_both(struct snippet snippet, const struct lexeme *mark, bool value) {
  bool are_known = lexeme_is(mark, "&& and") == value;
  char *first = words_of_condition(before(snippet, mark), value);
  char *second = words_of_condition(after(snippet, mark), value);
  char *both = first && second
                   ? if_short(xformat("%s_%s_%s", first, are_known ? "and" : "or", second))
                   : NULL;
  free(first);
  if (!both && are_known) return second;
  free(second);
  return both;
}

bool words_simplify(struct snippet *condition, bool value) {
  for (*condition = snippet_bare(*condition);
       condition->first < condition->last && lexeme_is(condition->first, "! not") &&
       !snippet_operator(*condition, ARITHMETIC " " COMPARISONS " && || and or ? , =");
       *condition = after(*condition, condition->first))
    value = !value;
  return value;
}

char *words_of_condition(struct snippet condition, bool value) {
  value = words_simplify(&condition, value);
  if (condition.first > condition.last || snippet_operator(condition, "? , ;")) return NULL;
  const struct lexeme *mark = snippet_operator(condition, "=");
  if (mark) return words_of_truth(before(condition, mark), value);
  if ((mark = snippet_operator(condition, "|| or")) ||
      (mark = snippet_operator(condition, "&& and")))
    return words_of_both(condition, mark, value);
  if (snippet_operator(condition, "& | ^") || !((mark = snippet_operator(condition, "== !=")) ||
                                                (mark = snippet_operator(condition, COMPARISONS))))
    return words_of_truth(condition, value);
  const struct relation *relation = relation_of(mark);
  return words_of_comparison(before(condition, mark),
                             value ? relation : relation_named(relation->opposite),
                             after(condition, mark));
}

char *words_of_boundary(struct snippet left, struct snippet right, enum boundary_side side) {
  static const char *const verbs[] = {"is", "is_just_below", "is_just_above"};
  left = snippet_bare(left), right = snippet_bare(right);
  if (is_constant(left) && !is_constant(right))
    return words_of_boundary(right, left, side ? SIDE_BELOW + SIDE_ABOVE - side : SIDE_EQUAL);
  char *end = NULL;
  uint64_t number = strtoull(right.first->start, &end, 0);
  if (!side || !is_constant(right) || end != right.first->start + right.first->length ||
      number > INT32_MAX)
    return relate(left, verbs[side], right);
  number += side == SIDE_BELOW ? -1 : 1;
  char *words = number == UINT64_MAX                   ? xstrdup("minus_1")
                : text_after(right.first->start, "0x") ? xformat("0x%" PRIx64, number)
                                                       : xformat("%" PRIu64, number);
  return sentence(name_of(left, false), "is", (struct value_name){.words = words});
}

char *words_of_case(struct snippet value, struct snippet label) {
  const struct lexeme *mask = snippet_operator(value, "&");
  if (mask && is_constant(after(value, mask))) value = before(value, mask);
  return label.first > label.last ? statement(name_of(value, true), "matches_no_case")
                                  : relate(value, "is", label);
}
