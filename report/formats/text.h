/* Formats numbers and the user's text for reports. The result is valid UTF-8 with no control
 * character but newlines and tabs, which every format that we write can carry. */
#pragma once

#include "model/results.h"
#include "support/text.h"

#include <jansson.h>

/* Appends text of several lines, printable. Past `limit` bytes, its middle is left out. */
void text_append_lines(struct bytes *sink, const char *text, size_t limit);
/* The formatted text, printable, as a JSON string. */
json_t *text_json(const char *format, ...) PRINTF_LIKE(1, 2);
/* Printable text as a JSON string, or JSON's null. Frees the text. */
json_t *text_into_json(char *text);

/* Short text, returned by value so that it can be an argument: text_count(n).text. */
struct phrase {
  char text[96];
};

/* "2,604" */
struct phrase text_count(uint64_t count);
/* "21.9%"; rounding never gives 100.0% or 0.0% unless that is exact. */
struct phrase text_percent(struct tally tally);
/* "+1.2", in percentage points; only no change is "+0.0". */
struct phrase text_change(struct tally from, struct tally to);
/* "569 of 2,604 (21.9%)" */
struct phrase text_tally(struct tally tally);
