/* Describes findings, tests and trends in the words that several reports share. The strings are
 * printable, and the caller frees them. */
#pragma once

#include "model/results.h"

/* "read_name at src/tlv.c:41" */
char *describe_frame(const struct frame *frame);
/* "heap-buffer-overflow in read_name at src/tlv.c:41" */
char *describe_title(const struct finding *finding);
/* Appends the lines below a finding's title: test and input, or calls; stack and replay command. */
void describe_finding(struct bytes *sink, const struct results *results,
                      const struct finding *finding, const char *indent);

/* Two parts of those: a labelled line, unless the value is empty; and the source of new calls. */
void describe_row(struct bytes *sink, const char *indent, const char *label, const char *value);
void describe_calls(struct bytes *sink, const char *indent, const char *calls);
/* A static text, or null if neither the base revision nor an earlier run says anything of it. */
const char *describe_age(const struct finding *finding);
/* Null if it would only repeat the kind. */
char *describe_message(const struct finding *finding);

/* The finding's input; one with no origin if it has none. The strings are the results'. */
struct input_result describe_input_of(const struct results *results, const struct finding *finding);

/* The part of an input that is worth showing: it starts a little before the first difference. */
struct excerpt {
  size_t start, end;
};

struct excerpt describe_excerpt(const struct finding *finding, const struct bytes *input,
                                size_t limit);
/* Appends a byte of an input as it would stand in a C string. */
void describe_byte(struct bytes *sink, uint8_t byte);
/* The excerpt of `input`, which is the finding's before or after, in quotes and with its size. */
char *describe_bytes(const struct finding *finding, const struct bytes *input, size_t limit);

/* "4 faults that the tests caused themselves, ...", or null if there are none. */
char *describe_misuses(const struct results *results);
/* "79 public functions: 40 called by the tests, ...; 1,200 runs, 31 cases", or null with none. */
char *describe_new_calls(const struct results *results);
/* "3 passed, 1 failed" */
char *describe_tests(const struct results *results);
/* "2 confirmed findings (1 new)", "No confirmed finding", or why the run failed, in a few words. */
char *describe_verdict(const struct results *results);
/* "40 lines in parse at src/tlv.c:12-60 and 2 functions that only it calls" */
char *describe_uncovered(const struct uncovered_piece *piece);

/* A commit's short name: "3f9a01c2". */
char *describe_commit(const struct revision *revision);
/* "lines +1.2, branches -0.3 points since 3f9a01c2", or null with nothing to compare. */
char *describe_trend(const struct results *results);
/* "3-7, 12", with at most `limit` runs of lines. */
char *describe_lines(const line_numbers_t *lines, size_t limit);

/* The inputs that were skipped for one reason. */
struct skip_group {
  const struct input_result *first;
  size_t count;
};

typedef VEC(struct skip_group) skip_groups_t;

/* The largest group comes first. */
skip_groups_t describe_skips(const struct results *results);
