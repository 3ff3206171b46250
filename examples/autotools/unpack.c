/* The planted bug is in unpack_repeat. */
#include "unpack.h"

#include <string.h>

enum { HEADER_SIZE = 4, MAX_TEXT = 64 };

static bool unpack_run(char *text, size_t *size, size_t count, char byte) {
  if (*size + count > MAX_TEXT) return false;
  memset(text + *size, byte, count);
  *size += count;
  return true;
}

static bool unpack_repeat(char *text, size_t *size, size_t count) {
  if (2 * *size > MAX_TEXT) return false; /* makes room for one copy, not for `count` */
  for (size_t i = 1; i <= count; i++)
    memcpy(text + i * *size, text, *size);
  *size *= count + 1;
  return true;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool unpack(const char *data, size_t size, FILE *out) {
  if (size < HEADER_SIZE) return false;
  bool has_repeats = memcmp(data, "RLE2", HEADER_SIZE) == 0;
  if (!has_repeats && memcmp(data, "RLE1", HEADER_SIZE) != 0) return false;

  char text[MAX_TEXT];
  size_t text_size = 0;
  for (size_t at = HEADER_SIZE; at + 1 < size; at += 2) {
    char first = data[at], second = data[at + 1];
    bool done = false;
    if (is_digit(first))
      done = unpack_run(text, &text_size, first - '0', second);
    else if (has_repeats && first == '*' && is_digit(second))
      done = unpack_repeat(text, &text_size, second - '0');
    if (!done) return false;
  }
  return fwrite(text, 1, text_size, out) == text_size;
}
