#include "engine/export/validation.h"

#include "engine/execute/sanitizer_output.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool fill_directory(const char *directory, const struct validation *validation) {
  bool filled = tree_remove(directory) && directory_make(directory);
  VEC_EACH (file, &validation->files) {
    char *path = path_absolute(directory, file->path), *parent = path_parent(path);
    filled = filled && directory_make(parent) &&
             file_write(path, file->content.data, file->content.size);
    free(parent);
    free(path);
  }
  return filled;
}

struct invocation validation_invocation(const struct validation *validation, char *directory) {
  struct invocation invocation = {
      .test = directory, .program = (char *)validation->program, .directory = directory};
  if (validation->standard_input) invocation.standard_input = *validation->standard_input;
  strings_addf(&invocation.arguments, "%s/%s", directory, path_name(validation->program));
  VEC_EACH (argument, &validation->arguments)
    strings_add(&invocation.arguments, *argument);
  strings_t changes = {0};
  strings_addf(&changes, "TMPDIR=%s", directory);
  strings_add(&changes, "CK_FORK=no"); /* or Check would run each test where we do not see it */
  VEC_EACH (variable, &validation->variables)
    strings_add(&changes, *variable);
  VEC_EACH (variable, &validation->original->environment)
    if (text_after(*variable, "LD_LIBRARY_PATH=")) strings_add(&changes, *variable);
  invocation.environment = environment_with(environ, changes.items);
  strings_free(&changes);
  return invocation;
}

static bool mentions(const struct bytes *output, const char *text) {
  return memmem(bytes_text(output), output->size, text, strlen(text));
}

bool validation_is_portable(const struct export_options *options, const struct bytes *output) {
  return output->size <= EXPORT_MAX_OUTPUT_BYTES && !mentions(output, options->root) &&
         !mentions(output, options->build);
}

char *validation_directory(const struct export_options *options, enum mode mode) {
  return xformat("%s/validation-%d", options->scratch, mode);
}

static struct validation_result run_once(const struct export_options *options,
                                         const struct validation *validation, enum mode mode) {
  const struct sandbox *sandbox = options->executors->sandbox;
  struct validation_result result = {0};
  char *directory = validation_directory(options, mode);
  if (!fill_directory(directory, validation)) result.refusal = REFUSAL_NO_FILES;
  struct invocation invocation = validation_invocation(validation, directory);
  struct launch launch = {&invocation, mode, .keeps_output = true,
                          .timeout_s = VALIDATION_TIMEOUT_FACTOR * sandbox->limits.run_timeout_s};
  struct test_process *process = test_process_start(sandbox, launch);
  for (const struct announced_input *reached = NULL; (reached = test_process_next(process));)
    if (reached->kind->has_path && reached->key == validation->replaced_key)
      result.refusal = REFUSAL_FIXED_PATH;
  struct process_end end = test_process_finish(process, &result.output);
  enum skip_reason failure = test_process_failure(process)->reason;
  if (failure && failure != SKIP_HANGS_CONFINED) result.refusal = REFUSAL_DOES_NOT_START;
  if (end.wrote_files) result.refusal = REFUSAL_WRITES_OUTSIDE;
  result.status = WEXITSTATUS(end.status);
  result.faulted = !WIFEXITED(end.status) || sanitizer_output_has_report(&result.output);
  test_process_end(process);
  strings_free(&invocation.arguments);
  strings_free(&invocation.environment);
  free(directory);
  return result;
}

struct validation_result validation_run(const struct export_options *options,
                                        const struct validation *validation) {
  struct validation_result result = run_once(options, validation, MODE_SANITIZER);
  if (result.refusal) return result;
  struct validation_result second = run_once(options, validation, MODE_TRACED);
  result.refusal = second.refusal;
  result.faulted |= second.faulted;
  if (!result.refusal && !result.faulted && result.status != second.status)
    result.refusal = REFUSAL_RUNS_DIFFER;
  result.output_is_stable = bytes_equal(&result.output, &second.output) &&
                            validation_is_portable(options, &result.output);
  if (validation->second_output)
    bytes_append(validation->second_output, second.output.data, second.output.size);
  bytes_free(&second.output);
  return result;
}

void validation_free(struct validation *validation) {
  VEC_EACH (file, &validation->files)
    free(file->path);
  VEC_FREE(&validation->files);
  strings_free(&validation->arguments);
  strings_free(&validation->variables);
}
