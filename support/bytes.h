/* A growing run of bytes. All zero is an empty one; once anything has been appended, a zero byte
 * follows the last, so text can be read as a string. */
#pragma once

#include "support/alloc.h"

#include <stdbool.h>
#include <stdint.h>

struct bytes {
  uint8_t *data;
  size_t size, capacity;
};

void bytes_append(struct bytes *bytes, const void *data, size_t size);
void bytes_printf(struct bytes *bytes, const char *format, ...) PRINTF_LIKE(2, 3);
/* New bytes are zero. */
void bytes_resize(struct bytes *bytes, size_t size);
struct bytes bytes_copy(const void *data, size_t size);
bool bytes_equal(const struct bytes *a, const struct bytes *b);
uint64_t bytes_hash(const struct bytes *bytes, uint64_t seed);
void bytes_free(struct bytes *bytes);

static inline const char *bytes_text(const struct bytes *bytes) {
  return bytes->data ? (const char *)bytes->data : "";
}
