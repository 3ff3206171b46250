/* Models of the functions that search a text for a character, a set of them, or another text. */
#include "runtime/models/text.h"
#include "support/tuning.h"

/* A search that gives a pointer, or null. The real one looked at `read` characters. */
static struct text_search pointer_search(struct passed_labels call, const char *text, size_t read) {
  note_access(pointer_argument(call, 0, text), word(1));
  return (struct text_search){.text = text_of(text, read),
                              .limit = SIZE_MAX,
                              .finds = finds_wanted,
                              .base = (uintptr_t)text,
                              .failure = word(0)};
}

static struct text_search string_search(struct passed_labels call, const char *text,
                                        const char *found) {
  struct text_search search =
      pointer_search(call, text, (found ? (size_t)(found - text) : real_strlen(text)) + 1);
  search.ends_at_zero = true;
  return search;
}

static struct text_search memory_search(struct passed_labels call, const char *text, size_t size,
                                        const char *found) {
  struct text_search search = pointer_search(call, text, found ? (size_t)(found - text) + 1 : size);
  search.limit = size;
  return search;
}

static uint64_t give_search(uint64_t result, const struct text_search *search) {
  bool has_label = search->wanted.label || text_has_label(search->text) ||
                   any_label(search->set, search->set_size);
  return has_label && search->text.read ? give(result, search_result(search)) : result;
}

static char *give_found(const char *found, const struct text_search *search) {
  return (char *)give_search((uintptr_t)found, search);
}

static struct term character_argument(struct passed_labels call, int character) {
  return term_extract(argument(call, 1, character, 32), 0, 8);
}

/* In strchr(alphabet, c) it is the character that can change, and any place may hold it. */
static void look_for(struct text_search *search, struct passed_labels call, int character,
                     size_t readable) {
  search->wanted = character_argument(call, character);
  if (!search->wanted.label || readable <= search->text.read) return;
  search->past_stop = readable - search->text.read;
  search->text.read = readable;
}

MODEL(char *, strchr, const char *text, int character) {
  struct passed_labels call = take_call();
  char *found = REAL(strchr)(text, character);
  if (!run_has_begun()) return found;
  struct text_search search = string_search(call, text, found);
  look_for(&search, call, character, real_strnlen(text, TRACER_SEARCH_ALPHABET) + 1);
  return give_found(found, &search);
}

MODEL(char *, index, const char *text, int character) { return model_strchr(text, character); }

MODEL(void *, memchr, const void *text, int character, size_t size) {
  struct passed_labels call = take_call();
  char *found = REAL(memchr)(text, character, size);
  struct text_search search = memory_search(call, text, size, found);
  look_for(&search, call, character, smaller(size, PAGE - (uintptr_t)text % PAGE));
  if (!found) note_access(pointer_argument(call, 0, text), size_argument(call, 2, size));
  return give_found(found, &search);
}

static struct term finds_wanted_or_end(const struct text_search *search, size_t index,
                                       struct term character) {
  struct term wanted = finds_wanted(search, index, character);
  return term_or(wanted, term_with(OP_EQ, character, 0));
}

#define MODEL_CERTAIN_SEARCH(name, test)                                                           \
  MODEL(char *, name, const char *text, int character) {                                           \
    struct passed_labels call = take_call();                                                       \
    char *found = REAL(name)(text, character);                                                     \
    struct text_search search = pointer_search(call, text, found - text + 1);                      \
    search.wanted = character_argument(call, character);                                           \
    search.finds = test;                                                                           \
    return give_found(found, &search);                                                             \
  }

MODEL_CERTAIN_SEARCH(strchrnul, finds_wanted_or_end)
MODEL_CERTAIN_SEARCH(rawmemchr, finds_wanted)

/* The last match wins, so each one in turn overrides those before it. */
static char *give_last(struct passed_labels call, const char *text, size_t size, int character,
                       char *found) {
  struct term wanted = character_argument(call, character), result = word((uintptr_t)found);
  note_access(pointer_argument(call, 0, text), word(1));
  if (!wanted.label && !any_label(text, size)) return found;
  size_t first = size - smaller(size, TRACER_SEARCH_BACKWARD);
  if (found >= text + first) result = word(0);
  for (const char *at = text + first; at < text + size; at++)
    result = term_select(term_binary(OP_EQ, term_at(at, 1), wanted), word((uintptr_t)at), result);
  return give_pointer(found, result);
}

MODEL(char *, strrchr, const char *text, int character) {
  struct passed_labels call = take_call();
  size_t size = real_strlen(text) + ((char)character == 0);
  return give_last(call, text, size, character, REAL(strrchr)(text, character));
}

MODEL(char *, rindex, const char *text, int character) { return model_strrchr(text, character); }

MODEL(void *, memrchr, const void *text, int character, size_t size) {
  struct passed_labels call = take_call();
  return give_last(call, text, size, character, REAL(memrchr)(text, character, size));
}

/* Neighbours in the set, such as the digits, are tested as one range. */
static struct term finds_member(const struct text_search *search, size_t index,
                                struct term character) {
  (void)index;
  const uint8_t *set = (const uint8_t *)search->set;
  struct term any = constant(0, 1);
  for (size_t first = 0, last; first < search->set_size; first = last + 1) {
    for (last = first; last + 1 < search->set_size && set[last + 1] == set[last] + 1;)
      last++;
    any = term_or(any, term_within(character, set[first], set[last]));
  }
  return any;
}

static struct term finds_non_member(const struct text_search *search, size_t index,
                                    struct term character) {
  return term_not(finds_member(search, index, character));
}

/* The length of the text's start that is all inside the set, or all outside it. */
static struct text_search span_search(const char *text, const char *set, size_t length,
                                      bool inside) {
  return (struct text_search){.text = text_of(text, length + 1),
                              .limit = SIZE_MAX,
                              .finds = inside ? finds_non_member : finds_member,
                              .set = set,
                              .set_size = real_strlen(set) + !inside};
}

#define MODEL_SPAN(name, inside)                                                                   \
  MODEL(size_t, name, const char *text, const char *set) {                                         \
    note_access(pointer_argument(take_call(), 0, text), word(1));                                  \
    size_t length = REAL(name)(text, set);                                                         \
    struct text_search search = span_search(text, set, length, inside);                            \
    return give_search(length, &search);                                                           \
  }

MODEL_SPAN(strspn, true)
MODEL_SPAN(strcspn, false)

MODEL(char *, strpbrk, const char *text, const char *set) {
  struct passed_labels call = take_call();
  char *found = REAL(strpbrk)(text, set);
  struct text_search search = string_search(call, text, found);
  search.finds = finds_member;
  search.set = set;
  search.set_size = real_strlen(set);
  return give_found(found, &search);
}

/* The caller will cut the text here, so the path depends on where that is. */
static char *pin_span(char *text, const char *set, bool inside) {
  size_t length = (inside ? REAL(strspn) : REAL(strcspn))(text, set);
  struct text_search search = span_search(text, set, length, inside);
  if (text_has_label(search.text)) record_value(search_result(&search));
  return text + length;
}

static void before_cut(char *token, const char *set) {
  char *end = pin_span(token, set, false);
  if (*end) clear_labels(end, 1);
}

MODEL(char *, strtok_r, char *text, const char *set, char **rest) {
  take_call();
  char *start = text ? text : *rest;
  if (start) before_cut(pin_span(start, set, true), set);
  return REAL(strtok_r)(text, set, rest);
}

MODEL(char *, strtok, char *text, const char *set) {
  static char *rest;
  return model_strtok_r(text, set, &rest);
}

MODEL(char *, strsep, char **rest, const char *set) {
  take_call();
  if (*rest) before_cut(*rest, set);
  return REAL(strsep)(rest, set);
}

static struct term matches_at(const struct text_search *search, size_t index, bool ignores_case) {
  struct term all = constant(1, 1), a;
  if (search->limit - index < search->set_size) return constant(0, 1);
  for (size_t i = 0; i < search->set_size && !is_constant(all, 0); i++) {
    if (!text_peek(search->text, index + i, &a)) return constant(0, 1);
    struct term b = term_at(search->set + i, 1);
    all = term_and(all, ignores_case ? same_letter(a, b) : term_binary(OP_EQ, a, b));
  }
  return all;
}

static struct term finds_needle(const struct text_search *search, size_t index,
                                struct term character) {
  (void)character;
  return matches_at(search, index, false);
}

static struct term finds_needle_in_any_case(const struct text_search *search, size_t index,
                                            struct term character) {
  (void)character;
  return matches_at(search, index, true);
}

#define MODEL_NEEDLE_SEARCH(name, test)                                                            \
  MODEL(char *, name, const char *text, const char *needle) {                                      \
    struct passed_labels call = take_call();                                                       \
    char *found = REAL(name)(text, needle);                                                        \
    struct text_search search = string_search(call, text, found);                                  \
    search.finds = test;                                                                           \
    return give_needle(found, &search, needle, real_strlen(needle));                               \
  }

static char *give_needle(char *found, struct text_search *search, const char *needle, size_t size) {
  search->set = needle;
  search->set_size = size;
  if (!size || size > TRACER_SEARCH_NEEDLE) return found;
  if (found) search->text.read += search->past_stop = size - 1;
  return give_found(found, search);
}

MODEL_NEEDLE_SEARCH(strstr, finds_needle)
MODEL_NEEDLE_SEARCH(strcasestr, finds_needle_in_any_case)

MODEL(void *, memmem, const void *text, size_t size, const void *needle, size_t needle_size) {
  struct passed_labels call = take_call();
  char *found = REAL(memmem)(text, size, needle, needle_size);
  struct text_search search = memory_search(call, text, size, found);
  search.finds = finds_needle;
  return give_needle(found, &search, needle, needle_size);
}
