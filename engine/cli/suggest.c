#include "engine/cli/suggest.h"

#include "support/alloc.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NAME = 64 };

static size_t edit_distance(const char *a, const char *b) {
  size_t row[MAX_NAME + 1], size = strnlen(b, MAX_NAME);
  for (size_t j = 0; j <= size; j++)
    row[j] = j;
  for (; *a; a++) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= size; j++) {
      size_t best = diagonal + (tolower((unsigned char)*a) != b[j - 1]);
      diagonal = row[j];
      if (row[j] + 1 < best) best = row[j] + 1;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  }
  return row[size];
}

char *suggest_name(const char *wrong, const char *prefix, const char *const *names, size_t count) {
  const char *nearest = NULL;
  size_t least = strlen(wrong) / 2 + 2;
  for (size_t i = 0; i < count; i++) {
    size_t distance = edit_distance(wrong, names[i]);
    if (distance < least) least = distance, nearest = names[i];
  }
  return nearest ? xformat(" Did you mean %s%s?", prefix, nearest) : xstrdup("");
}
