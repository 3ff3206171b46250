/* The types of settings, and how each is spelled. */
#pragma once

#include "support/alloc.h"

#include <stdbool.h>
#include <stdint.h>

struct shard {
  uint64_t index, count; /* the index is from 1 */
};

typedef double setting_DURATION; /* in seconds; above 0 */
typedef double setting_PERCENT;
typedef uint64_t setting_COUNT; /* 0 only if it is not set */
typedef uint64_t setting_NUMBER;
typedef struct shard setting_SHARD;
typedef char *setting_TEXT;
typedef bool setting_SWITCH;
typedef strings_t setting_LIST;               /* separated by commas or spaces */
typedef strings_t setting_IDS, setting_PARTS; /* lists of findings, and of parts of the search */
typedef strings_t setting_KINDS;              /* shell patterns for kinds of finding */
typedef strings_t setting_PATHS;              /* one each time that it is given */
typedef strings_t setting_BUILD_LIST; /* read by the compiler pass, so only from symtest.ini */

/* Sets a field of that type. Returns null, or what the value should have been. */
typedef const char *value_parser(const char *text, void *field);
value_parser parse_NUMBER, parse_COUNT, parse_DURATION, parse_PERCENT, parse_SHARD, parse_TEXT,
    parse_SWITCH, parse_LIST, parse_BUILD_LIST, parse_PATHS, parse_IDS, parse_PARTS, parse_KINDS;

/* Takes a pointer to a field of any of these types. */
#define VALUE_FREE(field)                                                                          \
  _Generic((field),                                                                                \
      char **: value_free_text,                                                                    \
      strings_t *: strings_free,                                                                   \
      default: value_free_nothing)(field)
static inline void value_free_text(char **text) { free(*text); }
static inline void value_free_nothing(const void *field) { (void)field; }
