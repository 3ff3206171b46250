#include "engine/discover/discovery.h"

#include "engine/execute/input_kinds.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"

#include <sys/param.h>

/* What one invocation has given. */
struct yield {
  probes_t probes;
  bool is_whole;   /* no limit or mishap has cut it short */
  bool was_cached; /* so its test was not started */
};

/* One start of an invocation, for some of its inputs. */
struct piece {
  const struct invocation *invocation;
  size_t part;
  struct yield *whole;
  probes_t probes;
  struct skip failure; /* why there may be more */
};

struct discovery {
  const struct executors *executors;
  struct discovery_options options;
  const invocations_t *invocations;
  size_t first; /* the index of the first invocation of the present round */
  struct yield yields[DISCOVERY_ROUND_INVOCATIONS];
  VEC(struct piece) pieces;
  size_t parts; /* of each invocation in this round */
  size_t room;  /* how many more inputs --max-inputs allows */
  probes_t probes;
  struct table ids, programs;
  invocations_t to_start; /* the first of each program, where that was cached */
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

/* A long test often goes through the same inputs again with other options, so it is left after the
 * last that the recording saw. A short one may as well show those that chance has added. */
static const struct announced_input *next_input(struct test_process *process,
                                                const struct invocation *invocation,
                                                uint64_t *literal_sum) {
  if (*literal_sum && *literal_sum == invocation->literal_sum &&
      invocation->seconds >= PROBE_LONG_TEST_SECONDS)
    return NULL;
  const struct announced_input *reached = test_process_next(process);
  if (reached && reached->kind->in_source) *literal_sum += reached->key;
  return reached;
}

static void probe_test(const struct discovery *job, struct piece *piece) {
  const struct invocation *invocation = piece->invocation;
  probes_t *found = &piece->probes;
  const struct sandbox *sandbox = job->executors->sandbox;
  const struct table *keys = job->options.keys;
  struct executor *executor = executors_current(job->executors);
  struct test_process *process =
      test_process_start(sandbox, (struct launch){invocation, .mode = MODE_TRACED});
  struct probing probing = {executor, .sandbox = sandbox};
  struct table seen = {0};
  size_t input_count = 0;
  uint64_t literal_sum = 0;
  for (const struct announced_input *reached = NULL;
       (reached = next_input(process, invocation, &literal_sum));) {
    if (reached->key == KEY_START || !table_add(&seen, reached->key)) continue;
    if (hash_number(reached->key, 0) % job->parts != piece->part) continue;
    if (keys && !table_get(keys, reached->key)) continue;
    if (invocation->api && !reached->kind->is_sequence) continue; /* of a test's stubs */
    if (input_count == job->room && !invocation->api) {
      skip_set(&piece->failure, SKIP_TOO_MANY_INPUTS, NULL);
      break;
    }
    struct probe probe = probe_of_reached(invocation, job->options.root, reached);
    probe.order = seen.count;
    if (reached->kind->is_sequence) { /* it is empty, so a probe would show nothing */
      probe.target->family = probe.target->input->id;
      VEC_PUSH(found, probe);
      continue;
    }
    if (!probe.skip.reason && !probe.target->from_start)
      fork_servers_adopt(executor_servers(executor), process, probe.target, MODE_TRACED);
    if (!probe.skip.reason) probe_run(&probe, &probing);
    fork_servers_release(executor_servers(executor), probe.target, MODE_TRACED);
    if (deadline_passed()) { /* its runs may have been lost */
      skip_set(&piece->failure, SKIP_NO_TIME, NULL);
      probe_free(&probe);
      continue;
    }
    input_count += !probe.is_no_input;
    VEC_PUSH(found, probe);
  }
  const struct skip *failure = test_process_failure(process);
  skip_set(&piece->failure, failure->reason, failure->detail);
  test_process_end(process);
  table_free(&seen);
  trace_copy_free(&probing.trace);
}

static void probe_piece(void *context, size_t index) {
  const struct discovery *job = context;
  struct piece *piece = &job->pieces.items[index];
  if (process_interrupted())
    skip_set(&piece->failure, test_process_interruption(), NULL);
  else
    probe_test(job, piece);
  progress_advance(piece->part == 0);
}

/* Returns whether the yield is complete with no start of the test. */
static bool is_known(const struct discovery *job, const struct invocation *invocation,
                     struct yield *yield) {
  enum skip_reason reason = invocation->skip_reason;
  if (!reason && !job->room && !invocation->api) reason = SKIP_TOO_MANY_INPUTS;
  if (reason)
    skip_invocation(invocation, (struct skip){reason, invocation->skip_detail}, &yield->probes);
  else if (job->options.cache)
    yield->was_cached = probe_cache_get(job->options.cache, invocation, &yield->probes);
  yield->is_whole = yield->was_cached;
  return reason || yield->was_cached;
}

static void plan_pieces(struct discovery *job, size_t count) {
  VEC(size_t) unknown = {0};
  for (size_t i = 0; i < count; i++)
    if (!is_known(job, job->invocations->items[job->first + i], &job->yields[i]))
      VEC_PUSH(&unknown, i);
  progress_advance(count - unknown.count);
  size_t threads_each = job->executors->count / MAX(unknown.count, 1);
  job->parts = job->options.splits && threads_each ? MIN(threads_each, DISCOVERY_MAX_PARTS) : 1;
  VEC_EACH (i, &unknown)
    for (size_t part = 0; part < job->parts; part++)
      VEC_PUSH(&job->pieces, (struct piece){job->invocations->items[job->first + *i], part,
                                            .whole = &job->yields[*i]});
  VEC_FREE(&unknown);
}

static int in_order(const void *a, const void *b) {
  const struct probe *x = a, *y = b;
  if (x->order != y->order) return x->order < y->order ? -1 : 1;
  return (x->target->input->key > y->target->input->key) -
         (x->target->input->key < y->target->input->key);
}

/* Takes the first of an invocation's pieces. */
static void join_pieces(struct piece *pieces, size_t count) {
  struct yield *yield = pieces->whole;
  struct skip failure = {0};
  for (struct piece *piece = pieces; piece < pieces + count; piece++) {
    VEC_EACH (probe, &piece->probes)
      VEC_PUSH(&yield->probes, *probe);
    VEC_FREE(&piece->probes);
    skip_set(&failure, piece->failure.reason, piece->failure.detail);
    skip_free(&piece->failure);
  }
  VEC_SORT(&yield->probes, in_order);
  yield->is_whole = !failure.reason;
  if (failure.reason) skip_invocation(pieces->invocation, failure, &yield->probes);
  skip_free(&failure);
}

/* A program tells of its sites as it starts, and the search must know them all from the outset. */
static void learn_sites(void *context, size_t index) {
  const struct discovery *job = context;
  struct test_process *process = test_process_start(
      job->executors->sandbox, (struct launch){job->to_start.items[index], .mode = MODE_PLAIN});
  for (const struct announced_input *reached = NULL;
       (reached = test_process_next(process)) && reached->key != KEY_START;)
    continue;
  test_process_end(process);
}

/* Counts a probe against --max-inputs, and makes its input's id unique. */
static void admit(struct discovery *job, struct probe *probe) {
  struct input *input = probe->target->input;
  if (input->kind->is_sequence) return;
  if (job->room)
    job->room--;
  else
    skip_set(&probe->skip, SKIP_TOO_MANY_INPUTS, NULL);
  while (!table_add(&job->ids, input->id))
    input->id = hash_number(1, input->id);
}

static void take_yield(struct discovery *job, struct invocation *invocation, struct yield *yield) {
  if (yield->is_whole && job->options.cache)
    probe_cache_put(job->options.cache, invocation, &yield->probes);
  if (yield->is_whole && table_add(&job->programs, hash_text(invocation->program, 0)) &&
      yield->was_cached)
    VEC_PUSH(&job->to_start, invocation);
  VEC_EACH (probe, &yield->probes) {
    if (!probe->is_no_input) admit(job, probe);
    VEC_PUSH(&job->probes, *probe);
  }
  VEC_FREE(&yield->probes);
  *yield = (struct yield){0};
}

struct discovery *discovery_start(const struct executors *executors,
                                  struct discovery_options options) {
  struct discovery *job = xcalloc(1, sizeof *job);
  *job = (struct discovery){executors, options, .room = options.max_inputs};
  return job;
}

/* In rounds, so that which inputs fit in --max-inputs does not depend on which thread is faster. */
void discovery_probe(struct discovery *job, const invocations_t *invocations) {
  job->invocations = invocations;
  progress_set(job->first, invocations->count);
  while (job->first < invocations->count) {
    size_t count = MIN(DISCOVERY_ROUND_INVOCATIONS, invocations->count - job->first);
    plan_pieces(job, count);
    pool_for(job->executors->pool, job->pieces.count, probe_piece, job);
    for (size_t i = 0; i < job->pieces.count; i += job->parts)
      join_pieces(&job->pieces.items[i], job->parts);
    VEC_FREE(&job->pieces);
    for (size_t i = 0; i < count; i++)
      take_yield(job, invocations->items[job->first++], &job->yields[i]);
  }
  pool_for(job->executors->pool, job->to_start.count, learn_sites, job);
  VEC_FREE(&job->to_start);
}

probes_t discovery_finish(struct discovery *job) {
  probes_t probes = job->probes;
  table_free(&job->ids);
  table_free(&job->programs);
  free(job);
  return probes;
}
