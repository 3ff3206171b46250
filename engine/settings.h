/* Settings, from flags, SYMTEST_* variables and the project's symtest.ini, in that order of
 * precedence. A bad name or value ends the program with status 2 and says where it was. */
#pragma once

#include "common/alloc.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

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
typedef strings_t setting_LIST;       /* separated by commas or spaces */
typedef strings_t setting_PATHS;      /* one each time that it is given */
typedef strings_t setting_BUILD_LIST; /* read by the compiler pass, so only from symtest.ini */

struct settings {
#define SETTING(field, name, type, fallback, value, help) setting_##type field;
#include "engine/settings.def"
#undef SETTING
  char *root;         /* the project's source directory */
  strings_t operands; /* the arguments that are no flags */
  strings_t command;  /* what follows -- */
};

/* Reads a subcommand's arguments, and changes to the directory of -C. */
struct settings settings_read(int argc, char **argv);
void settings_free(struct settings *settings);

/* Whether one of a list's shell patterns matches the word. */
bool settings_list_has(const strings_t *list, const char *word);

void settings_print_help(FILE *stream);

/* " Did you mean NAME?" for the nearest of the names, or "" if none is near. The caller frees it.
 */
char *suggest_name(const char *wrong, const char *prefix, const char *const *names, size_t count);
