#include "toolchain/cache.h"

#include "support/files.h"
#include "support/hash.h"
#include "toolchain/callers.h"
#include "toolchain/compile.h"
#include "toolchain/deferred_object.h"
#include "toolchain/snapshots.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* What sccache preprocesses to learn which compiler we are. */
#define SCCACHE_TRIAL "*/sccache*/testfile.c"

static bool is_ccache(const struct compiler_call *call) {
  return strcmp(path_name(call->cache), "ccache") == 0;
}

/* sccache's server preprocesses for the cache. Its client passes the user's own -E on to us. */
static bool is_passed_on(const struct compiler_call *call) {
  struct bytes command = callers_command();
  bool is = !is_ccache(call) && command.size && memmem(command.data, command.size, "\0-E", 4);
  bytes_free(&command);
  return is;
}

bool cache_is_preprocessing(const struct compiler_call *call) {
  const struct argument *source = arguments_find(&call->arguments, ARG_SOURCE);
  if (!source) source = arguments_find(&call->arguments, ARG_HEADER);
  return call->cache && source && !call->is_configure_check &&
         arguments_have(&call->arguments, "-E") && !matches_any(source->value, SCCACHE_TRIAL) &&
         !is_passed_on(call);
}

/* Of all that goes into the object's order. Only ccache's own command says what the object is
 * called; sccache passes on -MT, which usually does. */
static uint64_t hash_order(const struct compiler_call *call, const strings_t *headers) {
  const struct project *project = &call->project;
  struct deferred_note note = deferred_note_of(call, deferred_hash_tools(call));
  note.files = snapshots_take(project->configured ? project->store : NULL,
                              arguments_find(&call->arguments, ARG_SOURCE)->value, headers);
  if (!project->configured) *note.store = 0; /* it goes by the output, here a temporary file */
  struct bytes text = is_ccache(call) ? callers_command() : (struct bytes){0};
  deferred_note_encode(&note, &text);
  strings_t words = {0};
  VEC_EACH (argument, &call->arguments)
    if (argument->kind != ARG_OUTPUT) argument_spell(argument, &words);
  char *here = path_absolute(NULL, ".");
  uint64_t hash = hash_text(here, bytes_hash(&text, call->is_output_plain));
  VEC_EACH (word, &words)
    hash = hash_text(*word, hash);
  free(here);
  strings_free(&words);
  bytes_free(&text);
  deferred_note_free(&note);
  return hash;
}

/* A call that builds its variants at once also writes to the store, so it must never be found. */
static uint64_t hash_never_seen(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return hash_bytes(&now, sizeof now, getpid());
}

static void append_output(const struct compiler_call *call, const struct bytes *text) {
  const struct argument *output = arguments_find(&call->arguments, ARG_OUTPUT);
  FILE *stream = output && strcmp(output->value, "-") != 0 ? fopen(output->value, "ae") : stdout;
  if (!stream || fputs(bytes_text(text), stream) < 0 || fclose(stream) != 0)
    die("cannot write the preprocessor's output: %s", strerror(errno));
}

int cache_preprocess(const struct compiler_call *call) {
  struct bytes text = {0};
  strings_t headers = {0};
  const char *request = request_of(call);
  int status = request ? !file_read(request, &text) : compile_own(call, &headers);
  if (status == 0 && !request) {
    char *distrusted = path_installed(CACHE_VOLATILE_FILE);
    if (is_ccache(call)) bytes_printf(&text, "\n# 1 \"%s\"", distrusted);
    bytes_printf(&text, "\n/* symsan %016" PRIx64 " */\n",
                 call->defers ? hash_order(call, &headers) : hash_never_seen());
    if (call->defers && call->project.configured) deferred_mark(call->project.store);
    free(distrusted);
  }
  if (status == 0) append_output(call, &text);
  strings_free(&headers);
  bytes_free(&text);
  return status;
}
