#include "engine/base/steps.h"

#include "protocol/base.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>

enum { STEP_TIMEOUT_MS = 600000 };

static strings_t start_command(const char *language) {
  strings_t argv = {0};
  char *compiler =
      path_installed(strcmp(language, "c++") == 0 ? "bin/symsan-c++" : "bin/symsan-cc");
  strings_add(&argv, compiler);
  free(compiler);
  return argv;
}

/* Frees the words. */
static bool run(struct base_place place, const char *directory, strings_t *argv,
                struct bytes *log) {
  strings_t environment = {0};
  strings_addf(&environment, BASE_VARIABLE "=%s", place.directory);
  strings_addf(&environment, "SYMSAN_ROOT=%s", place.built->root);
  strings_add(&environment, "LC_ALL=C");
  bytes_free(log);
  int status = process_run(&(struct command){.argv = argv->items,
                                             .directory = directory,
                                             .environment = environment.items,
                                             .output = log,
                                             .errors = log,
                                             .timeout_ms = STEP_TIMEOUT_MS});
  if (status == PROCESS_NOT_STARTED)
    bytes_printf(log, "error: cannot run %s in %s: %s\n", argv->items[0], directory,
                 strerror(errno));
  if (status == PROCESS_TIMED_OUT) bytes_printf(log, "error: the compiler did not finish\n");
  text_blank_zeros(log);
  strings_free(&environment);
  strings_free(argv);
  return status == 0;
}

bool base_compile(struct base_place place, const struct compilation *compilation,
                  struct bytes *log) {
  const struct compilation_note *note = &compilation->note;
  strings_t argv = start_command(note->language);
  strings_t words = compilation_note_arguments(note);
  strings_add_all(&argv, &words);
  strings_free(&words);
  strings_add(&argv, "-fno-color-diagnostics");
  return run(place, note->directory, &argv, log);
}

bool base_link(struct base_place place, const struct linking *link, struct bytes *log) {
  const strings_t *command = &link->note.command;
  if (command->count < LINK_COMMAND_ARGUMENTS) {
    bytes_printf(log, "error: %s was linked by an older symtest\n", link->note.output);
    return false;
  }
  strings_t argv = start_command(command->items[LINK_COMMAND_LANGUAGE]);
  for (size_t i = LINK_COMMAND_ARGUMENTS; i < command->count; i++)
    strings_add(&argv, command->items[i]);
  return run(place, command->items[LINK_COMMAND_DIRECTORY], &argv, log);
}

char *base_program(struct base_place place, const struct linking *link, enum variant variant) {
  if (link->note.variants.count != VARIANT_COUNT) return NULL;
  char *path = xformat(BASE_PROGRAM_FORMAT, place.directory, link->note.variants.items[variant]);
  if (file_exists(path)) return path;
  free(path);
  return NULL;
}
