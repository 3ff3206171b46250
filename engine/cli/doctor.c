#include "engine/cli/doctor.h"

#include "engine/debuginfo/symbolizer.h"
#include "engine/execute/seccomp.h"
#include "report/report.h"
#include "support/files.h"
#include "support/git.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Each check appends what it found, a line each, and returns null or what is wrong. */

/* Appends the first line that the command prints. False if it fails. */
static bool ask_tool(char *const *argv, struct bytes *found) {
  struct bytes output = {0};
  bool works =
      process_run(&(struct command){.argv = argv, .output = &output, .errors = &output}) == 0;
  if (works)
    bytes_printf(found, "%.*s\n", (int)strcspn(bytes_text(&output), "\n"), bytes_text(&output));
  bytes_free(&output);
  return works;
}

static char *check_installation(struct bytes *found) {
  static const char *const parts[] = {"bin/symsan-cc",
                                      "bin/symsan-variants",
                                      "lib/symsan/symsan-pass.so",
                                      "lib/symsan/symsan-parse.so",
                                      "lib/symsan/libsymsan-rt.so",
                                      "lib/symsan/libsymsan-models.so",
                                      "share/symsan/symsan.cmake",
                                      "share/symsan/templates"};
  char *error = NULL;
  for (size_t i = 0; !error && i < COUNT_OF(parts); i++) {
    char *path = path_installed(parts[i]);
    if (!file_exists(path)) error = xformat("%s is missing. Install symtest again", path);
    free(path);
  }
  char *prefix = path_installed(".");
  if (!error) bytes_printf(found, "symtest " SYMTEST_VERSION " in %s\n", prefix);
  free(prefix);
  return error;
}

/* The wrapper is asked, since it is what chooses a clang and refuses one that does not fit. Appends
 * the first line that it prints, and returns null or its complaint. */
static char *ask_wrapper(const char *option, const char *other_option, struct bytes *answer) {
  char *wrapper = path_installed("bin/symsan-cc"), *error = NULL;
  struct bytes output = {0};
  int status = process_run(
      &(struct command){.argv = (char *[]){wrapper, (char *)option, (char *)other_option, NULL},
                        .output = &output,
                        .errors = &output});
  const char *said = text_or(text_after(bytes_text(&output), "symsan-cc: "), bytes_text(&output));
  int size = (int)strcspn(said, "\n");
  if (status == 0)
    bytes_printf(answer, "%.*s", size, said);
  else
    error = size ? xformat("%.*s", size, said) : xformat("%s does not run", wrapper);
  bytes_free(&output);
  free(wrapper);
  return error;
}

/* These lie beside the library of builtins, and are named like it. */
static char *check_runtimes(struct bytes *found) {
  static const char *const names[] = {"asan", "profile"};
  struct bytes builtins = {0};
  char *error = ask_wrapper("--rtlib=compiler-rt", "--print-libgcc-file-name", &builtins);
  const char *text = bytes_text(&builtins), *name = strstr(path_name(text), "builtins");
  for (size_t i = 0; !error && i < COUNT_OF(names); i++) {
    char *path =
        name ? xformat("%.*s%s%s", (int)(name - text), text, names[i], name + strlen("builtins"))
             : NULL;
    if (!path || !file_exists(path))
      error = xformat(
          "the sanitizers' libraries are missing: there is no %s. Install libclang-rt-%d-dev",
          text_or(path, names[i]), SYMTEST_LLVM_MAJOR);
    free(path);
  }
  if (!error) bytes_printf(found, "the sanitizers' libraries\n");
  bytes_free(&builtins);
  return error;
}

static char *check_clang(struct bytes *found) {
  char *error = ask_wrapper("--version", NULL, found);
  if (error) return error;
  const char *given = text_or(getenv("SYMSAN_CLANG"), NULL);
  if (given) bytes_printf(found, ", from SYMSAN_CLANG=%s", given);
  bytes_printf(found, "\n");
  return check_runtimes(found);
}

static char *check_symbolizer(struct bytes *found) {
  char *error = symbolizer_check();
  if (!error) bytes_printf(found, "llvm-symbolizer\n");
  return error;
}

static char *check_confinement(struct bytes *found) {
  struct setup *setup = xcalloc(1, sizeof *setup);
  char *error = seccomp_filters_prepare(setup, false);
  if (!error) bytes_printf(found, "Landlock %d and seccomp\n", landlock_version());
  free(setup);
  return error;
}

static char *check_proc(struct bytes *found) {
  if (access("/proc/self/fd", R_OK) != 0)
    return xformat("cannot read /proc/self/fd: %s. Mount /proc", strerror(errno));
  bytes_printf(found, "/proc%s\n",
               file_exists("/proc/self/pagemap") ? ""
                                                 : ", but no pagemap, so every run needs a fork");
  return NULL;
}

/* Only CMake projects need it. */
static char *check_ctest(struct bytes *found) {
  if (ask_tool((char *[]){"ctest", "--version", NULL}, found) ||
      !file_exists("CTestTestfile.cmake"))
    return NULL;
  return xstrdup("ctest does not run. Install cmake");
}

int command_doctor(const struct settings *settings) {
  static char *(*const checks[])(struct bytes *found) = {
      check_installation, check_clang,       check_symbolizer, report_check_tools,
      check_ctest,        check_confinement, check_proc};
  int status = EXIT_CLEAN;
  for (size_t i = 0; i < COUNT_OF(checks); i++) {
    struct bytes found = {0};
    char *error = checks[i](&found), *rest = (char *)found.data;
    for (const char *line = NULL; (line = strsep(&rest, "\n")) && *line;)
      printf("ok       %s\n", line);
    if (error) printf("missing  %s\n", error);
    if (error) status = EXIT_BROKEN;
    free(error);
    bytes_free(&found);
  }
  char *unreadable = git_check(settings->root);
  if (unreadable) printf("warning  history and --diff cannot use git: %s\n", unreadable);
  free(unreadable);
  return status;
}
