/* Expressions for what the program's memory holds now. An object of the test's own becomes a
 * variable when a pointer first leads to it, and takes its type from that pointer. Its declaration
 * and assignments are added before the expression is returned. What cannot be written whole is
 * refused. */
#pragma once

#include "engine/export/recorded/values/lvalues.h"

/* `wish` is a name for a new variable, or null. Returns null for a struct that cannot be written.
 */
const char *expression_of(struct printer *printer, struct value value, const char *wish);

/* Notes a number that the call gets, which may be the size of a text that is shorter. */
void note_size(struct printer *printer, uint64_t number);

/* Adds the assignments that the original test has made to an lvalue since the last call. */
void assign_changes(struct printer *printer, struct lvalue *lvalue, const uint8_t *bytes);
