#include "engine/discover/discovery.h"

#include "engine/execute/input_kinds.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <sys/param.h>

struct discovery {
  const struct executors *executors;
  const invocations_t *invocations;
  const struct discovery_options *options;
  probes_t *found; /* for each invocation */
  size_t first;    /* the index of the first invocation of the present round */
  size_t room;     /* how many more inputs --max-inputs allows */
};

static struct probe probe_of(struct input input, bool from_start) {
  return (struct probe){.target = target_create(xmemdup(&input, sizeof input), from_start)};
}

static struct probe probe_of_reached(const struct invocation *invocation, const char *root,
                                     const struct announced_input *reached) {
  struct input input = {.invocation = invocation,
                        .kind = reached->kind,
                        .key = reached->key,
                        .id = hash_text(invocation->test, reached->key),
                        .file = xstrdup(reached->file),
                        .line = reached->line,
                        .origin = input_describe_origin(
                            reached->kind, path_shown(root, reached->file), reached->line),
                        .original = bytes_copy(reached->content.data, reached->content.size),
                        .format = reached->format};
  struct probe probe = probe_of(input, reached->threaded);
  if (*reached->refusal) skip_set(&probe.skip, SKIP_RUNTIME_REFUSES, reached->refusal);
  probe.is_no_input = reached->is_no_input;
  return probe;
}

/* Reports list the program's file in place of the inputs that could not be found. */
static void skip_invocation(const struct invocation *invocation, struct skip skip,
                            probes_t *found) {
  struct input input = {.invocation = invocation,
                        .kind = input_kind_numbered(INPUT_FILE),
                        .id = hash_text(invocation->test, 0),
                        .file = xstrdup(invocation->program),
                        .origin = xstrdup(path_name(invocation->program)),
                        .format = {.element_size = 1}};
  struct probe probe = probe_of(input, false);
  skip_set(&probe.skip, skip.reason, skip.detail);
  VEC_PUSH(found, probe);
}

static void probe_invocation(void *context, size_t index) {
  const struct discovery *job = context;
  const struct invocation *invocation = job->invocations->items[job->first + index];
  const struct sandbox *sandbox = job->executors->sandbox;
  const struct table *keys = job->options->keys;
  probes_t *found = &job->found[job->first + index];
  enum skip_reason reason = invocation->skip_reason;
  if (!reason && !job->room && !invocation->api) reason = SKIP_TOO_MANY_INPUTS;
  if (reason) skip_invocation(invocation, (struct skip){reason, invocation->skip_detail}, found);
  if (reason || process_interrupted()) return;

  struct executor *executor = executors_current(job->executors);
  struct test_process *process =
      test_process_start(sandbox, (struct launch){invocation, .mode = MODE_TRACED});
  struct probing probing = {executor, .sandbox = sandbox};
  struct table seen = {0};
  size_t input_count = 0;
  for (const struct announced_input *reached = NULL; (reached = test_process_next(process));) {
    if (reached->key == KEY_START || !table_add(&seen, reached->key)) continue;
    if (keys && !table_get(keys, reached->key)) continue;
    if (invocation->api && !reached->kind->is_sequence) continue; /* of a test's stubs */
    if (input_count == job->room && !invocation->api) {
      skip_invocation(invocation, (struct skip){SKIP_TOO_MANY_INPUTS, NULL}, found);
      break;
    }
    struct probe probe = probe_of_reached(invocation, job->options->root, reached);
    if (reached->kind->is_sequence) { /* it is empty, so a probe would show nothing */
      probe.target->family = probe.target->input->id;
      VEC_PUSH(found, probe);
      continue;
    }
    if (!probe.skip.reason && !probe.target->from_start)
      fork_servers_adopt(executor_servers(executor), process, probe.target, MODE_TRACED);
    if (!probe.skip.reason) probe_run(&probe, &probing);
    fork_servers_release(executor_servers(executor), probe.target, MODE_TRACED);
    input_count += !probe.is_no_input;
    VEC_PUSH(found, probe);
  }
  const struct skip *failure = test_process_failure(process);
  if (failure->reason) skip_invocation(invocation, *failure, found);
  test_process_end(process);
  table_free(&seen);
  trace_copy_free(&probing.trace);
}

/* Counts a probe against --max-inputs, and makes its input's id unique. */
static void admit(struct discovery *job, struct probe *probe, struct table *ids) {
  struct input *input = probe->target->input;
  if (input->kind->is_sequence) return;
  if (job->room)
    job->room--;
  else
    skip_set(&probe->skip, SKIP_TOO_MANY_INPUTS, NULL);
  while (!table_add(ids, input->id))
    input->id = hash_number(1, input->id);
}

probes_t discover_inputs(const struct executors *executors, const invocations_t *invocations,
                         const struct discovery_options *options) {
  struct discovery job = {executors, invocations, options,
                          .found = xcalloc(invocations->count, sizeof *job.found),
                          .room = options->max_inputs};
  probes_t probes = {0};
  struct table ids = {0};
  /* In rounds, so that which inputs fit in --max-inputs does not depend on which thread is faster.
   */
  for (; job.first < invocations->count; job.first += DISCOVERY_ROUND_INVOCATIONS) {
    size_t count = MIN(DISCOVERY_ROUND_INVOCATIONS, invocations->count - job.first);
    pool_for(executors->pool, count, probe_invocation, &job);
    for (probes_t *found = job.found + job.first; count--; found++) {
      VEC_EACH (probe, found) {
        if (!probe->is_no_input) admit(&job, probe, &ids);
        VEC_PUSH(&probes, *probe);
      }
      VEC_FREE(found);
    }
  }
  table_free(&ids);
  free(job.found);
  return probes;
}
