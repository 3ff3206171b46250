/* Finds the end of one piece of C or C++ text, which starts at `at`. */
#pragma once

/* A string or a character. An apostrophe in the text of an #error has no end but the line's. */
const char *scan_quoted(const char *at);
const char *scan_raw_string(const char *quote);
const char *scan_number(const char *at);

/* With the lines that backslashes join to it. */
const char *scan_line(const char *at);

/* These give `at` itself if there is none. */
const char *scan_word(const char *at);
const char *scan_comment(const char *at);
