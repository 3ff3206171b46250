/* Models of the functions that measure and copy strings, and those of ctype.h. */
#include "runtime/models/text.h"
#include "runtime/trace/objects.h"

#include <ctype.h>
#include <wchar.h>

static size_t give_length(struct passed_labels call, const void *text, unsigned unit, size_t length,
                          size_t limit) {
  note_access(pointer_argument(call, 0, text), word(unit));
  return give(length, text_length(text, unit, length, limit));
}

MODEL(size_t, strlen, const char *text) {
  struct passed_labels call = take_call();
  return give_length(call, text, 1, REAL(strlen)(text), SIZE_MAX);
}

MODEL(size_t, strnlen, const char *text, size_t limit) {
  struct passed_labels call = take_call();
  return give_length(call, text, 1, REAL(strnlen)(text, limit), limit);
}

MODEL(size_t, wcslen, const wchar_t *text) {
  struct passed_labels call = take_call();
  return give_length(call, text, sizeof *text, REAL(wcslen)(text), SIZE_MAX);
}

enum copy_manner { APPENDS = 1, PADS = 2 };

/* Labels what a function like strcpy is about to write, and asks whether it could write more than
 * there is room for. Returns the length of what it copies. */
static struct term before_copy(struct passed_labels call, char *to, const char *from,
                               struct term limit, unsigned manner) {
  if (!run_has_begun()) return word(0);
  size_t start = manner & APPENDS ? real_strlen(to) : 0, length = real_strnlen(from, limit.bits);
  struct term copied = text_length(from, 1, length, limit.bits);
  struct term written = manner & PADS || limit.label ? limit : term_with(OP_ADD, copied, 1);
  if (manner & APPENDS) written = term_binary(OP_ADD, written, text_length(to, 1, start, SIZE_MAX));
  note_access(pointer_argument(call, 0, to), written);
  note_access(pointer_argument(call, 1, from), word(1));
  record_value(limit);
  shadow_clear(to + start, manner & PADS ? limit.bits : length + 1);
  shadow_copy(to + start, from, length + (length < limit.bits));
  return copied;
}

/* Those that return the end of the copy. */
static char *after_copy(char *to, struct term copied, char *result) {
  return result == to ? result : give_pointer(result, term_with(OP_ADD, copied, (uintptr_t)to));
}

#define MODEL_COPY(name, manner)                                                                   \
  MODEL(char *, name, char *to, const char *from) {                                                \
    struct term copied = before_copy(take_call(), to, from, word(SIZE_MAX), manner);               \
    return after_copy(to, copied, REAL(name)(to, from));                                           \
  }                                                                                                \
  MODEL(char *, __##name##_chk, char *to, const char *from, size_t room) {                         \
    struct term copied = before_copy(take_call(), to, from, word(SIZE_MAX), manner);               \
    return after_copy(to, copied, REAL(__##name##_chk)(to, from, room));                           \
  }

#define MODEL_LIMITED_COPY(name, manner)                                                           \
  MODEL(char *, name, char *to, const char *from, size_t limit) {                                  \
    struct passed_labels call = take_call();                                                       \
    struct term copied = before_copy(call, to, from, size_argument(call, 2, limit), manner);       \
    return after_copy(to, copied, REAL(name)(to, from, limit));                                    \
  }                                                                                                \
  MODEL(char *, __##name##_chk, char *to, const char *from, size_t limit, size_t room) {           \
    struct passed_labels call = take_call();                                                       \
    struct term copied = before_copy(call, to, from, size_argument(call, 2, limit), manner);       \
    return after_copy(to, copied, REAL(__##name##_chk)(to, from, limit, room));                    \
  }

MODEL_COPY(strcpy, 0)
MODEL_COPY(stpcpy, 0)
MODEL_COPY(strcat, APPENDS)
MODEL_LIMITED_COPY(strncpy, PADS)
MODEL_LIMITED_COPY(stpncpy, PADS)
MODEL_LIMITED_COPY(strncat, APPENDS)

/* For strlcpy and strlcat, of glibc 2.38 or libbsd. Their `size` counts the terminator and what is
 * there already. Returns the length that they try to make. */
static struct term before_sized_copy(struct passed_labels call, char *to, const char *from,
                                     size_t size, unsigned manner) {
  if (!run_has_begun()) return word(0);
  size_t start = manner & APPENDS ? real_strnlen(to, size) : 0;
  struct term kept = manner & APPENDS ? text_length(to, 1, start, size) : word(0);
  struct term whole = term_binary(OP_ADD, kept, text_length(from, 1, real_strlen(from), SIZE_MAX));
  struct term limit = term_with(OP_SUB, size_argument(call, 2, size), start + 1);
  if (start < size) before_copy(call, to, from, limit, manner);
  return whole;
}

#define MODEL_SIZED_COPY(name, manner)                                                             \
  MODEL(size_t, name, char *to, const char *from, size_t size) {                                   \
    struct term whole = before_sized_copy(take_call(), to, from, size, manner);                    \
    return give(REAL(name)(to, from, size), whole);                                                \
  }                                                                                                \
  MODEL(size_t, __##name##_chk, char *to, const char *from, size_t size, size_t room) {            \
    struct term whole = before_sized_copy(take_call(), to, from, size, manner);                    \
    return give(REAL(__##name##_chk)(to, from, size, room), whole);                                \
  }

MODEL_SIZED_COPY(strlcpy, 0)
MODEL_SIZED_COPY(strlcat, APPENDS)

MODEL(wchar_t *, wcscpy, wchar_t *to, const wchar_t *from) {
  take_call();
  copy_labels(to, from, (REAL(wcslen)(from) + 1) * sizeof *to);
  return REAL(wcscpy)(to, from);
}

static char *duplicated(struct term from, struct term limit, char *copy) {
  if (!copy || !run_has_begun()) return copy;
  note_access(from, word(1));
  record_value(limit);
  shadow_copy(copy, (const char *)from.bits, smaller(real_strlen(copy) + 1, limit.bits));
  return copy;
}

MODEL(char *, strdup, const char *text) {
  struct term from = pointer_argument(take_call(), 0, text);
  return duplicated(from, word(SIZE_MAX), REAL(strdup)(text));
}

MODEL(char *, strndup, const char *text, size_t limit) {
  struct passed_labels call = take_call();
  struct term from = pointer_argument(call, 0, text), most = size_argument(call, 1, limit);
  return duplicated(from, most, REAL(strndup)(text, limit));
}

/* An optimised program looks these up in the locale's tables itself. So do the models. */
static struct term look_up(const void *table, unsigned size, struct term character) {
  if (!character.label || (int)character.bits < -128 || (int)character.bits > 255)
    return constant(0, 8 * size);
  objects_add((const char *)table - 128 * size, word(384 * size), STORAGE_CONSTANT);
  struct term address = term_with(OP_MUL, term_resize(character, 64, true), size);
  address = term_with(OP_ADD, address, (uintptr_t)table);
  return address_load(address, term_at((const void *)address.bits, size));
}

#define MODEL_CLASS(name)                                                                          \
  MODEL(int, is##name, int character) {                                                            \
    struct term classes = look_up(*__ctype_b_loc(), 2, argument(take_call(), 0, character, 32));   \
    classes = term_resize(term_with(OP_AND, classes, _IS##name), 32, false);                       \
    return give_int(REAL(is##name)(character), classes);                                           \
  }

MODEL_CLASS(alnum)
MODEL_CLASS(alpha)
MODEL_CLASS(blank)
MODEL_CLASS(cntrl)
MODEL_CLASS(digit)
MODEL_CLASS(graph)
MODEL_CLASS(lower)
MODEL_CLASS(print)
MODEL_CLASS(punct)
MODEL_CLASS(space)
MODEL_CLASS(upper)
MODEL_CLASS(xdigit)

#define MODEL_CASE(name)                                                                           \
  MODEL(int, name, int character) {                                                                \
    struct term mapped =                                                                           \
        look_up(*__ctype_##name##_loc(), 4, argument(take_call(), 0, character, 32));              \
    return give_int(REAL(name)(character), mapped);                                                \
  }

MODEL_CASE(tolower)
MODEL_CASE(toupper)
