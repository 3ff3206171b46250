/* symsan-configure: runs a project's configure with our wrappers as its compilers, then adds the
 * target `symtest`. No file that the project ships is changed. */
#include "support/files.h"
#include "support/process.h"
#include "toolchain/arguments.h"
#include "toolchain/project.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RULES STORE_NAME "/symtest.mk"
#define INCLUDE_RULES "\n-include " RULES "\n"

static struct bytes read_installed(const char *relative) {
  char *path = path_installed(relative);
  struct bytes content = {0};
  if (!file_read(path, &content))
    die("cannot read %s: %s; reinstall symtest", path, strerror(errno));
  free(path);
  return content;
}

static void update_file(const char *path, const struct bytes *content) {
  if (!file_update(path, content)) die("cannot write %s: %s", path, strerror(errno));
}

/* `given` is a script, its directory, or null for the working directory. */
static char *find_script(const char *given) {
  struct stat status;
  if (!given) given = ".";
  bool is_directory = stat(given, &status) == 0 && S_ISDIR(status.st_mode);
  char *script = is_directory         ? xformat("%s/configure", given)
                 : strchr(given, '/') ? xstrdup(given)
                                      : xformat("./%s", given);
  if (file_exists(script)) return script;
  if (file_exists(xformat("%s.ac", script)))
    die("there is no %s yet: make it with the project's autogen.sh, or with autoreconf -i", script);
  die("there is no %s\nusage: symsan-configure [PATH/TO/configure] [ARGUMENT...]", script);
}

/* Makefiles split $(CC) at spaces, so from an awkward directory the compilers go by PATH. */
static bool needs_path(const char *bin) {
  for (; *bin; bin++)
    if (strchr(" \t\n\"#$&'()*;<>?[\\]`|", *bin)) return true;
  return false;
}

static void set_variable(const char *name, char *value) {
  setenv(name, value, 1);
  free(value);
}

/* configure keeps these from the environment, for the times when make runs it again. */
static void set_compilers(const char *bin) {
  const char *path = getenv("PATH");
  char *directory = needs_path(bin) ? xstrdup("") : xformat("%s/", bin);
  if (!*directory) set_variable("PATH", xformat("%s:%s", bin, path ? path : "/usr/bin:/bin"));
  set_variable("CC", xformat("%ssymsan-cc", directory));
  set_variable("CXX", xformat("%ssymsan-c++", directory));
  setenv(CONFIGURING_VARIABLE, "1", 1);
  free(directory);
}

static int run_script(const char *script, char **arguments) {
  strings_t words = {0};
  if (access(script, X_OK) != 0) strings_add(&words, "sh");
  strings_add(&words, script);
  for (; *arguments; arguments++) {
    if (matches_any(*arguments, "CC=* CXX=*"))
      fprintf(stderr, "symsan-configure: ignoring %s, since the compilers must be ours\n",
              *arguments);
    else
      strings_add(&words, *arguments);
  }
  int status = process_run(&(struct command){.argv = words.items});
  if (status == PROCESS_NOT_STARTED) die("cannot run %s: %s", script, strerror(errno));
  strings_free(&words);
  return status;
}

static void write_store(const char *script, const char *bin) {
  if (!directory_make(STORE_NAME)) die("cannot make " STORE_NAME ": %s", strerror(errno));
  char *directory = path_parent(script), *root = realpath(directory, NULL);
  if (!root) die("cannot read %s: %s", directory, strerror(errno));
  struct bytes text = {0};
  bytes_printf(&text, "%s\n", root);
  update_file(STORE_NAME "/" STORE_ROOT_FILE, &text);
  bytes_free(&text);

  bytes_printf(&text, "export SYMSAN_BIN := ");
  for (const char *at = bin; *at; at++)
    bytes_printf(&text, "%s%c", *at == '$' ? "$" : *at == '#' ? "\\" : "", *at);
  bytes_printf(&text, "\n%s\n", needs_path(bin) ? "export PATH := $(SYMSAN_BIN):$(PATH)\n" : "");
  struct bytes rules = read_installed("share/symsan/symtest.mk");
  bytes_append(&text, rules.data, rules.size);
  update_file(RULES, &text);
  bytes_free(&rules);
  bytes_free(&text);
  free(root);
  free(directory);
}

/* Has a makefile that configure generated from a template include our rules. */
static bool extend_generated(const char *script, const char *makefile) {
  char *directory = path_parent(script), *template = xformat("%s/%s.in", directory, makefile);
  struct bytes text = {0};
  bool generated = file_exists(template) && file_read(makefile, &text);
  if (generated && !strstr(bytes_text(&text), INCLUDE_RULES)) {
    bytes_printf(&text, INCLUDE_RULES);
    update_file(makefile, &text);
  }
  bytes_free(&text);
  free(template);
  free(directory);
  return generated;
}

/* GNU make prefers a GNUmakefile, and ours outlives each new Makefile. */
static void add_target(const char *script) {
  struct bytes ours = read_installed("share/symsan/GNUmakefile");
  if (!file_exists("GNUmakefile") || file_holds("GNUmakefile", &ours))
    update_file("GNUmakefile", &ours);
  else if (extend_generated(script, "GNUmakefile") || extend_generated(script, "Makefile"))
    puts("symsan-configure: this project has its own GNUmakefile. Should `make symtest` go missing "
         "when\nthe makefiles are generated anew, use `make -f GNUmakefile -f " RULES " symtest`.");
  else
    puts("symsan-configure: this project has its own GNUmakefile, so in place of `make symtest` "
         "use\n`make -f GNUmakefile -f " RULES " symtest`.");
  bytes_free(&ours);
}

static bool only_informs(char **arguments) {
  for (; *arguments; arguments++)
    if (matches_any(*arguments, "-h --help --help=* -V --version")) return true;
  return false;
}

int main(int argc, char **argv) {
  if (argc == 2 && strcmp(argv[1], "--version") == 0) {
    puts("symsan-configure " SYMTEST_VERSION);
    return 0;
  }
  if (argc == 2 && matches_any(argv[1], "-h --help")) {
    puts("usage: symsan-configure [PATH/TO/configure] [ARGUMENT...]\n\n"
         "Runs configure with symsan-cc and symsan-c++ as the compilers, and adds the target\n"
         "`make symtest`. For the project's own options: symsan-configure ./configure --help");
    return 0;
  }
  bool names_script = argc > 1 && !matches_any(argv[1], "-* *=*");
  char **arguments = argv + 1 + names_script;
  char *script = find_script(names_script ? argv[1] : NULL), *bin = path_installed("bin");
  set_compilers(bin);
  int status = run_script(script, arguments);
  if (status == 0 && !only_informs(arguments)) {
    write_store(script, bin);
    add_target(script);
  }
  free(bin);
  free(script);
  return status;
}
