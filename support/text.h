/* Small operations on text, and safe ways to show bytes that a user chose. "Printable" text is
 * valid UTF-8 with no control character: any other byte is spelled \xNN. */
#pragma once

#include "support/bytes.h"

void text_append_printable(struct bytes *sink, const void *text, size_t size);
/* Appends one formatted line, printable, and a newline. */
void text_line(struct bytes *sink, const char *format, ...) PRINTF_LIKE(2, 3);
/* The formatted text, printable. The caller frees it. */
char *text_printable(const char *format, ...) PRINTF_LIKE(1, 2);
char *text_vprintable(const char *format, va_list arguments);

/* Appends `word` so that a shell reads it as one word. */
void text_append_shell_word(struct bytes *sink, const char *word);
/* Appends a path with the bytes that a URI reserves spelled as %NN. */
void text_append_uri(struct bytes *sink, const char *path);

/* Replaces zero bytes by spaces, so that a tool's whole output can be read as one string. */
void text_blank_zeros(struct bytes *output);
/* Ends the line that `*rest` starts with, returns it, and moves on. Null at the end. */
char *text_take_line(char **rest);
/* What follows `prefix` in `text`, or null if it starts otherwise. */
const char *text_after(const char *text, const char *prefix);

/* A number with as few digits as tell it from every other double, or with `is_narrow`, float. The
 * caller frees it. */
char *text_real(double real, bool is_narrow);

static inline const char *text_or(const char *text, const char *otherwise) {
  return text && *text ? text : otherwise;
}

static inline const char *text_plural(uint64_t count) { return count == 1 ? "" : "s"; }
