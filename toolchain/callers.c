#include "toolchain/callers.h"

#include "support/files.h"
#include "toolchain/arguments.h"

#include <string.h>
#include <unistd.h>

static struct bytes read_of_process(long pid, const char *name) {
  char *path = xformat("/proc/%ld/%s", pid, name);
  struct bytes text = {0};
  file_read(path, &text);
  free(path);
  return text;
}

char *callers_cache(void) {
  char *path = xformat("/proc/%d/exe", getppid()), *parent = realpath(path, NULL);
  free(path);
  if (parent && matches_any(path_name(parent), "ccache sccache")) return parent;
  free(parent);
  return NULL;
}

struct bytes callers_command(void) { return read_of_process(getppid(), "cmdline"); }

static long parent_of(long pid) {
  struct bytes status = read_of_process(pid, "stat");
  const char *name_end = strrchr(bytes_text(&status), ')');
  long parent = name_end ? strtol(name_end + sizeof ") S", NULL, 10) : 0;
  bytes_free(&status);
  return parent;
}

static bool builds_symtest(const struct bytes *command) {
  const char *words = bytes_text(command), *last = "";
  if (!matches_any(path_name(words), "make gmake ninja ninja-build")) return false;
  for (const char *word = words; word < words + command->size; word += strlen(word) + 1) {
    if (matches_any(word, "symtest symsan-symtest") && strcmp(last, "-C") != 0) return true;
    last = word;
  }
  return false;
}

bool callers_want_symtest(void) {
  bool wants = false;
  for (long pid = getppid(); pid > 0 && !wants; pid = parent_of(pid)) {
    struct bytes command = read_of_process(pid, "cmdline");
    wants = builds_symtest(&command);
    bytes_free(&command);
  }
  return wants;
}
