/* The stub is an installed template, with the directory of our programs filled in. */
#include "engine/cli/init.h"

#include "support/files.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define PLACEHOLDER "@BIN@"

/* Whether `text` is `head`, then part of one line, then `tail`: a stub from any installation. */
static bool is_stub(const char *text, const char *head, const char *tail) {
  if (strncmp(text, head, strlen(head)) != 0) return false;
  const char *middle = text + strlen(head), *end = strstr(middle, tail);
  return end && !end[strlen(tail)] && !memchr(middle, '\n', end - middle);
}

int command_init(const char *directory) {
  char *source = path_installed("share/symsan/symsan-stub.cmake"), *bin = path_installed("bin");
  char *path = path_absolute(directory, "symsan.cmake");
  struct bytes template = {0}, old = {0};
  char *hole = file_read(source, &template) ? strstr((char *)template.data, PLACEHOLDER) : NULL;
  if (!hole) die("%s is missing or damaged; reinstall symtest", source);
  *hole = 0;
  const char *head = bytes_text(&template), *tail = hole + strlen(PLACEHOLDER);

  if (file_exists(path) && !(file_read(path, &old) && is_stub(bytes_text(&old), head, tail)))
    die("%s exists and is not our stub; move it away to get a new one", path);
  char *text = xformat("%s%s%s", head, bin, tail);
  if (!file_write(path, text, strlen(text))) die("cannot write %s: %s", path, strerror(errno));
  printf("Wrote %s. Now run:\n"
         "  cmake -B build -DCMAKE_TOOLCHAIN_FILE=symsan.cmake && make -C build symtest\n",
         path);
  free(text);
  bytes_free(&old);
  bytes_free(&template);
  free(path);
  free(bin);
  free(source);
  return 0;
}
