#include "engine/corpus/minimise.h"

#include "engine/execute/fork_points.h"
#include "support/deadline.h"
#include "support/progress.h"
#include "support/table.h"

#include <math.h>

struct contender {
  struct target_candidate candidate;
  VEC(uint32_t) sites; /* of the code under test, that nothing kept so far reaches */
};

typedef VEC(struct contender) contenders_t;

struct minimiser {
  const struct minimise_request *request;
  struct bytes *covered; /* for each site */
  bool is_last_pass;     /* so fork points are not needed again */
  struct table index_of; /* for an input's id, an index in `all` plus 1 */
  VEC(contenders_t) all;
  target_candidates_t kept;
  struct target *target; /* the one at hand */
  contenders_t *contenders;
};

/* A sequence of calls counts for coverage only if it does, since it may be misuse of ours. */
static bool runs_cleanly(struct executor *executor, struct target_candidate candidate) {
  struct run run = executor_run(executor, candidate.target, MODE_SANITIZER, candidate.bytes,
                                (struct run_options){.failure = candidate.failure});
  return run.result.outcome <= OUTCOME_EXITED && !*run.sanitizer_output;
}

static bool is_covered(const struct minimiser *minimiser, uint32_t site) {
  return site < minimiser->covered->size && minimiser->covered->data[site];
}

/* A failure may come after a changed input has made the test go wrong. */
static struct run_options options_for(const struct contender *contender, uint32_t flags) {
  struct failure failure = contender->candidate.failure;
  return (struct run_options){.flags = flags, .go_on = failure.place, .failure = failure};
}

static void measure(void *context, size_t index) {
  const struct minimiser *minimiser = context;
  const struct minimise_request *request = minimiser->request;
  struct contender *contender = &minimiser->contenders->items[index];
  bool in_place = request->in_place && minimiser->contenders->count > MINIMISE_IN_PLACE_ABOVE;
  struct run run = executor_run(executors_current(request->executors), minimiser->target,
                                MODE_COVERAGE, contender->candidate.bytes,
                                options_for(contender, in_place ? BATCH_IN_PLACE : 0));
  for (uint32_t i = 0; outcome_is_normal(run.result.outcome) && i < run.hit_count; i++) {
    uint32_t site = run.hits[i].site;
    if (!is_covered(minimiser, site) && sites_at(request->sites, site)->role == ROLE_LIBRARY)
      VEC_PUSH(&contender->sites, site);
  }
}

/* The contender that adds most, or null if none adds anything. */
static struct contender *next_best(const struct minimiser *minimiser) {
  struct contender *best = NULL;
  VEC_EACH (contender, minimiser->contenders) {
    size_t count = 0;
    VEC_EACH (site, &contender->sites)
      if (!is_covered(minimiser, *site)) contender->sites.items[count++] = *site;
    contender->sites.count = count;
    if (count > (best ? best->sites.count : 0)) best = contender;
  }
  return best;
}

/* Only a forked run is believed, not one in place. That run also writes gcov's data. */
static void try_to_keep(struct minimiser *minimiser, struct contender *contender) {
  struct executor *executor = executors_current(minimiser->request->executors);
  contender->sites.count = 0;
  if (minimiser->target->input->kind->is_sequence && !runs_cleanly(executor, contender->candidate))
    return;
  struct run run =
      executor_run(executor, minimiser->target, MODE_COVERAGE, contender->candidate.bytes,
                   options_for(contender, BATCH_DUMP_COVERAGE));
  if (!outcome_is_normal(run.result.outcome)) return;
  bytes_resize(minimiser->covered, sites_count(minimiser->request->sites));
  for (uint32_t i = 0; i < run.hit_count; i++)
    minimiser->covered->data[run.hits[i].site] = true;
  VEC_PUSH(&minimiser->kept, contender->candidate);
}

static void choose_for_target(struct target *target, void *context) {
  struct minimiser *minimiser = context;
  const struct minimise_request *request = minimiser->request;
  uint64_t number = table_get(&minimiser->index_of, target->input->id);
  struct run original = executor_calibrate(executors_current(request->executors), target,
                                           MODE_COVERAGE, (struct run_options){0});
  if (number && outcome_is_normal(original.result.outcome)) {
    minimiser->target = target;
    minimiser->contenders = &minimiser->all.items[number - 1];
    pool_for(request->executors->pool, minimiser->contenders->count, measure, minimiser);
    size_t untried = minimiser->contenders->count;
    for (struct contender *best = NULL; (best = next_best(minimiser)); untried--) {
      try_to_keep(minimiser, best);
      progress_advance(1);
    }
    progress_advance(untried);
    *table_at(&minimiser->index_of, target->input->id) = 0;
  }
  if (minimiser->is_last_pass)
    fork_point_close(executors_current(request->executors), target, MODE_COVERAGE);
}

static target_candidates_t choose_among(struct minimiser minimiser,
                                        const target_candidates_t *candidates) {
  const struct minimise_request *request = minimiser.request;
  VEC_EACH (candidate, candidates) {
    uint64_t *number = table_at(&minimiser.index_of, candidate->target->input->id);
    if (!*number) {
      VEC_PUSH(&minimiser.all, (contenders_t){0});
      *number = minimiser.all.count;
    }
    VEC_PUSH(&minimiser.all.items[*number - 1], (struct contender){.candidate = *candidate});
  }
  targets_t wanted = {0};
  VEC_EACH (target, request->targets)
    if (table_get(&minimiser.index_of, (*target)->input->id)) VEC_PUSH(&wanted, *target);
  struct target_group group;
  for (size_t i = 0; (group = target_group_at(&wanted, i)).count; i += group.count)
    fork_points_visit(request->executors->sandbox, group, MODE_COVERAGE, INFINITY,
                      choose_for_target, &minimiser);

  /* What is still in the index could not be measured. */
  VEC_EACH (candidate, candidates)
    if (table_get(&minimiser.index_of, candidate->target->input->id) && !deadline_passed())
      VEC_PUSH(&minimiser.kept, *candidate);
  VEC_EACH (contenders, &minimiser.all) {
    VEC_EACH (contender, contenders)
      VEC_FREE(&contender->sites);
    VEC_FREE(contenders);
  }
  VEC_FREE(&minimiser.all);
  VEC_FREE(&wanted);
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
