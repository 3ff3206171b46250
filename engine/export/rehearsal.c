#include "engine/export/rehearsal.h"

#include "engine/execute/walk.h"
#include "report/formats/text.h"
#include "support/files.h"
#include "support/process.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_FACTOR = 4, MAX_OUTPUT_BYTES = 1 << 16 };

static bool fill_directory(const char *directory, const struct rehearsal *rehearsal) {
  bool filled = tree_remove(directory) && directory_make(directory);
  VEC_EACH (file, &rehearsal->files) {
    char *path = path_absolute(directory, file->path), *parent = path_parent(path);
    filled = filled && directory_make(parent) &&
             file_write(path, file->content.data, file->content.size);
    free(parent);
    free(path);
  }
  return filled;
}

static struct invocation invocation_of(const struct rehearsal *rehearsal, char *directory) {
  struct invocation invocation = {
      .program = (char *)rehearsal->program, .directory = directory, .keeps_output = true};
  if (rehearsal->standard_input) invocation.standard_input = *rehearsal->standard_input;
  strings_addf(&invocation.arguments, "%s/%s", directory, path_name(rehearsal->program));
  VEC_EACH (argument, &rehearsal->arguments)
    strings_add(&invocation.arguments, *argument);
  strings_t changes = {0};
  strings_addf(&changes, "TMPDIR=%s", directory);
  VEC_EACH (variable, &rehearsal->variables)
    strings_add(&changes, *variable);
  VEC_EACH (variable, &rehearsal->original->environment)
    if (text_after(*variable, "LD_LIBRARY_PATH=")) strings_add(&changes, *variable);
  invocation.environment = environment_with(environ, changes.items);
  strings_free(&changes);
  return invocation;
}

static bool mentions(const struct bytes *output, const char *text) {
  return memmem(bytes_text(output), output->size, text, strlen(text));
}

static const char *run_once(const struct workspace *workspace, const struct rehearsal *rehearsal,
                            enum mode mode, struct observation *seen) {
  struct settings settings = *workspace->settings;
  struct workspace impatient = *workspace;
  settings.test_timeout_s = TIMEOUT_FACTOR * settings.run_timeout_s;
  impatient.settings = &settings;
  char *directory = xformat("%s/rehearsal-%d", workspace->scratch, mode);
  const char *refusal =
      fill_directory(directory, rehearsal) ? NULL : "its files cannot be laid out";
  struct invocation invocation = invocation_of(rehearsal, directory);
  struct walk *walk = walk_start(&impatient, &invocation, mode);
  for (const struct offered *offered = NULL; (offered = walk_next(walk));)
    if (offered->shape.kind == INPUT_FILE && offered->key == rehearsal->replaced_key)
      refusal = "the program opens its file by a fixed path";
  struct ending ending = walk_finish(walk, &seen->output);
  if (walk_failure(walk) && !strstr(walk_failure(walk), "hangs")) refusal = "it does not start";
  if (ending.wrote_files) refusal = "it writes outside its own directory";
  seen->status = WEXITSTATUS(ending.status);
  seen->faulted = !WIFEXITED(ending.status) || mentions(&seen->output, "Sanitizer: ");
  walk_end(walk);
  strings_free(&invocation.arguments);
  strings_free(&invocation.environment);
  free(directory);
  return refusal;
}

const char *rehearsal_run_twice(const struct workspace *workspace,
                                const struct rehearsal *rehearsal, struct observation *seen,
                                bool *output_is_stable) {
  struct observation second = {0};
  const char *refusal = run_once(workspace, rehearsal, MODE_CHECKED, seen);
  if (!refusal) refusal = run_once(workspace, rehearsal, MODE_TRACED, &second);
  seen->faulted |= second.faulted;
  if (!refusal && !seen->faulted && seen->status != second.status)
    refusal = "two runs of it end differently";
  *output_is_stable = bytes_equal(&seen->output, &second.output) &&
                      seen->output.size <= MAX_OUTPUT_BYTES &&
                      !mentions(&seen->output, workspace->settings->root) &&
                      !mentions(&seen->output, workspace->build);
  bytes_free(&second.output);
  return refusal;
}

void rehearsal_free(struct rehearsal *rehearsal) {
  VEC_EACH (file, &rehearsal->files)
    free(file->path);
  VEC_FREE(&rehearsal->files);
  strings_free(&rehearsal->arguments);
  strings_free(&rehearsal->variables);
}
