/* How a test's source names and does things, for a draft to follow. Each result is null if the
 * source has nothing to say, and otherwise the caller's to free. */
#pragma once

#include "engine/export/recorded/recording.h"
#include "engine/export/recorded/source/excerpt.h"

/* The variable that the test gives a call's result to. */
char *habits_result_name(const struct recording *recording, size_t call);

/* A number that it passes, as it is written: `JSON_COMPACT | JSON_SORT_KEYS`. */
char *habits_constant(const struct recording *recording, size_t call, size_t argument);

/* How many arguments the test writes, of which later ones have defaults; SIZE_MAX if it is not
 * known. */
size_t habits_argument_count(const struct recording *recording, size_t call);

/* A statement that releases the object of this type at this address, as the test releases others:
 * blocks that it has a pointer to, or else structs that are its own variables. The draft learns if
 * that takes the test's source. */
char *habits_release(struct syntax *syntax, const char *type, bool is_block, const char *address,
                     struct draft *draft);

/* The variable that a statement seems to release, or null. */
const struct variable *habits_released_by(const struct source_excerpt *function,
                                          const struct statement *statement);

/* Notes what a draft needs from the source in order to have this code. */
void habits_require(const struct syntax *syntax, const char *code, struct draft *draft);
