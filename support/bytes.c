#include "support/bytes.h"

#include "support/hash.h"

#include <string.h>

static void set_size(struct bytes *bytes, size_t size) {
  bytes->data = vec_grow(bytes->data, &bytes->capacity, size + 1, 1);
  bytes->size = size;
  bytes->data[size] = 0;
}

void bytes_append(struct bytes *bytes, const void *data, size_t size) {
  set_size(bytes, bytes->size + size);
  if (size) memcpy(bytes->data + bytes->size - size, data, size);
}

void bytes_printf(struct bytes *bytes, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvformat(format, arguments);
  va_end(arguments);
  bytes_append(bytes, text, strlen(text));
  free(text);
}

void bytes_resize(struct bytes *bytes, size_t size) {
  size_t old_size = bytes->size;
  set_size(bytes, size);
  if (size > old_size) memset(bytes->data + old_size, 0, size - old_size);
}

struct bytes bytes_copy(const void *data, size_t size) {
  return (struct bytes){xmemdup(data, size), size, size + 1};
}

bool bytes_equal(const struct bytes *a, const struct bytes *b) {
  return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

uint64_t bytes_hash(const struct bytes *bytes, uint64_t seed) {
  return hash_bytes(bytes_text(bytes), bytes->size, seed);
}

void bytes_free(struct bytes *bytes) {
  free(bytes->data);
  *bytes = (struct bytes){0};
}
