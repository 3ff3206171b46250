/* Matching names against lists. A list is one string of shell patterns with spaces between them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool name_in(const char *name, const char *patterns);

/* The same for a part of a string, in any letter case. */
bool part_in(const char *word, size_t length, const char *patterns);
