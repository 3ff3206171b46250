/* What we store to read again: results.json, which holds all of a run's results for merging, and
 * the lines of history.jsonl. Each is a JSON object with a "format" number. */
#pragma once

#include "report/formats/schema.h"

#define RECORD_NAME "results.json"

/* Appends the value as one line. */
void record_append(struct bytes *sink, const struct shape *shape, const void *value);
/* Fills in a zeroed value, which is to be freed either way. Returns null, or what is wrong with the
 * text, in words that follow its name: "is damaged (...)". */
char *record_parse(const char *text, size_t size, const struct shape *shape, void *value);

char *record_render(const struct results *results, struct bytes *sink);
/* Reads the results in an output directory. Returns null or a message. */
char *record_load(const char *directory, struct results *results);
