/* The targets of one invocation form a group, which has a lane for each mode: one test process that
 * passes their inputs in turn. A target is ready when all of its group's lanes have passed it. */
#include "engine/execute/calibration.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/lift.h"
#include "engine/execute/sanitizer_output.h"
#include "support/deadline.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/progress.h"

#include <math.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/resource.h>

/* What calibration learns of one target, beyond its baselines. */
struct calibration_notes {
  bool stays_resident;      /* it keeps its fork points */
  bool overruns;            /* the unchanged input is overrun */
  bool overruns_when_empty; /* an empty one overruns any block */
  bool is_collected;
  int lanes_passed;
};

struct calibration_lane {
  struct group *group;
  enum mode mode;
  struct fork_point_walk *walk; /* null before its first slice, and after its last */
  struct skip *missed;          /* for each target */
  size_t passed;                /* how many targets */
  bool is_claimed, has_ended;
};

struct group {
  targets_t targets;
  struct calibration_notes *notes; /* for each */
  struct calibration_lane lanes[MODE_COUNT];
  int round; /* 1, and more for those that take the place of skipped ones */
  size_t collected;
};

struct calibrator {
  const struct executors *executors;
  struct inventory *inventory;
  enum mode last;
  bool find_leaks;
  pthread_mutex_t lock;
  VEC(struct group *) groups;
  size_t first_unended, first_uncollected; /* no earlier group is */
  size_t target_count, passed_count, collected_count, usable_count;
  double spare_s, started, until; /* of calibrator_run */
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

static void take_baseline(const struct calibrator *calibrator, struct target *target,
                          enum mode mode, struct calibration_notes *notes) {
  struct executor *executor = executors_current(calibrator->executors);
  if (mode == MODE_SANITIZER) {
    calibrate_sanitizer(executor, target, calibrator->find_leaks, notes);
  } else {
    struct run run = executor_calibrate(executor, target, mode,
                                        (struct run_options){.node_limit = CALIBRATION_NODES});
    for (uint32_t i = 0; mode == MODE_PLAIN && i < run.hit_count; i++)
      VEC_PUSH(&target->baselines[MODE_PLAIN].hits, run.hits[i]);
  }
  fork_servers_release(executor_servers(executor), target, mode);
  if (!notes->stays_resident) fork_point_close(executor, target, mode);
}

/* As many targets keep their fork points as descriptors and memory allow. */
static size_t room_for_residents(const struct executors *executors) {
  struct rlimit limit = {0};
  getrlimit(RLIMIT_NOFILE, &limit);
  size_t spare = SPARE_DESCRIPTORS_PER_THREAD * (executors->count + 1);
  size_t room = limit.rlim_cur > spare ? (limit.rlim_cur - spare) / MODE_COUNT : 0;
  struct cgroup_limits limits = cgroup_limits_read("");
  limits.memory_bytes /= RESIDENT_MEMORY_SHARE;
  size_t fitting = machine_memory_bytes(limits) / RESIDENT_TARGET_BYTES;
  return MIN(MIN(room, fitting), MAX_RESIDENT_TARGETS);
}

static struct group *add_group(struct calibrator *calibrator, struct target_group members,
                               int round) {
  struct group *group = xcalloc(1, sizeof *group);
  *group = (struct group){.notes = xcalloc(members.count, sizeof *group->notes), .round = round};
  for (size_t i = 0; i < members.count; i++)
    VEC_PUSH(&group->targets, members.targets[i]);
  for (enum mode mode = 0; mode <= calibrator->last; mode++)
    group->lanes[mode] = (struct calibration_lane){
        group, mode, .missed = xcalloc(members.count, sizeof(struct skip))};
  VEC_PUSH(&calibrator->groups, group);
  calibrator->target_count += members.count;
  return group;
}

/* Numbers are the last to become residents, as they yield least. */
static void choose_residents(const struct calibrator *calibrator) {
  size_t room = room_for_residents(calibrator->executors);
  for (int numbers = 0; numbers < 2; numbers++)
    VEC_EACH (group, &calibrator->groups)
      for (size_t i = 0; i < (*group)->targets.count && room; i++)
        if ((*group)->targets.items[i]->input->kind->is_number == numbers)
          (*group)->notes[i].stays_resident = true, room--;
}

struct calibrator *calibrator_create(const struct executors *executors, struct inventory *inventory,
                                     enum mode last, bool find_leaks) {
  struct calibrator *calibrator = xcalloc(1, sizeof *calibrator);
  *calibrator = (struct calibrator){executors, inventory, last, .find_leaks = find_leaks};
  pthread_mutex_init(&calibrator->lock, NULL);
  targets_t targets = inventory_targets(inventory);
  struct target_group group;
  for (int drivers = 1; drivers >= 0; drivers--)
    for (size_t i = 0; (group = target_group_at(&targets, i)).count; i += group.count)
      if (group.targets[0]->input->kind->is_sequence == drivers) add_group(calibrator, group, 1);
  VEC_FREE(&targets);
  choose_residents(calibrator);
  return calibrator;
}

/* The lane that is furthest behind in the first group that has a free one. */
struct calibration_lane *calibrator_claim(struct calibrator *calibrator) {
  pthread_mutex_lock(&calibrator->lock);
  struct calibration_lane *chosen = NULL;
  for (size_t i = calibrator->first_unended; !chosen && i < calibrator->groups.count; i++) {
    bool has_ended = true;
    for (int mode = calibrator->last; mode >= 0; mode--) { /* of equals, the slow ones first */
      struct calibration_lane *lane = &calibrator->groups.items[i]->lanes[mode];
      has_ended &= lane->has_ended;
      if (!lane->has_ended && !lane->is_claimed && (!chosen || lane->passed < chosen->passed))
        chosen = lane;
    }
    calibrator->first_unended += has_ended && i == calibrator->first_unended;
  }
  if (chosen) chosen->is_claimed = true;
  pthread_mutex_unlock(&calibrator->lock);
  return chosen;
}

static void pass_target(struct calibrator *calibrator, struct calibration_lane *lane,
                        size_t index) {
  pthread_mutex_lock(&calibrator->lock);
  lane->passed++;
  calibrator->passed_count += ++lane->group->notes[index].lanes_passed > (int)calibrator->last;
  pthread_mutex_unlock(&calibrator->lock);
}

void calibrator_work(struct calibrator *calibrator, struct calibration_lane *lane) {
  struct group *group = lane->group;
  if (!lane->walk)
    lane->walk = fork_point_walk_start(
        calibrator->executors->sandbox,
        (struct target_group){group->targets.items, group->targets.count}, lane->mode);
  double until = clock_seconds() + CALIBRATION_SLICE_SECONDS;
  do {
    struct skip missed = {0};
    size_t index = fork_point_walk_next(lane->walk, &missed);
    if (!missed.reason)
      take_baseline(calibrator, group->targets.items[index], lane->mode, &group->notes[index]);
    /* A target whose coverage variant does not reach it can still be explored. */
    if (lane->mode != MODE_COVERAGE) skip_set(&lane->missed[index], missed.reason, missed.detail);
    if (deadline_passed()) skip_set(&lane->missed[index], SKIP_NO_TIME, NULL); /* or a lost run */
    skip_free(&missed);
    pass_target(calibrator, lane, index);
  } while (lane->passed < group->targets.count && clock_seconds() < until);
  if (lane->passed == group->targets.count) {
    fork_point_walk_end(lane->walk);
    lane->walk = NULL;
  }
  pthread_mutex_lock(&calibrator->lock);
  lane->has_ended = !lane->walk;
  lane->is_claimed = false;
  pthread_mutex_unlock(&calibrator->lock);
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

static struct skip find_skip(const struct calibrator *calibrator, struct group *group,
                             size_t index) {
  struct skip skip = {0};
  for (int mode = calibrator->last; mode >= 0; mode--) {
    const struct skip *miss = &group->lanes[mode].missed[index];
    skip_set(&skip, miss->reason, miss->detail);
  }
  read_baselines(group->targets.items[index], &group->notes[index], &skip);
  return skip;
}

/* Those that take the place of skipped targets keep their fork points as those would have. */
static void collect_group(struct calibrator *calibrator, struct group *group, targets_t *ready) {
  targets_t skipped = {0};
  VEC(struct skip) skips = {0};
  bool stays_resident = false;
  for (size_t i = 0; i < group->targets.count; i++) {
    struct calibration_notes *notes = &group->notes[i];
    if (notes->is_collected || notes->lanes_passed <= (int)calibrator->last) continue;
    notes->is_collected = true;
    group->collected++;
    calibrator->collected_count++;
    struct skip skip = find_skip(calibrator, group, i);
    group->targets.items[i]->is_ready = !skip.reason;
    VEC_PUSH(skip.reason ? &skipped : ready, group->targets.items[i]);
    if (skip.reason) VEC_PUSH(&skips, skip);
    stays_resident |= skip.reason && notes->stays_resident;
  }
  if (!skipped.count) return;
  targets_t successors = inventory_skip_targets(calibrator->inventory, &skipped, skips.items,
                                                group->round == CALIBRATION_ROUNDS);
  struct target_group members;
  for (size_t i = 0; (members = target_group_at(&successors, i)).count; i += members.count) {
    struct group *added = add_group(calibrator, members, group->round + 1);
    for (size_t j = 0; j < members.count; j++)
      added->notes[j].stays_resident = stays_resident;
  }
  VEC_FREE(&successors);
  VEC_FREE(&skipped);
}

targets_t calibrator_collect(struct calibrator *calibrator) {
  targets_t ready = {0};
  pthread_mutex_lock(&calibrator->lock);
  for (size_t i = calibrator->first_uncollected; i < calibrator->groups.count; i++) {
    struct group *group = calibrator->groups.items[i];
    if (group->lanes[MODE_PLAIN].passed) collect_group(calibrator, group, &ready);
    calibrator->first_uncollected +=
        group->collected == group->targets.count && i == calibrator->first_uncollected;
  }
  calibrator->usable_count += ready.count;
  pthread_mutex_unlock(&calibrator->lock);
  return ready;
}

static bool may_leave_the_rest(const struct calibrator *calibrator) {
  double now = clock_seconds(), taken_s = now - calibrator->started;
  double passed = (double)calibrator->passed_count,
         left = (double)calibrator->target_count - passed;
  return calibrator->spare_s &&
         (now >= calibrator->until ||
          (taken_s >= CALIBRATION_AHEAD_SECONDS && taken_s * left <= calibrator->spare_s * passed));
}

/* Whether calibrator_run may stop, once it has collected. Drivers' groups are the first. */
static bool has_done_enough(struct calibrator *calibrator, size_t ready_count) {
  const struct group *first = calibrator->first_unended < calibrator->groups.count
                                  ? calibrator->groups.items[calibrator->first_unended]
                                  : NULL;
  return process_interrupted() || (ready_count && may_leave_the_rest(calibrator) &&
                                   !(first && first->targets.items[0]->input->kind->is_sequence));
}

static void work_until_enough(void *context, size_t thread) {
  struct calibrator *calibrator = context;
  (void)thread;
  for (struct calibration_lane *lane = NULL;; calibrator_work(calibrator, lane)) {
    pthread_mutex_lock(&calibrator->lock);
    progress_set(calibrator->passed_count, calibrator->target_count);
    size_t skipped = calibrator->collected_count - calibrator->usable_count;
    bool is_enough = has_done_enough(calibrator, calibrator->passed_count - skipped);
    pthread_mutex_unlock(&calibrator->lock);
    if (is_enough || !(lane = calibrator_claim(calibrator))) return;
  }
}

bool calibrator_is_done(const struct calibrator *calibrator) {
  return calibrator->collected_count == calibrator->target_count;
}

void calibrator_run(struct calibrator *calibrator, double spare_s) {
  calibrator->spare_s = spare_s;
  calibrator->started = clock_seconds();
  calibrator->until = deadline_after(INFINITY, TOTAL_CHECK_PART);
  do {
    pool_for(calibrator->executors->pool, calibrator->executors->count, work_until_enough,
             calibrator);
    targets_t ready = calibrator_collect(calibrator);
    VEC_FREE(&ready);
  } while (!calibrator_is_done(calibrator) &&
           !has_done_enough(calibrator, calibrator->usable_count));
}

static void skip_the_rest(struct calibrator *calibrator) {
  targets_t rest = {0};
  VEC(struct skip) skips = {0};
  VEC_EACH (group, &calibrator->groups)
    for (size_t i = 0; i < (*group)->targets.count; i++) {
      if ((*group)->notes[i].is_collected) continue;
      VEC_PUSH(&rest, (*group)->targets.items[i]);
      VEC_PUSH(&skips, (struct skip){test_process_interruption(), NULL});
    }
  if (rest.count) inventory_skip_targets(calibrator->inventory, &rest, skips.items, true);
  VEC_FREE(&rest);
}

void calibrator_destroy(struct calibrator *calibrator) {
  skip_the_rest(calibrator);
  VEC_EACH (each, &calibrator->groups) {
    struct group *group = *each;
    for (struct calibration_lane *lane = group->lanes; lane <= group->lanes + calibrator->last;
         lane++) {
      if (lane->walk) fork_point_walk_end(lane->walk);
      for (size_t i = 0; i < group->targets.count; i++)
        skip_free(&lane->missed[i]);
      free(lane->missed);
    }
    VEC_FREE(&group->targets);
    free(group->notes);
    free(group);
  }
  VEC_FREE(&calibrator->groups);
  pthread_mutex_destroy(&calibrator->lock);
  free(calibrator);
}

bool calibrate_for_triage(const struct executors *executors, struct target *target,
                          bool find_leaks) {
  if (target->baselines[MODE_SANITIZER].known) return true;
  struct inventory alone = {0};
  VEC_PUSH(&alone.items, (struct inventory_item){target->input, target, .target = target});
  struct calibrator *calibrator = calibrator_create(executors, &alone, MODE_SANITIZER, find_leaks);
  calibrator_run(calibrator, 0);
  calibrator_destroy(calibrator);
  bool is_usable = target->baselines[MODE_SANITIZER].known = alone.items.items->target;
  skip_free(&alone.items.items->skip);
  VEC_FREE(&alone.items);
  return is_usable;
}
