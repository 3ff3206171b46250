#include "support/alloc.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

void die(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  fprintf(stderr, "%s: ", program_invocation_short_name);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(2);
}

static void *or_die(void *block) {
  if (!block) die("out of memory");
  return block;
}

void *xcalloc(size_t count, size_t size) { return or_die(calloc(count ? count : 1, size)); }

void *xcalloc_aligned(size_t alignment, size_t size) {
  return memset(or_die(aligned_alloc(alignment, size)), 0, size);
}

void *xrealloc(void *block, size_t count, size_t size) {
  return or_die(reallocarray(block, count ? count : 1, size));
}

void *xmemdup(const void *bytes, size_t size) {
  char *copy = or_die(malloc(size + 1));
  if (size) memcpy(copy, bytes, size);
  copy[size] = 0;
  return copy;
}

char *xstrdup(const char *text) { return xmemdup(text, strlen(text)); }

char *xvformat(const char *format, va_list arguments) {
  char *text = NULL;
  return or_die(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xformat(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvformat(format, arguments);
  va_end(arguments);
  return text;
}

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
  if (items && needed <= *capacity) return items;
  *capacity = needed > 2 * *capacity ? needed + 7 : 2 * *capacity;
  return xrealloc(items, *capacity, item_size);
}

static void strings_take(strings_t *list, char *text) {
  VEC_RESERVE(list, list->count + 2);
  list->items[list->count++] = text;
  list->items[list->count] = NULL;
}

void strings_add(strings_t *list, const char *text) { strings_take(list, xstrdup(text)); }

void strings_add_all(strings_t *list, const strings_t *more) {
  VEC_EACH (text, more)
    strings_add(list, *text);
}

void strings_addf(strings_t *list, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  strings_take(list, xvformat(format, arguments));
  va_end(arguments);
}

bool strings_match(const strings_t *patterns, const char *word) {
  VEC_EACH (pattern, patterns)
    if (fnmatch(*pattern, word, FNM_CASEFOLD) == 0) return true;
  return false;
}

static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(strings_t *list) { VEC_SORT(list, by_text); }

void strings_free(strings_t *list) {
  VEC_EACH (text, list)
    free(*text);
  VEC_FREE(list);
}
