/* Converts any struct that has a schema to JSON, and back. */
#pragma once

#include "model/schema.h"

#include <jansson.h>

/* Both write unprintable bytes as \xNN. ESCAPE_EXACT does that to the backslash too, so that the
 * original bytes can be read back. */
enum escaping { ESCAPE_READABLE, ESCAPE_EXACT };

json_t *schema_to_json(const struct schema *schema, const void *value, enum escaping escaping);
/* Fills in a zeroed value from JSON written with ESCAPE_EXACT. Returns null, or the name of the
 * field that is wrong; the value is to be freed either way. */
const char *schema_from_json(const struct schema *schema, const json_t *json, void *value);

/* Appends the value as one line of JSON with a "format" number. results.json and each line of
 * history.jsonl are stored this way. */
void schema_append_versioned(struct bytes *sink, const struct schema *schema, const void *value);
/* Reads such a line into a zeroed value, which is to be freed either way. Returns null, or what is
 * wrong, worded to follow the file's name: "is damaged (...)". */
char *schema_parse_versioned(const char *text, size_t size, const struct schema *schema,
                             void *value);
