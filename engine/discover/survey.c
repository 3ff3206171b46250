#include "engine/discover/survey.h"

#include "engine/discover/probe.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

/* An input keeps four parked processes while there is room. Others are walked to in their turn. */
enum { RESIDENT_BYTES = 14 << 20, MAX_RESIDENT_INPUTS = 2000, SPARE_DESCRIPTORS = 128 };
enum { WAVE = 256 };

static char *describe_origin(const struct workspace *workspace, const struct offered *offered) {
  const char *path = workspace_shown_path(workspace, offered->file);
  switch (offered->shape.kind) {
  case INPUT_FILE:
    return xstrdup(path);
  case INPUT_STDIN:
    return xstrdup("standard input");
  case INPUT_ARGUMENT:
    return xformat("argument %" PRIu32, offered->line);
  default:
    return xformat("%s:%" PRIu32, path, offered->line);
  }
}

static struct input *new_input(const struct invocation *invocation, char *origin) {
  struct input *input = xcalloc(1, sizeof *input);
  *input = (struct input){.invocation = invocation, .origin = origin, .leader = input};
  input->shape.element_size = 1;
  for (int mode = 0; mode < MODE_COUNT; mode++)
    input->origins[mode] = -1;
  return input;
}

static struct input *input_of_offer(const struct workspace *workspace,
                                    const struct invocation *invocation,
                                    const struct offered *offered) {
  struct input *input = new_input(invocation, describe_origin(workspace, offered));
  input->key = offered->key;
  input->id = hash_text(invocation->test, offered->key);
  input->shape = offered->shape;
  input->original = bytes_copy(offered->content.data, offered->content.size);
  input->late = offered->threaded;
  if (*offered->refusal) input_skip(input, "%s", offered->refusal);
  return input;
}

/* Stands for all the inputs of a program that could not be looked into. */
static void add_whole_program(const struct invocation *invocation, const char *reason,
                              inputs_t *found) {
  struct input *input = new_input(invocation, xstrdup(path_name(invocation->program)));
  input->id = hash_text(invocation->test, 0);
  input_skip(input, "%s", reason);
  VEC_PUSH(found, input);
}

struct search_for_inputs {
  const struct workspace *workspace;
  const invocations_t *invocations;
  const struct table *keys;
  inputs_t *found;    /* for each invocation */
  size_t first, room; /* of the present wave, and for its inputs */
};

#define TOO_MANY "the tests have more inputs than --max-inputs"

static void probe_invocation(void *context, size_t index) {
  const struct search_for_inputs *job = context;
  index += job->first;
  const struct invocation *invocation = job->invocations->items[index];
  inputs_t *found = &job->found[index];
  const char *refusal = invocation->refusal ? invocation->refusal : job->room ? NULL : TOO_MANY;
  if (refusal) add_whole_program(invocation, refusal, found);
  if (refusal || process_interrupted()) return;
  struct executor *executor = workspace_executor(job->workspace);
  struct walk *walk = walk_start(job->workspace, invocation, MODE_TRACED);
  struct trace_copy trace = {0};
  struct table seen = {0};
  for (const struct offered *offered = NULL; (offered = walk_next(walk));) {
    if (offered->key == KEY_START || !table_add(&seen, offered->key)) continue;
    if (job->keys && !table_get(job->keys, offered->key)) continue;
    if (found->count == job->room) {
      add_whole_program(invocation, TOO_MANY, found);
      break;
    }
    struct input *input = input_of_offer(job->workspace, invocation, offered);
    if (!input->skip_reason && !input->late)
      servers_adopt(executor_servers(executor), walk, input, MODE_TRACED);
    bool is_input = input->skip_reason || probe_input(job->workspace, input, &trace);
    servers_release(executor_servers(executor), input, MODE_TRACED);
    if (is_input)
      VEC_PUSH(found, input);
    else
      input_free(input);
  }
  if (walk_failure(walk)) add_whole_program(invocation, walk_failure(walk), found);
  walk_end(walk);
  table_free(&seen);
  trace_copy_free(&trace);
}

inputs_t survey_find_inputs(const struct workspace *workspace, const invocations_t *invocations,
                            const struct table *keys) {
  struct search_for_inputs job = {workspace, invocations,
                                  keys,      xcalloc(invocations->count, sizeof *job.found),
                                  0,         workspace->settings->max_inputs};
  inputs_t inputs = {0};
  struct table ids = {0};
  /* In waves, so that which inputs fit does not depend on which thread was faster. */
  for (; job.first < invocations->count; job.first += WAVE) {
    size_t count = MIN(WAVE, invocations->count - job.first);
    pool_for(workspace->pool, count, probe_invocation, &job);
    for (inputs_t *found = job.found + job.first; count--; found++) {
      VEC_EACH (input, found) {
        if (job.room)
          job.room--;
        else
          input_skip(*input, TOO_MANY);
        while (!table_add(&ids, (*input)->id))
          (*input)->id = hash_number(1, (*input)->id);
        VEC_PUSH(&inputs, *input);
      }
      VEC_FREE(found);
    }
  }
  table_free(&ids);
  free(job.found);
  return inputs;
}

static void skip_with_leaders(const inputs_t *inputs) {
  VEC_EACH (input, inputs)
    if ((*input)->leader->skip_reason) input_skip(*input, "%s", (*input)->leader->skip_reason);
}

size_t survey_invocation_size(const inputs_t *inputs, size_t first) {
  size_t end = first;
  while (end < inputs->count && inputs->items[end]->invocation == inputs->items[first]->invocation)
    end++;
  return end - first;
}

void survey_close_origin(const struct workspace *workspace, struct input *input, enum mode mode) {
  servers_release(executor_servers(workspace_executor(workspace)), input, mode);
  if (input->origins[mode] >= 0) close(input->origins[mode]);
  input->origins[mode] = -1;
}

/* The modes of one input are walked at the same time, and any of them may skip it. */
static pthread_mutex_t skipping = PTHREAD_MUTEX_INITIALIZER;

void survey_visit(const struct workspace *workspace, struct input **inputs, size_t count,
                  enum mode mode, void (*visit)(struct input *input, void *context),
                  void *context) {
  inputs_t ready = {0};
  struct table awaited = {0};
  size_t remaining = 0;
  pthread_mutex_lock(&skipping);
  for (size_t i = 0; i < count; i++) {
    if (!input_leads(inputs[i])) continue;
    if (inputs[i]->late || inputs[i]->origins[mode] >= 0)
      VEC_PUSH(&ready, inputs[i]);
    else
      *table_at(&awaited, inputs[i]->key) = i + 1, remaining++;
  }
  pthread_mutex_unlock(&skipping);
  struct walk *walk = remaining ? walk_start(workspace, inputs[0]->invocation, mode) : NULL;
  for (const struct offered *offered = NULL; remaining && (offered = walk_next(walk));) {
    uint64_t number = table_get(&awaited, offered->key);
    if (!number) continue;
    *table_at(&awaited, offered->key) = 0;
    remaining--;
    inputs[number - 1]->origins[mode] = servers_park(walk);
    visit(inputs[number - 1], context);
  }
  pthread_mutex_lock(&skipping);
  for (size_t i = 0; remaining && mode != MODE_COUNTED && i < count; i++)
    if (table_get(&awaited, inputs[i]->key) == i + 1)
      input_skip(inputs[i], "%s",
                 walk_failure(walk)     ? walk_failure(walk)
                 : mode == MODE_CHECKED ? "its test does not get that far under the sanitizers"
                                        : "it differs from one run of its test to the next");
  pthread_mutex_unlock(&skipping);
  if (walk) walk_end(walk);
  VEC_EACH (input, &ready)
    visit(*input, context);
  VEC_FREE(&ready);
  table_free(&awaited);
}

struct baseline_walk {
  const struct workspace *workspace;
  const struct table *resident; /* by id */
  struct input **inputs;
  size_t count;
  enum mode mode;
};

static void take_baseline(struct input *input, void *context) {
  const struct baseline_walk *job = context;
  struct executor *executor = workspace_executor(job->workspace);
  bool leaks =
      job->mode == MODE_CHECKED && !settings_list_has(&job->workspace->settings->ignore, "leak");
  struct run run = executor_calibrate(
      executor, input, job->mode,
      (struct run_options){.flags = leaks ? BATCH_FIND_LEAKS : 0, .node_limit = 1 << 8});
  /* It also fails or hangs where it may not use ptrace, as under a debugger. */
  leaks = leaks && (strstr(run.report, "LeakSanitizer") || run.result.outcome > OUTCOME_FAULT);
  if (leaks) run = executor_calibrate(executor, input, job->mode, (struct run_options){0});
  for (uint32_t i = 0; job->mode == MODE_PLAIN && i < run.hit_count; i++)
    VEC_PUSH(&input->baselines[MODE_PLAIN].hits, run.hits[i]);
  input->baselines[job->mode].has_report = *run.report;
  input->baselines[job->mode].leaks = leaks;
  input->baselines[job->mode].overflows = strstr(run.report, "heap-buffer-overflow");
  if (job->mode == MODE_CHECKED && input->shape.traits & INPUT_NO_ZEROS &&
      input->shape.traits & INPUT_SHRINKS && !input->reads_terminator) {
    run = executor_run(executor, input, job->mode, &(struct bytes){0}, (struct run_options){0});
    input->baselines[job->mode].overflows_when_empty = strstr(run.report, "heap-buffer-overflow");
  }
  servers_release(executor_servers(executor), input, job->mode);
  if (!table_get(job->resident, input->id)) survey_close_origin(job->workspace, input, job->mode);
}

static void walk_for_baselines(void *context, size_t index) {
  struct baseline_walk *job = (struct baseline_walk *)context + index;
  survey_visit(job->workspace, job->inputs, job->count, job->mode, take_baseline, job);
}

/* Constants come last, as they yield least. */
static struct table choose_residents(const struct workspace *workspace, const inputs_t *inputs) {
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  size_t spare = SPARE_DESCRIPTORS * (workspace->settings->jobs + 1);
  size_t room = limit.rlim_cur > spare ? (limit.rlim_cur - spare) / MODE_COUNT : 0;
  size_t fitting = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / RESIDENT_BYTES;
  if (fitting < room) room = fitting;
  struct table resident = {0};
  for (int constants = 0; constants < 2; constants++)
    VEC_EACH (input, inputs)
      if (input_leads(*input) && ((*input)->shape.kind == INPUT_CONSTANT) == constants &&
          resident.count < room && resident.count < MAX_RESIDENT_INPUTS)
        table_add(&resident, (*input)->id);
  return resident;
}

static void heed_baselines(struct input *input) {
  const struct baseline *plain = &input->baselines[MODE_PLAIN],
                        *checked = &input->baselines[MODE_CHECKED];
  if (plain->behaviour != input->baselines[MODE_TRACED].behaviour)
    input_skip(input, "its test is flaky: two unchanged runs differ");
  if (checked->outcome > OUTCOME_FAULT)
    input_skip(input, "its test does not finish under the sanitizers; see --run-timeout");
  /* Text that is passed with its length is stored without the terminator that it really has. */
  if (checked->overflows && input->shape.kind == INPUT_LITERAL &&
      !(input->shape.traits & INPUT_TERMINATED))
    input_skip(input, "the library reads past the length that the test gives");
  /* The library takes it to have a fixed size, as it might a key. */
  if (checked->overflows_when_empty) input->shape.traits &= ~INPUT_SHRINKS;
}

void survey_take_baselines(const struct workspace *workspace, const inputs_t *inputs,
                           enum mode last) {
  struct table resident = choose_residents(workspace, inputs);
  VEC(struct baseline_walk) walks = {0};
  for (int mode = last; mode >= 0; mode--) /* the slow ones first */
    for (size_t i = 0, size = 0; (size = survey_invocation_size(inputs, i)) > 0; i += size)
      VEC_PUSH(&walks, (struct baseline_walk){workspace, &resident, inputs->items + i, size, mode});
  pool_for(workspace->pool, walks.count, walk_for_baselines, walks.items);
  VEC_EACH (input, inputs)
    if (input_leads(*input)) heed_baselines(*input);
  skip_with_leaders(inputs);
  VEC_FREE(&walks);
  table_free(&resident);
}
