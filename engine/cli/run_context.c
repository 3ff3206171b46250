#include "engine/cli/run_context.h"

#include "engine/corpus/committed.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* The file holds each word and a zero byte, so any word comes back as it was. */
static char *recall_command(struct run_context *context) {
  const strings_t *given = &context->settings->command;
  char *path = path_absolute(context->output.path, ".command"), *error = NULL;
  struct bytes words = {0};
  VEC_EACH (word, given)
    bytes_append(&words, *word, strlen(*word) + 1);
  if (given->count && !file_write(path, words.data, words.size))
    error = xformat("cannot write %s: %s", path, strerror(errno));
  if (!given->count && !file_exists("CTestTestfile.cmake")) file_read(path, &words);
  for (size_t at = 0; at < words.size; at += strlen(bytes_text(&words) + at) + 1)
    strings_add(&context->command, bytes_text(&words) + at);
  bytes_free(&words);
  free(path);
  return error;
}

static char *start_executors(struct run_context *context) {
  const struct settings *settings = context->settings;
  struct run_limits limits = {.test_timeout_s = settings->test_timeout_s,
                              .deadline = deadline_current(),
                              .run_timeout_s = settings->run_timeout_s,
                              .run_memory_mb = settings->run_memory_mb,
                              .repeatable = settings->runs,
                              .self_check = settings->self_check};
  if (strlen(context->output.scratch) > PATH_MAX / 2)
    return xformat("the path %s is too long; choose a shorter --out", context->output.path);
  char *error = sandbox_prepare(&context->sandbox, context->output.scratch, limits, context->sites,
                                settings->unconfined);
  if (!error) error = symbolizer_check();
  if (error) return error;
  context->executors = executors_start(&context->sandbox, settings->jobs);
  context->triage =
      (struct triage_options){.executors = &context->executors,
                              .symbolizer = symbolizer_create(),
                              .sites = context->sites,
                              .root = settings->root,
                              .ignore = &settings->ignore,
                              .suppress = &settings->suppress,
                              .properties = !strings_match(&settings->without, "properties")};
  return NULL;
}

char *run_context_open(struct run_context *context, const struct settings *settings) {
  *context = (struct run_context){settings, path_absolute(NULL, "."),
                                  .output = output_directory_open(settings->out)};
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    context->sites.of[variant] = sites_create();
  char *error = recall_command(context);
  if (!error) error = committed_load(settings->root, &context->stored);
  context->committed_count = context->stored.count;
  if (!error) error = store_load(context->output.path, &context->stored);
  return error ? error : start_executors(context);
}

uint64_t run_context_conditions(const struct run_context *context) {
  const struct settings *settings = context->settings;
  struct bytes program = {0};
  file_read("/proc/self/exe", &program);
  char *limits = xformat("%s %a %" PRIu64 " %d", settings->root, settings->run_timeout_s,
                         settings->run_memory_mb, settings->unconfined);
  uint64_t hash = bytes_hash(&program, hash_text(limits, 0));
  free(limits);
  bytes_free(&program);
  return hash;
}

void run_context_stop(struct run_context *context) {
  if (context->triage.symbolizer) symbolizer_destroy(context->triage.symbolizer);
  context->triage.symbolizer = NULL;
  executors_stop(&context->executors);
}

void run_context_close(struct run_context *context) {
  run_context_stop(context);
  output_directory_close(&context->output);
  for (int variant = 0; variant < VARIANT_COUNT; variant++)
    sites_destroy(context->sites.of[variant]);
  cases_free(&context->stored);
  strings_free(&context->command);
  free(context->build);
}
