#include "engine/discover/probe_walk.h"

#include "engine/execute/input_kinds.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

static struct probe probe_of(struct input input, bool from_start) {
  return (struct probe){.target = target_create(xmemdup(&input, sizeof input), from_start)};
}

static struct probe probe_of_reached(const struct probe_walk *walk,
                                     const struct announced_input *reached) {
  struct input input = {.invocation = walk->invocation,
                        .kind = reached->kind,
                        .key = reached->key,
                        .id = hash_text(walk->invocation->test, reached->key),
                        .file = xstrdup(reached->file),
                        .line = reached->line,
                        .origin = input_describe_origin(
                            reached->kind, path_shown(walk->root, reached->file), reached->line),
                        .original = bytes_copy(reached->content.data, reached->content.size),
                        .format = reached->format};
  struct probe probe = probe_of(input, reached->threaded);
  if (*reached->refusal) skip_set(&probe.skip, SKIP_RUNTIME_REFUSES, reached->refusal);
  probe.is_no_input = reached->is_no_input;
  probe.order = walk->seen.count;
  return probe;
}

struct probe probe_stand_in(const struct invocation *invocation, struct skip skip) {
  struct input input = {.invocation = invocation,
                        .kind = input_kind_numbered(INPUT_FILE),
                        .id = hash_text(invocation->test, 0),
                        .file = xstrdup(invocation->program),
                        .origin = xstrdup(path_name(invocation->program)),
                        .format = {.element_size = 1}};
  struct probe probe = probe_of(input, false);
  skip_set(&probe.skip, skip.reason, skip.detail);
  probe.order = UINT32_MAX;
  return probe;
}

/* False if the probe is not to be kept. */
static bool run_probe(struct probe_walk *walk, struct probe *probe) {
  struct target *target = probe->target;
  struct fork_servers *servers = executor_servers(walk->probing.executor);
  if (target->input->kind->is_sequence) { /* it is empty, so a probe would show nothing */
    target->family = target->input->id;
    return true;
  }
  if (walk->wanted && !wanted_inputs_include(walk->wanted, target->input)) return false;
  if (!walk->room) {
    skip_set(&walk->failure, SKIP_TOO_MANY_INPUTS, NULL);
    return false;
  }
  if (!probe->skip.reason && !target->from_start)
    fork_servers_adopt(servers, walk->process, target, MODE_TRACED);
  if (!probe->skip.reason) probe_run(probe, &walk->probing);
  fork_servers_release(servers, target, MODE_TRACED);
  if (deadline_passed()) skip_set(&walk->failure, SKIP_NO_TIME, NULL); /* its runs may be lost */
  walk->room -= !probe->is_no_input;
  return !walk->failure.reason;
}

static void pass_input(struct probe_walk *walk, const struct announced_input *reached) {
  if (reached->kind->in_source) walk->literal_sum += reached->key;
  if (reached->key == KEY_START || !table_add(&walk->seen, reached->key)) return;
  if (walk->wanted)
    walk->named_left -= wanted_inputs_name(walk->wanted, walk->invocation, reached->key);
  if (hash_number(reached->key, 0) % walk->parts != walk->part ||
      table_get(walk->known, reached->key))
    return;
  if (walk->invocation->api && !reached->kind->is_sequence) return; /* of a test's stubs */
  struct probe probe = probe_of_reached(walk, reached);
  if (run_probe(walk, &probe))
    VEC_PUSH(&walk->probes, probe);
  else
    probe_free(&probe);
}

/* A long test often goes through the same inputs again with other options, so it is left after the
 * last that the recording saw. A short one may as well show those that chance has added. */
static bool has_passed_all(const struct probe_walk *walk) {
  const struct invocation *invocation = walk->invocation;
  return (walk->wanted && !walk->named_left) ||
         (walk->literal_sum && walk->literal_sum == invocation->literal_sum &&
          invocation->seconds >= PROBE_LONG_TEST_SECONDS);
}

bool probe_walk_go_on(struct probe_walk *walk, const struct executors *executors, double until) {
  if (process_interrupted()) skip_set(&walk->failure, test_process_interruption(), NULL);
  if (!walk->process && !walk->room) skip_set(&walk->failure, SKIP_TOO_MANY_INPUTS, NULL);
  if (!walk->process && !walk->failure.reason)
    walk->process = test_process_start(executors->sandbox,
                                       (struct launch){walk->invocation, .mode = MODE_TRACED});
  walk->probing.executor = executors_current(executors);
  walk->probing.sandbox = executors->sandbox;
  while (!walk->failure.reason && !has_passed_all(walk)) {
    if (!test_process_stops_by(walk->process, until)) return true;
    const struct announced_input *reached = test_process_next(walk->process);
    if (!reached) {
      const struct skip *failure = test_process_failure(walk->process);
      skip_set(&walk->failure, failure->reason, failure->detail);
      break;
    }
    pass_input(walk, reached);
  }
  probe_walk_end(walk);
  return false;
}

void probe_walk_end(struct probe_walk *walk) {
  if (walk->process) test_process_end(walk->process);
  walk->process = NULL;
  table_free(&walk->seen);
  trace_copy_free(&walk->probing.trace);
  walk->probing = (struct probing){0};
}
