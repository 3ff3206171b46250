#include "engine/discover/calibration.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/lift.h"
#include "engine/execute/sanitizer_output.h"
#include "support/machine.h"
#include "support/table.h"

#include <sys/param.h>
#include <sys/resource.h>

/* What calibration learns of one target, beyond its baselines. */
struct calibration_notes {
  bool stays_resident;      /* it keeps its fork points */
  bool overruns;            /* the unchanged input is overrun */
  bool overruns_when_empty; /* an empty one overruns any block */
};

struct calibration {
  const struct executors *executors;
  bool find_leaks;
  struct calibration_notes *notes; /* for each target */
  struct table index_of;           /* for an input's id */
};

/* The targets of one invocation, in one mode. */
struct calibration_job {
  const struct calibration *calibration;
  struct target_group group;
  enum mode mode;
  struct skip *missed; /* for each of the group */
};

/* An empty input's address is the end of its block. */
static bool overruns_input(const struct run *run) {
  struct lifted_run lifted = lift_run(run);
  bool overruns = false;
  VEC_EACH (report, &lifted.observation.reports)
    VEC_EACH (address, &lifted.observation.input_addresses)
      overruns |= report->fault_class == FAULT_CLASS_HEAP_OVERRUN &&
                  *address >= report->object_start && *address <= report->object_end;
  lifted_run_free(&lifted);
  return overruns;
}

static bool overruns_heap(const struct run *run) {
  sanitizer_reports_t reports = sanitizer_output_parse(run->sanitizer_output);
  bool overruns = false;
  VEC_EACH (report, &reports)
    overruns |= report->fault_class == FAULT_CLASS_HEAP_OVERRUN;
  sanitizer_reports_free(&reports);
  return overruns;
}

static void calibrate_sanitizer(struct executor *executor, struct target *target, bool find_leaks,
                                struct calibration_notes *notes) {
  struct run run =
      executor_calibrate(executor, target, MODE_SANITIZER,
                         (struct run_options){.flags = find_leaks ? BATCH_FIND_LEAKS : 0});
  /* LeakSanitizer also fails or hangs where it may not use ptrace, as under a debugger. */
  bool leaks = find_leaks && (sanitizer_output_mentions_leaks(run.sanitizer_output) ||
                              run.result.outcome > OUTCOME_FAULT);
  bool fails = leaks && !sanitizer_output_has_leaks(run.sanitizer_output);
  if (leaks) run = executor_calibrate(executor, target, MODE_SANITIZER, (struct run_options){0});
  target->baselines[MODE_SANITIZER].has_report = *run.sanitizer_output;
  target->baselines[MODE_SANITIZER].leaks = leaks;
  target->baselines[MODE_SANITIZER].leak_check_fails = fails;
  notes->overruns = overruns_input(&run);
  const struct input_format *format = &target->input->format;
  if (!format->ends_at_zero || !format->shrinks || target->reads_terminator) return;
  run = executor_run(executor, target, MODE_SANITIZER, &(struct bytes){0}, (struct run_options){0});
  notes->overruns_when_empty = overruns_heap(&run);
}

static void take_baseline(struct target *target, void *context) {
  const struct calibration_job *job = context;
  const struct calibration *calibration = job->calibration;
  struct calibration_notes *notes =
      &calibration->notes[table_get(&calibration->index_of, target->input->id)];
  struct executor *executor = executors_current(calibration->executors);
  if (job->mode == MODE_SANITIZER) {
    calibrate_sanitizer(executor, target, calibration->find_leaks, notes);
  } else {
    struct run run = executor_calibrate(executor, target, job->mode,
                                        (struct run_options){.node_limit = CALIBRATION_NODES});
    for (uint32_t i = 0; job->mode == MODE_PLAIN && i < run.hit_count; i++)
      VEC_PUSH(&target->baselines[MODE_PLAIN].hits, run.hits[i]);
  }
  fork_servers_release(executor_servers(executor), target, job->mode);
  if (!notes->stays_resident) fork_point_close(executor, target, job->mode);
}

/* A target whose coverage variant does not reach it can still be explored. */
static void run_job(void *context, size_t index) {
  struct calibration_job *job = (struct calibration_job *)context + index;
  fork_points_visit(job->calibration->executors->sandbox, job->group, job->mode, take_baseline, job,
                    job->mode == MODE_COVERAGE ? NULL : job->missed);
}

/* As many targets keep their fork points as descriptors and memory allow. Numbers come last, as
 * they yield least. */
static void choose_residents(const struct calibration *calibration, const targets_t *targets) {
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  size_t spare = SPARE_DESCRIPTORS_PER_THREAD * (calibration->executors->count + 1);
  size_t room = limit.rlim_cur > spare ? (limit.rlim_cur - spare) / MODE_COUNT : 0;
  struct cgroup_limits limits = cgroup_limits_read("");
  limits.memory_bytes /= RESIDENT_MEMORY_SHARE;
  size_t fitting = machine_memory_bytes(limits) / RESIDENT_TARGET_BYTES;
  room = MIN(MIN(room, fitting), MAX_RESIDENT_TARGETS);
  for (int numbers = 0; numbers < 2; numbers++)
    for (size_t i = 0; i < targets->count && room; i++)
      if (targets->items[i]->input->kind->is_number == numbers)
        calibration->notes[i].stays_resident = true, room--;
}

static void read_baselines(struct target *target, const struct calibration_notes *notes,
                           struct skip *skip) {
  struct input *input = target->input;
  if (target->baselines[MODE_PLAIN].behaviour != target->baselines[MODE_TRACED].behaviour)
    skip_set(skip, SKIP_FLAKY, NULL);
  if (target->baselines[MODE_SANITIZER].outcome > OUTCOME_FAULT)
    skip_set(skip, SKIP_SLOW_UNDER_SANITIZERS, NULL);
  /* We put a text that is passed with its length in a block with no terminator. In the real test
   * it has one, so reading one byte more is no bug there. */
  if (notes->overruns && input->kind->in_source && !input->kind->is_number &&
      !input->format.is_terminated)
    skip_set(skip, SKIP_READ_PAST_LENGTH, NULL);
  /* The library takes the text to have a fixed size, as it might a key. */
  if (notes->overruns_when_empty) input->format.shrinks = false;
}

struct skip *calibrate_targets(const struct executors *executors, const targets_t *targets,
                               enum mode last, bool find_leaks) {
  size_t count = targets->count;
  struct calibration calibration = {executors, find_leaks,
                                    .notes = xcalloc(count, sizeof *calibration.notes)};
  for (size_t i = 0; i < count; i++)
    *table_at(&calibration.index_of, targets->items[i]->input->id) = i;
  choose_residents(&calibration, targets);
  struct skip *missed = xcalloc(MODE_COUNT * count, sizeof *missed);
  VEC(struct calibration_job) jobs = {0};
  for (int mode = last; mode >= 0; mode--) { /* the slow ones first */
    struct target_group group;
    for (size_t i = 0; (group = target_group_at(targets, i)).count; i += group.count)
      VEC_PUSH(&jobs,
               (struct calibration_job){&calibration, group, mode, missed + mode * count + i});
  }
  pool_for(executors->pool, jobs.count, run_job, jobs.items);

  struct skip *skips = xcalloc(count, sizeof *skips);
  for (size_t i = 0; i < count; i++) {
    for (int mode = last; mode >= 0; mode--) {
      struct skip *miss = &missed[mode * count + i];
      skip_set(&skips[i], miss->reason, miss->detail);
      skip_free(miss);
    }
    read_baselines(targets->items[i], &calibration.notes[i], &skips[i]);
  }
  VEC_FREE(&jobs);
  free(missed);
  free(calibration.notes);
  table_free(&calibration.index_of);
  return skips;
}
