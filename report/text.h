/* Turns the user's bytes into text that is safe to show. Everything here yields valid UTF-8 with no
 * control character but the newlines it adds itself, which every format that we write can carry. */
#pragma once

#include "report/report.h"

#include <jansson.h>

/* Appends one formatted line, printable, and a newline. */
void text_line(struct bytes *sink, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends text of several lines, printable. Past `limit` bytes, its middle is left out. */
void text_append_lines(struct bytes *sink, const char *text, size_t limit);
/* The formatted text, printable, to free. */
char *text_printable(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same as a JSON string. */
json_t *text_json(const char *format, ...) PRINTF_LIKE(1, 2);
/* Printable text as a JSON string, or JSON's null. Frees the text. */
json_t *text_into_json(char *text);
/* Appends what a C string's body stands for, up to a quote or the end. */
void text_append_unescaped(struct bytes *sink, const char *escaped);

/* Appends a path with the bytes that a URI reserves spelled as %NN. */
void text_append_uri(struct bytes *sink, const char *path);

/* Makes a tool's output one string, though it quotes a file with zero bytes. */
void text_blank_zeros(struct bytes *output);
/* Ends the line that `*rest` starts with, returns it, and moves on. Null at the end. */
char *text_take_line(char **rest);
/* What follows `prefix` in `text`, or null if it starts otherwise. */
const char *text_after(const char *text, const char *prefix);

static inline const char *text_or(const char *text, const char *otherwise) {
  return text && *text ? text : otherwise;
}

static inline const char *text_plural(uint64_t count) { return count == 1 ? "" : "s"; }

/* Short text, returned by value so that it can be an argument: text_count(n).text. */
struct phrase {
  char text[96];
};

/* "2,604" */
struct phrase text_count(uint64_t count);
/* "21.9%"; only all is 100.0% and only none is 0.0%. */
struct phrase text_percent(struct tally tally);
/* "+1.2", in percentage points; only no change is "+0.0". */
struct phrase text_change(struct tally from, struct tally to);
/* "569 of 2,604 (21.9%)" */
struct phrase text_tally(struct tally tally);
