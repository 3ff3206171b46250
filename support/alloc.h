/* Allocation that cannot fail, and growing arrays. Running out of memory ends the program. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Prints "PROGRAM: message" and exits with status 2. */
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);

NEVER_NULL void *xcalloc(size_t count, size_t size);
/* The size is a multiple of the alignment. */
NEVER_NULL void *xcalloc_aligned(size_t alignment, size_t size);
NEVER_NULL void *xrealloc(void *block, size_t count, size_t size);
/* The copy is followed by a zero byte. */
NEVER_NULL void *xmemdup(const void *bytes, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL char *xformat(const char *format, ...) PRINTF_LIKE(1, 2);
NEVER_NULL char *xvformat(const char *format, va_list arguments);

/* A growing array; all zero is an empty one. */
#define VEC(type)                                                                                  \
  struct {                                                                                         \
    __typeof__(type) *items;                                                                       \
    size_t count, capacity;                                                                        \
  }

NEVER_NULL void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size);

#define VEC_RESERVE(vec, needed)                                                                   \
  ((vec)->items = vec_grow((vec)->items, &(vec)->capacity, (needed), sizeof *(vec)->items))
#define VEC_PUSH(vec, ...)                                                                         \
  do {                                                                                             \
    __typeof__(*(vec)->items) vec_item = (__VA_ARGS__);                                            \
    VEC_RESERVE(vec, (vec)->count + 1);                                                            \
    (vec)->items[(vec)->count++] = vec_item;                                                       \
  } while (0)
#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
/* qsort and bsearch, which may not be given the null of an empty array. */
#define VEC_SORT(vec, compare)                                                                     \
  ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)
#define VEC_FIND(vec, key, compare)                                                                \
  ((vec)->count ? bsearch(key, (vec)->items, (vec)->count, sizeof *(vec)->items, compare) : NULL)
/* `item` points to each element in turn. */
#define VEC_EACH(item, vec)                                                                        \
  for (__typeof__(*(vec)->items) *(item) = (vec)->items;                                           \
       (item) && (item) < (vec)->items + (vec)->count; (item)++)

/* Strings that the list owns. A null follows the last, so a list that is not empty is an argv. */
typedef VEC(char *) strings_t;

void strings_add(strings_t *list, const char *text);
void strings_add_all(strings_t *list, const strings_t *more);
void strings_addf(strings_t *list, const char *format, ...) PRINTF_LIKE(2, 3);
/* Whether one of the list's shell patterns matches the word, in upper or lower case. */
bool strings_match(const strings_t *patterns, const char *word);
void strings_sort(strings_t *list);
void strings_free(strings_t *list);
