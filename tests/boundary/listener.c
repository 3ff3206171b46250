/* Stands in for runtime/server/, so that the hooks can be tested without the engine. Preloaded into
 * a program, it prints a line on standard error for each input, and changes none.
 *
 * It leaves out what is announced as no input, such as a length, unless LISTEN_ALL is set.
 *
 * With LISTEN_CALLS set, it begins a run at once instead, and prints the record of calls at exit.
 */
#include "runtime/boundary/boundary.h"
#include "runtime/trace/tracer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static struct call_log call_log = {.rules = {.mode = CALLS_LEARN, .keep_events = true}};

static const struct candidate *print_input(const struct reached_input *input) {
  static const char *const traits[] = {" grows", " shrinks", " terminated", " no-zeros"};
  if (input->is_no_input && !getenv("LISTEN_ALL")) return NULL;
  fprintf(stderr, "%016" PRIx64 " %u %s %zu", input->key, input->line,
          input->shape.kind == INPUT_CONSTANT ? "constant" : "literal", input->size);
  for (unsigned i = 0; i < sizeof traits / sizeof *traits && !input->refusal; i++)
    if (input->shape.traits >> i & 1) fputs(traits[i], stderr);
  if (input->shape.element_size > 1 && !input->refusal)
    fprintf(stderr, " by %u", input->shape.element_size);
  if (input->shape.max_size) fprintf(stderr, " up to %u", input->shape.max_size);
  fprintf(stderr, "%s%s\n",
          input->is_no_input ? " no input: "
          : input->refusal   ? " "
                             : "",
          input->refusal ? input->refusal : "");
  return NULL;
}

static void print_calls(void) {
  static const char *const kinds[] = {"zero", "positive", "negative", "none", "unwound"};
  for (const struct call_event *event = call_log.events;
       event < call_log.events + call_log.summary.count; event++)
    fprintf(stderr, "%08x %" PRId64 " %s\n", event->site, (int64_t)event->arguments[0],
            event->result_kind ? kinds[__builtin_ctz(event->result_kind)] : "open");
}

__attribute__((constructor)) static void listen(void) {
  boundary_enable((struct boundary_callbacks){print_input, abort, .drop_run = abort});
  if (!getenv("LISTEN_CALLS")) return;
  boundary_begin(&call_log, NULL, 0);
  atexit(print_calls);
}

void tracer_label_memory(const void *address, size_t offset, size_t size) {
  (void)address, (void)offset, (void)size;
}

void tracer_label_length(const void *address, size_t size, size_t element_size, int64_t extra) {
  (void)address, (void)size, (void)element_size, (void)extra;
}

void tracer_freeze(const char *text, enum freeze_reason reason) { (void)text, (void)reason; }

uint64_t tracer_activity(void) { return 0; }
