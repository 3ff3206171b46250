#include "engine/corpus/minimise.h"

#include "engine/corpus/set_cover.h"
#include "engine/execute/fork_points.h"
#include "support/deadline.h"
#include "support/progress.h"
#include "support/table.h"

#include <math.h>
#include <sys/param.h>

struct contender {
  struct target_candidate candidate;
  site_list_t reached; /* all that its forked run did, from then until it is kept */
  bool is_sound;       /* that run ended normally */
};

/* The contenders of one target. */
struct contest {
  const struct minimiser *minimiser;
  struct target *target;
  VEC(struct contender) contenders;
  site_list_t *news; /* for each: the sites of the code under test that it adds */
  set_cover_t shortlist;
  enum { CONTEST_NOT_MEASURED, CONTEST_MEASURED, CONTEST_CANNOT_RUN, CONTEST_DECIDED } state;
};

struct minimiser {
  const struct minimise_request *request;
  struct bytes *covered; /* for each site */
  bool is_last_pass;     /* so fork points are not needed again */
  struct table index_of; /* for an input's id, an index in `contests` plus 1 */
  VEC(struct contest) contests;
  target_candidates_t kept;
  struct target *const *ahead; /* those that are being measured at once */
};

/* A sequence of calls counts for coverage only if it does, since it may be misuse of ours. */
static bool runs_cleanly(struct executor *executor, struct target_candidate candidate) {
  struct run run = executor_run(executor, candidate.target, MODE_SANITIZER, candidate.bytes,
                                (struct run_options){.failure = candidate.failure});
  return run.result.outcome <= OUTCOME_EXITED && !*run.sanitizer_output;
}

static bool is_covered(const struct bytes *covered, uint32_t site) {
  return site < covered->size && covered->data[site];
}

/* A failure may come after a changed input has made the test go wrong. */
static struct run_options options_for(const struct contender *contender, uint32_t flags) {
  struct failure failure = contender->candidate.failure;
  return (struct run_options){.flags = flags, .go_on = failure.place, .failure = failure};
}

static void measure(void *context, size_t index) {
  const struct contest *contest = context;
  const struct minimiser *minimiser = contest->minimiser;
  const struct minimise_request *request = minimiser->request;
  const struct contender *contender = &contest->contenders.items[index];
  bool in_place = request->in_place && contest->contenders.count > MINIMISE_IN_PLACE_ABOVE;
  struct run run = executor_run(executors_current(request->executors), contest->target,
                                MODE_COVERAGE, contender->candidate.bytes,
                                options_for(contender, in_place ? BATCH_IN_PLACE : 0));
  for (uint32_t i = 0; outcome_is_normal(run.result.outcome) && i < run.hit_count; i++) {
    uint32_t site = run.hits[i].site;
    if (!is_covered(minimiser->covered, site) &&
        sites_at(request->sites, site)->role == ROLE_LIBRARY)
      VEC_PUSH(&contest->news[index], site);
  }
}

static void measure_contest(struct contest *contest) {
  const struct executors *executors = contest->minimiser->request->executors;
  struct run original = executor_calibrate(executors_current(executors), contest->target,
                                           MODE_COVERAGE, (struct run_options){0});
  bool can_run = outcome_is_normal(original.result.outcome);
  contest->state = can_run ? CONTEST_MEASURED : CONTEST_CANNOT_RUN;
  if (!can_run) return;
  contest->news = xcalloc(contest->contenders.count, sizeof *contest->news);
  pool_for(executors->pool, contest->contenders.count, measure, contest);
}

/* Null if the target has no contender. */
static struct contest *contest_of(const struct minimiser *minimiser, const struct target *target) {
  uint64_t number = table_get(&minimiser->index_of, target->input->id);
  return number ? &minimiser->contests.items[number - 1] : NULL;
}

static void measure_ahead(void *context, size_t index) {
  const struct minimiser *minimiser = context;
  measure_contest(contest_of(minimiser, minimiser->ahead[index]));
}

/* Only a forked run is believed, not one in place. That run also writes gcov's data. */
static void run_forked(void *context, size_t index) {
  const struct contest *contest = context;
  struct contender *contender = &contest->contenders.items[contest->shortlist.items[index]];
  struct executor *executor = executors_current(contest->minimiser->request->executors);
  if (contest->target->input->kind->is_sequence && !runs_cleanly(executor, contender->candidate))
    return;
  struct run run =
      executor_run(executor, contest->target, MODE_COVERAGE, contender->candidate.bytes,
                   options_for(contender, BATCH_DUMP_COVERAGE));
  contender->is_sound = outcome_is_normal(run.result.outcome);
  for (uint32_t i = 0; contender->is_sound && i < run.hit_count; i++)
    VEC_PUSH(&contender->reached, run.hits[i].site);
}

/* Returns false if the shortlist is empty. What one of it fails to reach is left for the next. */
static bool keep_shortlist(struct minimiser *minimiser, struct contest *contest) {
  contest->shortlist = set_cover(contest->news, contest->contenders.count, minimiser->covered);
  if (!contest->shortlist.count) return false;
  pool_for(minimiser->request->executors->pool, contest->shortlist.count, run_forked, contest);
  bytes_resize(minimiser->covered, sites_count(minimiser->request->sites));
  VEC_EACH (listed, &contest->shortlist) {
    struct contender *contender = &contest->contenders.items[*listed];
    VEC_EACH (site, &contender->reached)
      minimiser->covered->data[*site] = true;
    if (contender->is_sound) VEC_PUSH(&minimiser->kept, contender->candidate);
    VEC_FREE(&contender->reached);
    contest->news[*listed].count = 0;
  }
  VEC_FREE(&contest->shortlist);
  return true;
}

static void decide(struct target *target, void *context) {
  struct minimiser *minimiser = context;
  struct contest *contest = contest_of(minimiser, target);
  if (contest->state == CONTEST_NOT_MEASURED) measure_contest(contest);
  if (contest->state == CONTEST_MEASURED) {
    while (keep_shortlist(minimiser, contest))
      continue;
    progress_advance(contest->contenders.count);
    for (size_t i = 0; i < contest->contenders.count; i++)
      VEC_FREE(&contest->news[i]);
    free(contest->news);
    contest->state = CONTEST_DECIDED;
  }
  if (minimiser->is_last_pass)
    fork_point_close(executors_current(minimiser->request->executors), target, MODE_COVERAGE);
}

/* Most targets have too few contenders to keep all threads busy, so several are measured at once.
 * They are decided in order, and so the same cases are kept with any number of threads. */
static void decide_residents(struct minimiser *minimiser, const targets_t *targets) {
  for (size_t first = 0; first < targets->count; first += MINIMISE_TARGETS_AT_ONCE) {
    size_t count = MIN(targets->count - first, MINIMISE_TARGETS_AT_ONCE);
    minimiser->ahead = targets->items + first;
    pool_for(minimiser->request->executors->pool, count, measure_ahead, minimiser);
    for (size_t i = 0; i < count; i++)
      decide(minimiser->ahead[i], minimiser);
  }
}

/* Their tests must run again, up to each of them. */
static void decide_others(struct minimiser *minimiser, const targets_t *targets) {
  struct target_group group;
  for (size_t i = 0; (group = target_group_at(targets, i)).count; i += group.count)
    fork_points_visit(minimiser->request->executors->sandbox, group, MODE_COVERAGE, INFINITY,
                      decide, minimiser);
}

static void decide_all(struct minimiser *minimiser) {
  targets_t residents = {0}, others = {0};
  VEC_EACH (target, minimiser->request->targets) {
    struct contest *contest = contest_of(minimiser, *target);
    if (!contest || contest->target) continue;
    contest->target = *target;
    targets_t *list = target_needs_fork_point(*target, MODE_COVERAGE) ? &others : &residents;
    VEC_PUSH(list, *target);
  }
  decide_residents(minimiser, &residents);
  decide_others(minimiser, &others);
  VEC_FREE(&residents);
  VEC_FREE(&others);
}

static target_candidates_t choose_among(struct minimiser minimiser,
                                        const target_candidates_t *candidates) {
  VEC_EACH (candidate, candidates) {
    uint64_t *number = table_at(&minimiser.index_of, candidate->target->input->id);
    if (!*number) {
      VEC_PUSH(&minimiser.contests, (struct contest){.minimiser = &minimiser});
      *number = minimiser.contests.count;
    }
    VEC_PUSH(&minimiser.contests.items[*number - 1].contenders,
             (struct contender){.candidate = *candidate});
  }
  decide_all(&minimiser);

  /* What could not be measured is kept. */
  VEC_EACH (candidate, candidates)
    if (contest_of(&minimiser, candidate->target)->state != CONTEST_DECIDED && !deadline_passed())
      VEC_PUSH(&minimiser.kept, *candidate);
  VEC_EACH (contest, &minimiser.contests)
    VEC_FREE(&contest->contenders);
  VEC_FREE(&minimiser.contests);
  table_free(&minimiser.index_of);
  return minimiser.kept;
}

target_candidates_t minimise_corpus(const struct minimise_request *request) {
  /* In turn: stored ones and new ones with no failure, then the same with one. */
  target_candidates_t passes[4] = {0}, chosen = {0};
  size_t last = 0;
  for (size_t i = 0; i < request->candidates->count; i++) {
    struct target_candidate candidate = request->candidates->items[i];
    size_t pass = 2 * (candidate.failure.place != 0) + (i >= request->stored_count);
    VEC_PUSH(&passes[pass], candidate);
    if (pass > last) last = pass;
  }
  progress_set(0, request->candidates->count);
  struct bytes covered = bytes_copy(request->covered->data, request->covered->size);
  for (size_t pass = 0; pass <= last; pass++) {
    target_candidates_t kept = choose_among(
        (struct minimiser){request, &covered, .is_last_pass = pass == last}, &passes[pass]);
    VEC_EACH (candidate, &kept)
      if (pass % 2) VEC_PUSH(&chosen, *candidate);
    VEC_FREE(&kept);
    VEC_FREE(&passes[pass]);
  }
  bytes_free(&covered);
  return chosen;
}
