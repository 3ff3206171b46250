/* Builds a generated source here, as describe.c has the project's build do it later. */
#include "engine/driver/step.h"
#include "engine/export/hosts/details.h"
#include "support/files.h"
#include "support/recipe.h"

#include <string.h>
#include <sys/param.h>

/* The log receives the messages, without the command. */
static bool run(const struct host *host, struct build_step *step, struct bytes *log) {
  static char *const quiet[] = {"-Qunused-arguments", "-ferror-limit=0", "-fno-color-diagnostics"};
  strings_add_all(&step->words, &(strings_t){(char **)quiet, COUNT_OF(quiet), 0});
  step->name = step->output;
  step->is_untraced = true;
  step->root = host->details->options->root;
  struct bytes said = {0};
  bool succeeded = step_run(step, &said);
  size_t command = MIN(strcspn(bytes_text(&said), "\n") + 1, said.size);
  bytes_append(log, bytes_text(&said) + command, said.size - command);
  bytes_free(&said);
  strings_free(&step->words);
  return succeeded;
}

bool host_compile(const struct host *host, const char *source, const char *flag, const char *object,
                  struct bytes *log) {
  const struct host_details *details = host->details;
  const struct compilation *model = details->model;
  struct build_step step = {.directory = model ? model->note.directory : details->options->build,
                            .is_cxx = host->is_cxx,
                            .output = object,
                            .compiles = true};
  const char *const neighbours[] = {source, host->source};
  for (size_t i = 0; i < COUNT_OF(neighbours) && neighbours[i]; i++) {
    char *directory = path_parent(neighbours[i]);
    strings_addf(&step.words, "-I%s", directory);
    free(directory);
  }
  if (model) strings_add_all(&step.words, &model->note.flags);
  VEC_EACH (directory, &details->directories)
    strings_addf(&step.words, "-I%s", *directory);
  for (size_t i = 0; details->driver && i < details->driver->needs.definitions.count; i++)
    strings_addf(&step.words, "-D%s", details->driver->needs.definitions.items[i]);
  strings_add(&step.words, "-O0");
  strings_add(&step.words, "-Wno-everything");
  if (flag) strings_add(&step.words, flag);
  strings_add(&step.words, source);
  return run(host, &step, log);
}

/* `has_two_mains` says that both the generated source and a runner have one. */
static bool is_linked(const struct host_details *details, enum inclusion inclusion,
                      bool has_two_mains, const char *word) {
  VEC_EACH (companion, &details->companions)
    if (companion->word == word)
      return companion_is_linked(companion, inclusion) &&
             !(has_two_mains && companion->is_only_main);
  return true;
}

bool host_links_cxx(const struct host *host) {
  const struct host_details *details = host->details;
  const strings_t *command = details->link ? &details->link->note.command : &(strings_t){0};
  if (host->is_cxx || (command->count && strcmp(command->items[LINK_COMMAND_LANGUAGE], "c++") == 0))
    return true;
  VEC_EACH (addition, &details->additions)
    if (addition->compilation && addition->compilation->is_cxx) return true;
  return false;
}

/* An old-style search path also serves the libraries' own needs, so the program runs without the
 * environment that libtool's script gives to the original. */
static bool link_program(const struct host *host, enum inclusion inclusion, const char *object,
                         const char *executable, struct bytes *log) {
  const struct host_details *details = host->details;
  struct build_step step = {
      .directory = details->target.directory, .is_cxx = host_links_cxx(host), .output = executable};
  strings_add(&step.words, object);
  bool has_two_mains = host->has_runner && object_defines(object, "main");
  if (has_two_mains) strings_add(&step.words, "-Wl,--allow-multiple-definition");
  for (size_t i = 0; details->link && i < details->link->note.inputs.count; i++)
    step_add_search_path(&step.words, details->link->note.inputs.items[i]);
  strings_add(&step.words, "-Wl,--start-group");
  VEC_EACH (addition, &details->additions)
    if (addition_is_linked(details, addition, inclusion))
      step_add_library(&step.words,
                       addition->recompiled ? addition->recompiled : addition->part->path);
  strings_add(&step.words, "-Wl,--end-group");
  const strings_t *recipe = &details->target.recipe;
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++)
    if (is_linked(details, inclusion, has_two_mains, recipe->items[i]))
      strings_add(&step.words, recipe->items[i]);
  VEC_EACH (word, &details->externals)
    step_add_library(&step.words, *word);
  strings_add(&step.words, "-Wl,--disable-new-dtags");
  strings_add(&step.words, "-w");
  return run(host, &step, log);
}

/* The wrapper links dynamically in any case, so it would not notice what the project's own compiler
 * will: that the functions of draft/injection.h clash with those of a static libc. */
static bool clashes_with_libc(const struct host *host, const char *object, struct bytes *log) {
  const struct linking *link = host->details->link;
  bool clashes = link &&
                 (strings_have(&link->note.command, "-static") ||
                  strings_have(&link->note.command, "-static-pie")) &&
                 object_defines(object, "__fread_chk");
  if (clashes) bytes_printf(log, "error: calls cannot be made to fail in a static program\n");
  return clashes;
}

/* C89 lets a function go undeclared, and then cuts the pointer that it returns. An old test's own
 * source may do that. */
bool host_build(const struct host *host, enum inclusion inclusion, const char *source,
                const char *executable, struct bytes *log) {
  const char *strict =
      inclusion == INCLUDES_SOURCE ? NULL : "-Werror=implicit-function-declaration";
  char *object = xformat("%s.o", executable);
  bool built = host_compile(host, source, strict, object, log) &&
               !clashes_with_libc(host, object, log) &&
               link_program(host, inclusion, object, executable, log);
  free(object);
  return built;
}
