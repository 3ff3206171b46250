/* Matching names against lists. A list is one string of shell patterns with spaces between them,
 * and letter case does not matter. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool name_in(const char *name, const char *patterns);
bool name_part_in(const char *name, size_t length, const char *patterns);
