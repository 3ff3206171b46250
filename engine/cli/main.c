/* The `symtest` program: picks the subcommand, and prints the help. */
#include "engine/cli/doctor.h"
#include "engine/cli/export.h"
#include "engine/cli/init.h"
#include "engine/cli/list.h"
#include "engine/cli/merge.h"
#include "engine/cli/replay.h"
#include "engine/cli/run.h"
#include "engine/cli/signals.h"
#include "engine/cli/suggest.h"
#include "engine/cli/suppress.h"
#include "engine/cli/variants.h"
#include "report/report.h"
#include "support/progress.h"

#include <string.h>

enum { LOG_EVERY_S = 10 };

static int init(const struct settings *settings) {
  if (settings->operands.count > 1) die("init takes one directory");
  const char *directory = settings->operands.count ? settings->operands.items[0] : ".";
  char *error = settings->ci ? report_write_ci(settings->ci, directory, stdout) : NULL;
  if (error) die("%s", error);
  return command_init(directory);
}

static const struct subcommand {
  const char *name, *arguments;
  int (*run)(const struct settings *settings);
  const char *help;
} subcommands[] = {
    {"run", "[-- COMMAND...]", command_run,
     "Find inputs by running the tests (or COMMAND), explore from them, and report."},
    {"list", "[-- COMMAND...]", command_list,
     "Show the inputs found, those skipped and why, and which code is test code."},
    {"replay", "[CASE...] [-- COMMAND...]", command_replay,
     "Rerun cases under the sanitizers; all stored cases by default."},
    {"suppress", "[ID...]", command_suppress,
     "Add findings to symtest.ini, so that they do not fail the build; by default, all open ones."},
    {"export", "DIR [-- COMMAND...]", command_export,
     "Write the stored cases as tests to commit, which build without symtest."},
    {"merge", "DIR...", command_merge,
     "Join other runs' output directories into this one's, and report again."},
    {"init", "[DIR]", init,
     "Write a symsan.cmake into a project, so that the bare name works as the toolchain file."},
    {"doctor", "", command_doctor, "Check this machine, and name what is missing."},
};

static void print_help(const struct subcommand *only, FILE *stream) {
  fprintf(stream, "Usage: symtest %s [OPTIONS] %s\n\n", only ? only->name : "SUBCOMMAND",
          only ? only->arguments : "[ARGUMENTS]");
  if (only) fprintf(stream, "%s\n", only->help);
  if (!only)
    fputs(
        "Generates tests for a C or C++ project from the inputs of those it has.\n\nSubcommands:\n",
        stream);
  for (size_t i = 0; !only && i < COUNT_OF(subcommands); i++)
    fprintf(stream, "  %s %s\n      %s\n", subcommands[i].name, subcommands[i].arguments,
            subcommands[i].help);
  fputs("\nOptions:\n  -C DIR\n      Work in this build directory.\n", stream);
  settings_print_help(stream);
  fputs("  --help\n      Show this text.\n  --version\n      Show the version.\n\n"
        "Each option --some-name is also a variable SYMTEST_SOME_NAME, and a key some-name of the\n"
        "project's symtest.ini, in that order of precedence.\n\n"
        "Exit status:\n"
        "  0  no confirmed finding\n"
        "  1  a confirmed finding, or coverage below a gate\n"
        "  2  wrong usage, a broken set-up, nothing to explore, or no coverage data\n"
        "  3  no finding, but a test failed before anything was changed\n",
        stream);
}

static bool has_flag(char **argv, const char *flag) {
  for (; *argv && strcmp(*argv, "--") != 0; argv++)
    if (strcmp(*argv, flag) == 0) return true;
  return false;
}

/* Takes the subcommand out of the arguments; only -C may come before it. Null if there is none. */
static const struct subcommand *take_subcommand(int *argc, char **argv) {
  int at = 1;
  while (at < *argc && strncmp(argv[at], "-C", 2) == 0)
    at += argv[at][2] ? 1 : 2;
  if (at >= *argc || argv[at][0] == '-') return NULL;
  const char *names[COUNT_OF(subcommands)], *name = argv[at];
  memmove(argv + at, argv + at + 1, ((*argc)-- - at) * sizeof *argv);
  for (size_t i = 0; i < COUNT_OF(subcommands); i++)
    if (strcmp(name, names[i] = subcommands[i].name) == 0) return &subcommands[i];
  die("unknown subcommand %s.%s `symtest --help` lists them all.", name,
      suggest_name(name, "", names, COUNT_OF(names)));
}

int main(int argc, char **argv) {
  const struct subcommand *subcommand = take_subcommand(&argc, argv);
  if (has_flag(argv, "--version")) return puts("symtest " SYMTEST_VERSION) < 0;
  bool wants_help = has_flag(argv, "--help") || has_flag(argv, "-h");
  if (wants_help || argc + !!subcommand == 1) {
    print_help(subcommand, wants_help ? stdout : stderr);
    return wants_help ? EXIT_CLEAN : EXIT_BROKEN;
  }
  struct settings settings = settings_read(argc - 1, argv + 1);
  if (!subcommand)
    die("name a subcommand first, as in `symtest run`. `symtest --help` lists them.");
  if (settings.operands.count && !strstr(subcommand->arguments, "CASE") &&
      !strstr(subcommand->arguments, "ID") && !strstr(subcommand->arguments, "DIR"))
    die("%s takes no argument %s.%s", subcommand->name, settings.operands.items[0],
        *subcommand->arguments ? " Put -- before the command that runs the tests." : "");
  if (settings.command.count && !strstr(subcommand->arguments, "COMMAND"))
    die("%s takes no command", subcommand->name);
  signals_catch();
  progress_open((struct progress_options){stderr, LOG_EVERY_S, getenv("SYMSAN_TIMES")});
  if (strstr(subcommand->arguments, "COMMAND")) variants_update(settings.jobs);
  int status = subcommand->run(&settings);
  settings_free(&settings);
  return status;
}
