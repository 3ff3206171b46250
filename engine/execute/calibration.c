/* The targets of one invocation form a group, which has a lane for each mode: one test process that
 * passes their inputs in turn. A target is ready when all of its group's lanes have passed it.
 * A group that goes on where another ends takes over its processes. */
#include "engine/execute/calibration.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/lift.h"
#include "engine/execute/sanitizer_output.h"
#include "support/deadline.h"
#include "support/machine.h"
#include "support/process.h"
#include "support/progress.h"
#include "support/table.h"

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
  struct fork_point_walk *walk; /* from its first slice until no group has a use for it */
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
  enum urgency urgency;
  struct group *before; /* whose processes it takes over, or null */
  bool hands_over;
};

struct group_list {
  VEC(struct group *) groups;
  size_t first_unended, first_uncollected; /* no earlier group is */
};

struct calibrator {
  const struct executors *executors;
  struct inventory *inventory;
  enum mode last;
  bool find_leaks;
  pthread_mutex_t lock;
  struct group_list lists[URGENCY_COUNT];
  struct group *open; /* the last to hand over, while none has come to take over */
  struct table ids;   /* of all the targets' inputs */
  size_t resident_room, passed_count;
  enum urgency least; /* that calibrator_run works on */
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
                               int round, enum urgency urgency) {
  struct group *group = xcalloc(1, sizeof *group);
  if (members.targets[0]->input->kind->is_sequence) urgency = URGENCY_DRIVER;
  *group = (struct group){
      .notes = xcalloc(members.count, sizeof *group->notes), .round = round, .urgency = urgency};
  for (size_t i = 0; i < members.count; i++) {
    VEC_PUSH(&group->targets, members.targets[i]);
    table_add(&calibrator->ids, members.targets[i]->input->id);
  }
  for (enum mode mode = 0; mode <= calibrator->last; mode++)
    group->lanes[mode] = (struct calibration_lane){
        group, mode, .missed = xcalloc(members.count, sizeof(struct skip))};
  VEC_PUSH(&calibrator->lists[urgency].groups, group);
  return group;
}

static const struct input *last_input(const struct group *group) {
  return group->targets.items[group->targets.count - 1]->input;
}

static void take_over(struct calibrator *calibrator, struct group *group,
                      const struct input *first) {
  const struct input *passed = calibrator->open ? last_input(calibrator->open) : NULL;
  if (group->urgency != URGENCY_NONE || !passed || passed->invocation != first->invocation ||
      passed->rank >= first->rank)
    return;
  group->before = calibrator->open;
  calibrator->open = NULL;
}

/* A driver's is resident whatever the room. Numbers are the last to be, as they yield least. */
static void choose_residents(struct calibrator *calibrator, struct group *const *groups,
                             size_t count) {
  for (int numbers = 0; numbers < 2; numbers++)
    for (struct group *const *group = groups; group < groups + count; group++)
      for (size_t i = 0; i < (*group)->targets.count; i++) {
        if ((*group)->targets.items[i]->input->kind->is_number != numbers) continue;
        (*group)->notes[i].stays_resident =
            calibrator->resident_room || (*group)->urgency == URGENCY_DRIVER;
        calibrator->resident_room -= calibrator->resident_room > 0;
      }
}

struct calibrator *calibrator_create(const struct executors *executors, struct inventory *inventory,
                                     enum mode last, bool find_leaks) {
  struct calibrator *calibrator = xcalloc(1, sizeof *calibrator);
  *calibrator = (struct calibrator){executors, inventory, last, find_leaks,
                                    .resident_room = room_for_residents(executors)};
  pthread_mutex_init(&calibrator->lock, NULL);
  return calibrator;
}

void calibrator_add(struct calibrator *calibrator, const targets_t *targets, enum urgency urgency) {
  targets_t fresh = {0};
  VEC(struct group *) added = {0};
  pthread_mutex_lock(&calibrator->lock);
  VEC_EACH (target, targets)
    if (!table_get(&calibrator->ids, (*target)->input->id)) VEC_PUSH(&fresh, *target);
  struct target_group members;
  for (size_t i = 0; (members = target_group_at(&fresh, i)).count; i += members.count) {
    VEC_PUSH(&added, add_group(calibrator, members, 1, urgency));
    take_over(calibrator, added.items[added.count - 1], members.targets[0]->input);
  }
  if (added.count) choose_residents(calibrator, added.items, added.count);
  pthread_mutex_unlock(&calibrator->lock);
  VEC_FREE(&added);
  VEC_FREE(&fresh);
}

static void end_walk(struct calibration_lane *lane) {
  if (lane->walk) fork_point_walk_end(lane->walk);
  lane->walk = NULL;
}

/* The last of those that no thread has begun, if the invocation has one. */
static struct group *find_unbegun(const struct calibrator *calibrator,
                                  const struct invocation *invocation) {
  const struct group_list *list = &calibrator->lists[URGENCY_NONE];
  for (size_t i = list->groups.count; i-- > list->first_unended;) {
    struct group *group = list->groups.items[i];
    if (last_input(group)->invocation != invocation || group->round > 1) continue;
    bool has_begun = false;
    for (enum mode mode = 0; mode <= calibrator->last; mode++)
      has_begun |= group->lanes[mode].is_claimed || group->lanes[mode].passed;
    return has_begun ? NULL : group;
  }
  return NULL;
}

void calibrator_expect(struct calibrator *calibrator, const struct invocation *invocation) {
  pthread_mutex_lock(&calibrator->lock);
  struct group *open = calibrator->open, *newer = find_unbegun(calibrator, invocation);
  if (open && (last_input(open)->invocation != invocation || (newer && newer != open))) {
    open->hands_over = false;
    for (enum mode mode = 0; mode <= calibrator->last; mode++)
      if (open->lanes[mode].has_ended) end_walk(&open->lanes[mode]);
    calibrator->open = NULL;
  }
  if (newer) (calibrator->open = newer)->hands_over = true;
  pthread_mutex_unlock(&calibrator->lock);
}

static bool is_free(const struct calibration_lane *lane) {
  const struct group *before = lane->group->before;
  return !lane->has_ended && !lane->is_claimed && (!before || before->lanes[lane->mode].has_ended);
}

/* The lane that is furthest behind in the first group that has a free one. */
static struct calibration_lane *choose_lane(struct group_list *list, enum mode last) {
  struct calibration_lane *chosen = NULL;
  for (size_t i = list->first_unended; !chosen && i < list->groups.count; i++) {
    bool has_ended = true;
    for (int mode = last; mode >= 0; mode--) { /* of equals, the slow ones first */
      struct calibration_lane *lane = &list->groups.items[i]->lanes[mode];
      has_ended &= lane->has_ended;
      if (is_free(lane) && (!chosen || lane->passed < chosen->passed)) chosen = lane;
    }
    list->first_unended += has_ended && i == list->first_unended;
  }
  return chosen;
}

static struct calibration_lane *claim(struct calibrator *calibrator, enum urgency least) {
  pthread_mutex_lock(&calibrator->lock);
  struct calibration_lane *chosen = NULL;
  for (enum urgency urgency = 0; !chosen && urgency <= least; urgency++)
    chosen = choose_lane(&calibrator->lists[urgency], calibrator->last);
  if (chosen) chosen->is_claimed = true;
  pthread_mutex_unlock(&calibrator->lock);
  return chosen;
}

struct calibration_lane *calibrator_claim(struct calibrator *calibrator) {
  return claim(calibrator, URGENCY_NONE);
}

static void pass_target(struct calibrator *calibrator, struct calibration_lane *lane,
                        size_t index) {
  pthread_mutex_lock(&calibrator->lock);
  lane->passed++;
  calibrator->passed_count += ++lane->group->notes[index].lanes_passed > (int)calibrator->last;
  pthread_mutex_unlock(&calibrator->lock);
}

static void start_walk(const struct calibrator *calibrator, struct calibration_lane *lane) {
  const struct group *group = lane->group;
  struct calibration_lane *before = group->before ? &group->before->lanes[lane->mode] : NULL;
  lane->walk =
      fork_point_walk_start(calibrator->executors->sandbox,
                            (struct target_group){group->targets.items, group->targets.count},
                            lane->mode, before ? before->walk : NULL);
  if (before) before->walk = NULL;
}

void calibrator_work(struct calibrator *calibrator, struct calibration_lane *lane) {
  struct group *group = lane->group;
  if (!lane->walk) start_walk(calibrator, lane);
  double until = clock_seconds() + CALIBRATION_SLICE_SECONDS;
  do {
    struct skip missed = {0};
    size_t index = fork_point_walk_next(lane->walk, until, &missed);
    if (index == SIZE_MAX) break;
    if (!missed.reason)
      take_baseline(calibrator, group->targets.items[index], lane->mode, &group->notes[index]);
    /* A target whose coverage variant does not reach it can still be explored. */
    if (lane->mode != MODE_COVERAGE) skip_set(&lane->missed[index], missed.reason, missed.detail);
    if (deadline_passed()) skip_set(&lane->missed[index], SKIP_NO_TIME, NULL); /* or a lost run */
    skip_free(&missed);
    pass_target(calibrator, lane, index);
  } while (lane->passed < group->targets.count && clock_seconds() < until);
  pthread_mutex_lock(&calibrator->lock);
  lane->has_ended = lane->passed == group->targets.count;
  lane->is_claimed = false;
  struct fork_point_walk *useless = lane->has_ended && !group->hands_over ? lane->walk : NULL;
  if (useless) lane->walk = NULL;
  pthread_mutex_unlock(&calibrator->lock);
  if (useless) fork_point_walk_end(useless);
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
    struct group *added = add_group(calibrator, members, group->round + 1, group->urgency);
    for (size_t j = 0; j < members.count; j++)
      added->notes[j].stays_resident = stays_resident;
  }
  VEC_FREE(&successors);
  VEC_FREE(&skipped);
}

targets_t calibrator_collect(struct calibrator *calibrator) {
  targets_t ready = {0};
  pthread_mutex_lock(&calibrator->lock);
  for (struct group_list *list = calibrator->lists; list < calibrator->lists + URGENCY_COUNT;
       list++)
    for (size_t i = list->first_uncollected; i < list->groups.count; i++) {
      struct group *group = list->groups.items[i];
      if (group->lanes[MODE_PLAIN].passed) collect_group(calibrator, group, &ready);
      list->first_uncollected +=
          group->collected == group->targets.count && i == list->first_uncollected;
    }
  pthread_mutex_unlock(&calibrator->lock);
  return ready;
}

bool calibrator_is_done(const struct calibrator *calibrator, enum urgency urgency) {
  for (const struct group_list *list = calibrator->lists; list <= calibrator->lists + urgency;
       list++)
    if (list->first_uncollected < list->groups.count) return false;
  return true;
}

static void work_while_any(void *context, size_t thread) {
  struct calibrator *calibrator = context;
  (void)thread;
  for (struct calibration_lane *lane = NULL;
       !process_interrupted() && (lane = claim(calibrator, calibrator->least));) {
    calibrator_work(calibrator, lane);
    pthread_mutex_lock(&calibrator->lock);
    progress_set(calibrator->passed_count, calibrator->ids.count);
    pthread_mutex_unlock(&calibrator->lock);
  }
}

void calibrator_run(struct calibrator *calibrator, enum urgency urgency) {
  calibrator->least = urgency;
  while (!calibrator_is_done(calibrator, urgency) && !process_interrupted()) {
    pool_for(calibrator->executors->pool, calibrator->executors->count, work_while_any, calibrator);
    targets_t ready = calibrator_collect(calibrator);
    VEC_FREE(&ready);
  }
}

/* Adds its targets that were never collected to `rest`. */
static void destroy_group(struct group *group, enum mode last, targets_t *rest) {
  for (size_t i = 0; i < group->targets.count; i++)
    if (!group->notes[i].is_collected) VEC_PUSH(rest, group->targets.items[i]);
  for (struct calibration_lane *lane = group->lanes; lane <= group->lanes + last; lane++) {
    end_walk(lane);
    for (size_t i = 0; i < group->targets.count; i++)
      skip_free(&lane->missed[i]);
    free(lane->missed);
  }
  VEC_FREE(&group->targets);
  free(group->notes);
  free(group);
}

void calibrator_destroy(struct calibrator *calibrator, enum skip_reason reason) {
  targets_t rest = {0};
  for (size_t i = 0; i < URGENCY_COUNT; i++) {
    VEC_EACH (group, &calibrator->lists[i].groups)
      destroy_group(*group, calibrator->last, &rest);
    VEC_FREE(&calibrator->lists[i].groups);
  }
  VEC(struct skip) skips = {0};
  while (skips.count < rest.count)
    VEC_PUSH(&skips, (struct skip){reason, NULL});
  if (rest.count) inventory_skip_targets(calibrator->inventory, &rest, skips.items, true);
  VEC_FREE(&rest);
  table_free(&calibrator->ids);
  pthread_mutex_destroy(&calibrator->lock);
  free(calibrator);
}

void calibrate_inventory(const struct executors *executors, struct inventory *inventory,
                         enum mode last, bool find_leaks) {
  struct calibrator *calibrator = calibrator_create(executors, inventory, last, find_leaks);
  targets_t targets = inventory_targets(inventory);
  calibrator_add(calibrator, &targets, URGENCY_NEEDED);
  VEC_FREE(&targets);
  calibrator_run(calibrator, URGENCY_NEEDED);
  calibrator_destroy(calibrator, test_process_interruption());
}

bool calibrate_for_triage(const struct executors *executors, struct target *target,
                          bool find_leaks) {
  if (target->baselines[MODE_SANITIZER].known) return true;
  struct inventory alone = {0};
  VEC_PUSH(&alone.items, (struct inventory_item){target->input, target, .target = target});
  calibrate_inventory(executors, &alone, MODE_SANITIZER, find_leaks);
  bool is_usable = target->baselines[MODE_SANITIZER].known = alone.items.items->target;
  skip_free(&alone.items.items->skip);
  VEC_FREE(&alone.items);
  return is_usable;
}
