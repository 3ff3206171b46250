/* Settings, from flags, SYMTEST_* variables and the project's symtest.ini, in that order of
 * precedence. A bad name or value ends the program with status 2 and says where it was. */
#pragma once

#include "engine/cli/setting_types.h"

#include <stdio.h>

struct settings {
#define SETTING(field, name, type, fallback, value, help) setting_##type field;
#include "engine/cli/settings.def"
#undef SETTING
  double open_timeout_s; /* on a CTest test that has no limit of its own */
  char *root;            /* the project's source directory */
  strings_t operands;    /* the arguments that are no flags */
  strings_t command;     /* what follows -- */
};

/* Reads a subcommand's arguments, and changes to the directory of -C. */
struct settings settings_read(int argc, char **argv);
void settings_free(struct settings *settings);

void settings_print_help(FILE *stream);
