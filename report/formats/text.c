#include "report/formats/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

json_t *text_json(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = text_vprintable(format, arguments);
  va_end(arguments);
  return text_into_json(text);
}

json_t *text_into_json(char *text) {
  json_t *string = text ? json_string(text) : json_null();
  free(text);
  return string;
}

static void append_keeping_layout(struct bytes *sink, const char *text, size_t size) {
  size_t start = 0;
  for (size_t at = 0; at < size; at++) {
    if (text[at] != '\n' && text[at] != '\t') continue;
    text_append_printable(sink, text + start, at - start);
    bytes_append(sink, text + at, 1);
    start = at + 1;
  }
  text_append_printable(sink, text + start, size - start);
}

void text_append_lines(struct bytes *sink, const char *text, size_t limit) {
  size_t size = strlen(text);
  if (size <= limit) {
    append_keeping_layout(sink, text, size);
    return;
  }
  size_t head = limit / 4, tail = limit - head;
  append_keeping_layout(sink, text, head);
  bytes_printf(sink, " [%s bytes left out] ", text_count(size - limit).text);
  append_keeping_layout(sink, text + size - tail, tail);
}

struct phrase text_count(uint64_t count) {
  struct phrase phrase = {0};
  char digits[24], *end = phrase.text;
  int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
  for (int i = 0; i < size; i++) {
    if (i && (size - i) % 3 == 0) *end++ = ',';
    *end++ = digits[i];
  }
  return phrase;
}

struct phrase text_percent(struct tally tally) {
  if (!tally.total) return (struct phrase){"-"};
  struct phrase phrase;
  double percent = tally_percent(tally);
  if (tally.covered && percent < 0.1) percent = 0.1;
  if (tally.covered < tally.total && percent > 99.9) percent = 99.9;
  snprintf(phrase.text, sizeof phrase.text, "%.1f%%", percent);
  return phrase;
}

struct phrase text_change(struct tally from, struct tally to) {
  struct phrase phrase;
  double change = tally_percent(to) - tally_percent(from);
  snprintf(phrase.text, sizeof phrase.text, change && fabs(change) < 0.05 ? "%+.1g" : "%+.1f",
           change);
  return phrase;
}

struct phrase text_tally(struct tally tally) {
  if (!tally.total) return (struct phrase){"none"};
  struct phrase phrase;
  snprintf(phrase.text, sizeof phrase.text, "%.26s of %.26s (%.8s)", text_count(tally.covered).text,
           text_count(tally.total).text, text_percent(tally).text);
  return phrase;
}
