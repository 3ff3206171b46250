#include "engine/api/literals.h"

#include "support/c_string.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LINE_COLUMNS = 80 }; /* after so many, a literal goes on in the next line */

uint64_t number_in(const struct slot *slot, const uint8_t *data, size_t size) {
  uint64_t bits = 0;
  size_t width = slot->size < sizeof bits ? slot->size : sizeof bits;
  if (size) memcpy(&bits, data, size < width ? size : width);
  if (slot->flags & SLOT_SIGNED && width && width < sizeof bits && bits >> (8 * width - 1))
    bits |= UINT64_MAX << 8 * width;
  return bits;
}

/* With the fewest digits that give the same number back. */
static void append_floating(struct bytes *sink, size_t size, uint64_t bits) {
  float narrow;
  double number;
  memcpy(&narrow, &bits, sizeof narrow);
  memcpy(&number, &bits, sizeof number);
  bool is_narrow = size == sizeof narrow;
  if (is_narrow) number = narrow;
  if (!isfinite(number)) {
    bytes_printf(sink, "%s%s%s", is_narrow ? "" : "(double)", signbit(number) ? "-" : "",
                 isnan(number) ? "NAN" : "INFINITY");
    return;
  }
  for (int digits = 6;; digits++) {
    char *text = xformat("%.*g", digits, number);
    bool is_exact = is_narrow ? strtof(text, NULL) == narrow : strtod(text, NULL) == number;
    if (is_exact)
      bytes_printf(sink, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", is_narrow ? "f" : "");
    free(text);
    if (is_exact) return;
  }
}

void append_number(struct bytes *sink, const struct slot *slot, uint64_t bits) {
  if (slot->flags & SLOT_FLOATING)
    append_floating(sink, slot->size, bits);
  else if (slot->size == 1 && bits >= ' ' && bits <= '~' && !strchr("'\\", (int)bits))
    bytes_printf(sink, "'%c'", (int)bits);
  else if (!(slot->flags & SLOT_SIGNED))
    bytes_printf(sink, "%" PRIu64 "%s", bits, bits > INT32_MAX ? "u" : "");
  else if ((int64_t)bits == INT64_MIN)
    bytes_printf(sink, "INT64_MIN");
  else
    bytes_printf(sink, "%" PRId64, (int64_t)bits);
}

void append_string(struct bytes *sink, const uint8_t *data, size_t size) {
  char *literal = c_string_of(data, size);
  bytes_append(sink, literal, strlen(literal));
  free(literal);
}

void append_initialiser(struct bytes *sink, const struct slot *slot, const uint8_t *data,
                        size_t count, bool may_be_string) {
  if (slot->size == 1 && may_be_string) {
    append_string(sink, data, count);
    return;
  }
  size_t line_start = sink->size;
  bytes_printf(sink, count ? "{" : "{0");
  for (size_t i = 0; i < count; i++) {
    bool wraps = sink->size - line_start > LINE_COLUMNS;
    if (i) bytes_printf(sink, wraps ? ",\n      " : ", ");
    if (wraps) line_start = sink->size;
    append_number(sink, slot, number_in(slot, data + i * slot->size, slot->size));
  }
  bytes_printf(sink, "}");
}
