#include "engine/cli/doctor.h"

#include "engine/debuginfo/symbolizer.h"
#include "engine/execute/seccomp.h"
#include "report/report.h"
#include "support/files.h"
#include "support/process.h"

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
                                      "lib/symsan/symsan-pass.so",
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

static char *check_clang(struct bytes *found) {
  char *argv[] = {SYMTEST_LLVM_BINDIR "/clang", "--version", NULL};
  return ask_tool(argv, found)
             ? NULL
             : xformat("%s does not run. Install clang-%d", argv[0], SYMTEST_LLVM_MAJOR);
}

static char *check_sanitizers(struct bytes *found) {
  struct bytes path = {0};
  char *argv[] = {SYMTEST_LLVM_BINDIR "/clang", "--rtlib=compiler-rt", "--print-libgcc-file-name",
                  NULL};
  if (ask_tool(argv, &path)) bytes_resize(&path, path.size - 1);
  bool present = file_exists(bytes_text(&path));
  if (present) bytes_printf(found, "the sanitizers' libraries\n");
  bytes_free(&path);
  return present ? NULL
                 : xformat("the sanitizers' libraries are missing. Install libclang-rt-%d-dev",
                           SYMTEST_LLVM_MAJOR);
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
  (void)settings;
  static char *(*const checks[])(struct bytes *found) = {
      check_installation, check_clang, check_sanitizers,  check_symbolizer,
      report_check_tools, check_ctest, check_confinement, check_proc};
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
  return status;
}
