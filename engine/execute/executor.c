#include "engine/execute/executor.h"

#include "engine/execute/cores.h"
#include "engine/execute/failure_log.h"
#include "engine/execute/lift.h"
#include "support/hash.h"
#include "support/process.h"

#include <assert.h>
#include <errno.h>
#include <math.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 1 << 20 };

struct executor {
  const struct sandbox *sandbox;
  struct control *control;
  struct fork_servers servers;
  uint64_t leak_searches;
  VEC(struct hit) hits, boundaries, mutants;
  VEC(struct call_event) events;
  struct bytes sanitizer_output, errors, call_trace, outcomes;
  const struct observable_table *observables; /* that the shared memory has */
  struct sequence_log sequence;
  struct failure_log failures;
};

struct executor *executor_create(const struct sandbox *sandbox) {
  struct executor *executor = xcalloc(1, sizeof *executor);
  executor->sandbox = sandbox;
  fork_servers_open(&executor->servers, sandbox);
  int control = executor->servers.fds[SERVE_CONTROL];
  if (ftruncate(control, sizeof *executor->control) != 0)
    die("cannot make shared memory: %s", strerror(errno));
  executor->control =
      mmap(NULL, sizeof *executor->control, PROT_READ | PROT_WRITE, MAP_SHARED, control, 0);
  if (executor->control == MAP_FAILED) die("cannot map shared memory: %s", strerror(errno));
  return executor;
}

void executor_destroy(struct executor *executor) {
  fork_servers_close(&executor->servers);
  munmap(executor->control, sizeof *executor->control);
  VEC_FREE(&executor->hits);
  VEC_FREE(&executor->boundaries);
  VEC_FREE(&executor->mutants);
  VEC_FREE(&executor->events);
  bytes_free(&executor->sanitizer_output);
  bytes_free(&executor->call_trace);
  bytes_free(&executor->outcomes);
  bytes_free(&executor->errors);
  free(executor);
}

struct fork_servers *executor_servers(struct executor *executor) { return &executor->servers; }

uint64_t executor_cost_limit(const struct target *target, enum mode mode) {
  /* The other variants need no limit: they get only candidates that ended in MODE_PLAIN. */
  if (mode_variant(mode) != VARIANT_INSTRUMENTED || !target->baselines[mode].known)
    return UINT64_MAX;
  return RUN_COST_FACTOR * target->baselines[mode].cost + RUN_COST_ALLOWANCE;
}

uint64_t executor_unoptimised_cost_limit(const struct target *target) {
  return executor_cost_limit(target, MODE_PLAIN) * RUN_UNOPTIMISED_FACTOR;
}

static void set_limits(struct executor *executor, const struct target *target, enum mode mode,
                       struct run_options options) {
  static const double slowdown[MODE_COUNT] = {1, SLOWDOWN_TRACED, SLOWDOWN_SANITIZER,
                                              SLOWDOWN_COVERAGE};
  const struct run_limits *limits = &executor->sandbox->limits;
  struct batch *batch = &executor->control->batch;
  double cpu_ms =
      limits->run_timeout_s * 1e3 * slowdown[mode] + (double)options.cost_limit * RUN_MS_PER_BRANCH;
  const struct baseline *baseline = &target->baselines[mode];
  bool tight = (mode == MODE_PLAIN || options.tight) && baseline->known;
  if (tight && !options.cost_limit)
    cpu_ms = fmin(cpu_ms, slowdown[mode] * (limits->repeatable ? RUN_REPEATABLE_CPU_MS
                                                               : RUN_CPU_ALLOWANCE_MS) +
                              (double)RUN_CPU_FACTOR * baseline->wall_ms);
  if (options.cpu_limit_ms) cpu_ms = options.cpu_limit_ms;
  batch->flags = options.flags;
  batch->mutant = options.mutant;
  batch->cost_limit = options.cost_limit ? options.cost_limit : executor_cost_limit(target, mode);
  batch->cpu_limit_ms = (uint32_t)fmin(cpu_ms, INT32_MAX);
  double wait_ms = (tight ? RUN_WAIT_ALLOWANCE_MS : cpu_ms) + 4.0 * baseline->wall_ms;
  batch->wait_limit_ms = (uint32_t)fmin(wait_ms, INT32_MAX);
  batch->memory_limit_mb =
      (uint32_t)fmin((double)limits->run_memory_mb * (mode ? 2 : 1), INT32_MAX);
  batch->usual_growth =
      baseline->known && !options.last_moment && !options.leak_watch.block && !options.guide
          ? baseline->growth
          : INT64_MIN;
  batch->budget = UINT64_MAX;
  /* gcov miscounts a function that does not return, which matters unless it is test code. */
  batch->last_file =
      options.flags & BATCH_DUMP_COVERAGE && !target->rules.reader ? 0 : target->last_file;
  batch->late_key = target->from_start ? target->input->key : 0;
}

static void plan_outcomes(struct executor *executor, const struct target *target,
                          struct run_options options) {
  struct control *control = executor->control;
  const struct bytes *expected = options.expected_outcomes;
  if (options.observables && options.observables != executor->observables)
    control->observables = *(executor->observables = options.observables);
  control->outcomes.plan = (struct outcome_plan){
      options.observables != NULL, target->base ? REVISION_BASE : REVISION_TODAY,
      options.logs_arguments, expected ? expected->size : 0};
  if (expected) memcpy(control->outcomes.bytes, bytes_text(expected), expected->size);
  control->outcomes.size = control->outcomes.is_full = control->outcomes.is_noticed = 0;
}

static void set_rules(struct executor *executor, const struct target *target, enum mode mode,
                      struct run_options options) {
  struct call_log *calls = &executor->control->calls;
  const struct baseline *baseline = &target->baselines[mode];
  calls->rules = target->rules;
  bool expects_results = baseline->known && !target->input->kind->is_sequence;
  calls->rules.mode = !expects_results ? CALLS_LEARN : options.go_on ? CALLS_WATCH : CALLS_STOP;
  calls->rules.keep_events = options.keep_calls;
  calls->rules.last_moment = options.last_moment;
  if (options.max_calls) calls->rules.max_calls = options.max_calls;
  calls->summary = (struct call_summary){0};
  calls->properties.examines = options.examined.examines;
  calls->properties.wanted = options.examined.wanted;
  calls->properties.occurrence = options.examined.occurrence;
  calls->properties.state = PROPERTY_NOT_REACHED;
  executor->control->leak_watch = options.leak_watch;
  failure_log_plan(&executor->control->failures, &options, target->input->kind->is_sequence);
  plan_outcomes(executor, target, options);
  memset(&calls->results, 0, sizeof calls->results);
  VEC_EACH (result, &baseline->results) {
    calls->results.slots[result->slot].site = result->site;
    calls->results.slots[result->slot].kinds = result->kinds;
  }
}

/* The fork server enforces the limits. We time out only in case the server itself has stopped. */
static void run_batch(struct executor *executor, struct fork_server *server, uint32_t count,
                      struct run_result *results) {
  struct batch *batch = &executor->control->batch;
  double patience_ms =
      4 * ((double)batch->cpu_limit_ms + batch->wait_limit_ms) * count + FORK_SERVER_PATIENCE_MS;
  batch->count = count;
  for (uint32_t i = 0; i < count; i++)
    executor->control->results[i] =
        (struct run_result){.outcome = i ? OUTCOME_NOT_RUN : OUTCOME_LOST};
  executor->control->spent = 0;
  struct held_core held = core_hold();
  batch->core = held.core;
  if (sandbox_is_late(executor->sandbox) || send(server->socket, "", 1, MSG_NOSIGNAL) != 1 ||
      !fork_server_await(&executor->servers, server, patience_ms))
    fork_server_close(server);
  core_release(&held);
  memcpy(results, executor->control->results, count * sizeof *results);
  for (uint32_t i = 0; i < count; i++)
    if (results[i].outcome >= (i ? OUTCOME_COUNT : OUTCOME_NOT_RUN))
      results[i] = (struct run_result){.outcome = OUTCOME_LOST};
}

static void put_one(struct batch *batch, const struct bytes *candidate, uint32_t aim) {
  batch->runs[0].offset = 0;
  batch->runs[0].size = candidate->size;
  batch->runs[0].aim = aim;
  memcpy(batch->bytes, bytes_text(candidate), candidate->size);
  memset(batch->bytes + candidate->size, 0, BATCH_PADDING);
}

/* Takes the last of what was written to a file in memory, and empties the file. */
static const char *take_text(int fd, struct bytes *text) {
  off_t end = lseek(fd, 0, SEEK_END), size = end < MAX_TEXT_BYTES ? end : MAX_TEXT_BYTES;
  bytes_resize(text, size > 0 ? size : 0);
  if (size > 0 && (pread(fd, text->data, size, end - size) < 0 || ftruncate(fd, 0) != 0))
    bytes_resize(text, 0);
  lseek(fd, 0, SEEK_SET);
  return bytes_text(text);
}

static const struct sequence_log *copy_sequence_log(struct executor *executor) {
  const struct sequence_log *shared = &executor->control->sequence;
  struct sequence_log *log = &executor->sequence;
  uint32_t count = shared->step_count;
  *log = (struct sequence_log){count <= SEQUENCE_MAX_STEPS ? count : 0,
                               .live_blocks = shared->live_blocks};
  memcpy(log->steps, shared->steps, log->step_count * sizeof *log->steps);
  for (uint32_t i = 0; i < log->step_count; i++)
    if (log->steps[i].end > STEP_THREW) log->steps[i].end = STEP_NOT_REACHED;
  return log;
}

static void copy_recording(struct executor *executor, enum mode mode, struct run_options options,
                           struct run *run) {
  const struct control *control = executor->control;
  const struct sites *sites = executor->sandbox->sites.of[mode_variant(mode)];
  uint32_t count = control->hit_count, site_count = sites_count(sites);
  executor->hits.count = executor->boundaries.count = executor->mutants.count = 0;
  for (uint32_t i = 0; i < count && i < MAX_SITES; i++) {
    struct hit hit = control->hits[i];
    if (hit.site >= site_count) continue;
    unsigned kind = mode == MODE_COVERAGE ? sites_at(sites, hit.site)->kind : SITE_DIRECTION;
    if (kind == SITE_MUTANT)
      VEC_PUSH(&executor->mutants, hit);
    else if (kind == SITE_BOUNDARY)
      VEC_PUSH(&executor->boundaries, hit);
    else
      VEC_PUSH(&executor->hits, hit);
  }
  run->hits = executor->hits.items;
  run->hit_count = executor->hits.count;
  run->boundaries = executor->boundaries.items;
  run->boundary_count = executor->boundaries.count;
  run->mutants = executor->mutants.items;
  run->mutant_count = executor->mutants.count;
  run->calls = control->calls.summary;
  run->leak_watch = control->leak_watch;
  if (options.examined.examines) run->properties = &control->calls.properties;
  if (options.keep_calls) {
    size_t kept = run->calls.count < CALLS_MAX_EVENTS ? run->calls.count : CALLS_MAX_EVENTS;
    VEC_RESERVE(&executor->events, kept + 1);
    run->event_count = kept;
    run->events = memcpy(executor->events.items, control->calls.events, kept * sizeof *run->events);
  }
  if (options.flags & BATCH_TRACE_CALLS) {
    uint32_t size = control->call_trace.size;
    executor->call_trace.size = 0;
    bytes_append(&executor->call_trace, control->call_trace.bytes,
                 size <= CALL_TRACE_MAX_BYTES ? size : 0);
    run->call_trace = &executor->call_trace;
  }
  if (options.failure.place || options.lists_failures || options.guide)
    run->failures =
        failure_log_copy(&executor->failures, &control->failures, options.lists_failures);
  if (options.observables) {
    uint32_t size = control->outcomes.size;
    executor->outcomes.size = 0;
    bytes_append(&executor->outcomes, control->outcomes.bytes,
                 size <= OUTCOME_LOG_BYTES ? size : 0);
    run->outcomes = &executor->outcomes;
    run->has_noticed_outcome = control->outcomes.is_noticed;
    run->has_all_outcomes = !control->outcomes.is_full;
  }
  if (mode == MODE_TRACED) run->trace = &control->trace;
  if (mode != MODE_SANITIZER) return;
  run->sanitizer_output =
      take_text(executor->servers.fds[SERVE_REPORT], &executor->sanitizer_output);
  run->errors = take_text(executor->servers.fds[SERVE_STDERR], &executor->errors);
}

struct run executor_run(struct executor *executor, const struct target *target, enum mode mode,
                        const struct bytes *candidate, struct run_options options) {
  struct fork_server *server = fork_servers_get(&executor->servers, target, mode);
  struct control *control = executor->control;
  options.flags |= BATCH_LIST_HITS;
  set_limits(executor, target, mode, options);
  set_rules(executor, target, mode, options);
  put_one(&control->batch, candidate, SITE_UNKNOWN);
  control->hit_count = 0;
  control->call_trace.size = 0;
  control->sequence.step_count = control->sequence.live_blocks = 0;
  control->trace.header =
      (struct trace_header){.node_limit = options.node_limit ? options.node_limit : TRACE_MAX_NODES,
                            .site_limit = options.site_limit,
                            .window = options.window,
                            .self_check = executor->sandbox->limits.self_check,
                            .spare_bytes = input_spare_size(target->input),
                            .aim_faults = options.aim_faults};
  struct run run = {.sanitizer_output = "", .errors = ""};
  run_batch(executor, server, 1, &run.result);
  if (run.result.outcome == OUTCOME_NEEDS_FORK && options.flags & BATCH_IN_PLACE) {
    options.flags &= ~BATCH_IN_PLACE;
    return executor_run(executor, target, mode, candidate, options);
  }
  executor->leak_searches += run.result.growth != 0;
  copy_recording(executor, mode, options, &run);
  if (target->input->kind->is_sequence) run.sequence = copy_sequence_log(executor);
  return run;
}

uint64_t executor_leak_searches(const struct executor *executor) { return executor->leak_searches; }

/* Addresses differ from one process to the next; smaller numbers should not. */
static uint64_t hash_if_small(uint64_t value, uint64_t hash) {
  return value + (UINT64_C(1) << 31) < UINT64_C(3) << 31 ? hash_number(value, hash) : hash;
}

static uint64_t hash_calls(const struct lifted_run *lifted, uint64_t hash) {
  const struct call_result *result = lifted->observation.results.items;
  VEC_EACH (call, &lifted->program.calls) {
    hash = hash_number((uint64_t)call->site << 32 | result->end << 8 | result->sign, hash);
    VEC_EACH (argument, &call->arguments)
      hash = hash_if_small(argument->words[0], hash);
    hash = hash_if_small(result++->value, hash);
  }
  return hash;
}

uint64_t executor_hash_behaviour(const struct run *run) {
  struct lifted_run lifted = lift_run(run);
  uint64_t hash = hash_calls(&lifted, (uint64_t)run->result.outcome << 8 | run->result.status);
  lifted_run_free(&lifted);
  return hash;
}

struct run executor_calibrate(struct executor *executor, struct target *target, enum mode mode,
                              struct run_options options) {
  struct baseline *baseline = &target->baselines[mode];
  VEC_FREE(&baseline->results);
  VEC_FREE(&baseline->hits);
  *baseline = (struct baseline){0};
  options.keep_calls = true;
  double start = clock_seconds();
  struct run run = executor_run(executor, target, mode, &target->input->original, options);
  *baseline = (struct baseline){.known = true,
                                .outcome = run.result.outcome,
                                .status = run.result.status,
                                .cost = run.result.cost,
                                .growth = run.result.growth,
                                .relation = run.calls.relation,
                                .wall_ms = (uint32_t)((clock_seconds() - start) * 1e3)};
  struct lifted_run lifted = lift_run(&run);
  baseline->behaviour = executor_hash_behaviour(&run);
  const struct call *reader = program_call(&lifted.program, target->rules.reader);
  baseline->reader_site = reader ? reader->site : 0;
  lifted_run_free(&lifted);
  const struct call_results *results = &executor->control->calls.results;
  for (uint32_t slot = 0; slot < CALLS_MAX_SITES; slot++)
    if (results->slots[slot].site)
      VEC_PUSH(&baseline->results, (struct expected_result){slot, results->slots[slot].site,
                                                            results->slots[slot].kinds});
  return run;
}

void executor_set_seen(struct executor *executor, const uint8_t *seen, size_t count) {
  memcpy(executor->control->seen, seen, count);
}

uint32_t executor_run_all(struct executor *executor, const struct target *target, enum mode mode,
                          struct candidates *candidates, bool in_place, uint64_t budget) {
  if (!candidates->count) return 0;
  struct fork_server *server = fork_servers_get(&executor->servers, target, mode);
  struct batch *batch = &executor->control->batch;
  struct run_options options = {.flags = in_place ? BATCH_IN_PLACE : 0, .tight = true};
  set_limits(executor, target, mode, options);
  if (mode == MODE_COVERAGE) batch->cost_limit = executor_unoptimised_cost_limit(target);
  set_rules(executor, target, mode, options);
  batch->budget = budget;
  static_assert(sizeof batch->runs == sizeof candidates->runs, "the same layout");
  memcpy(batch->runs, candidates->runs, candidates->count * sizeof *batch->runs);
  memcpy(batch->bytes, candidates->bytes.data, candidates->bytes.size);
  run_batch(executor, server, candidates->count, candidates->results);

  uint32_t forks = 0;
  uint64_t spent = 0;
  for (uint32_t i = 0; i < candidates->count; i++) {
    struct run_result *result = &candidates->results[i];
    bool needs_fork = in_place && result->outcome == OUTCOME_NEEDS_FORK;
    if (result->outcome == OUTCOME_NOT_RUN || (needs_fork && spent > budget)) {
      candidates->count = i;
      break;
    }
    forks += needs_fork || !in_place;
    if (!needs_fork) continue;
    struct bytes candidate = candidates_at(candidates, i);
    server = fork_servers_get(&executor->servers, target, mode);
    set_limits(executor, target, mode, (struct run_options){.tight = true});
    put_one(batch, &candidate, candidates->runs[i].aim);
    run_batch(executor, server, 1, result);
    spent += RUN_FORK_COST +
             (result->outcome > OUTCOME_DROPPED && !result->cost ? KILLED_RUN_COST : result->cost);
  }
  return forks;
}
