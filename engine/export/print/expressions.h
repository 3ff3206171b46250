/* Expressions for what the program's memory holds now. An object of the test's own becomes a
 * variable when a pointer first leads to it, and takes its type from that pointer. Its declaration
 * and assignments are printed before the expression is returned. */
#pragma once

#include "engine/export/print/lvalues.h"

/* `wish` is a name for a new variable, or null. Returns null for a struct that cannot be written.
 */
const char *expression_of(struct printer *printer, struct value value, const char *wish);

/* For the bytes of a std::string, string_view or vector; null if its elements cannot be read. */
const char *expression_of_container(struct printer *printer, const struct type *type,
                                    const uint8_t *bytes);

const char *expression_of_string(struct printer *printer, const uint8_t *bytes, size_t size);

/* Prints what the original test has done to the lvalues since the last call. */
void print_test_changes(struct printer *printer);

/* Prints only what it has freed. */
void print_frees(struct printer *printer);
