#include "engine/store/minimise.h"

#include "engine/discover/survey.h"

struct contender {
  const struct bytes *bytes;
  bool is_stored, is_unclear; /* the latter if a run of it was not normal */
  VEC(uint32_t) sites;        /* of the code under test, that nothing kept so far reaches */
};

typedef VEC(struct contender) contenders_t;

struct minimiser {
  const struct workspace *workspace;
  struct bytes covered;  /* for each site */
  struct table index_of; /* for an input's id, an index in `all` plus 1 */
  VEC(contenders_t) all;
  cases_t *kept;
  struct input *input; /* the one at hand */
  contenders_t *contenders;
};

static bool is_covered(const struct minimiser *minimiser, uint32_t site) {
  return site < minimiser->covered.size && minimiser->covered.data[site];
}

static void measure(void *context, size_t index) {
  const struct minimiser *minimiser = context;
  const struct workspace *workspace = minimiser->workspace;
  struct contender *contender = &minimiser->contenders->items[index];
  bool in_place = !settings_list_has(&workspace->settings->without, "snapshots") &&
                  minimiser->contenders->count > 4;
  struct run run =
      executor_run(workspace_executor(workspace), minimiser->input, MODE_COUNTED, contender->bytes,
                   (struct run_options){.flags = in_place ? BATCH_IN_PLACE : 0});
  contender->is_unclear = !outcome_is_normal(run.result.outcome);
  for (uint32_t i = 0; !contender->is_unclear && i < run.hit_count; i++) {
    uint32_t site = run.hits[i].site;
    if (!is_covered(minimiser, site) &&
        sites_at(workspace->sites[VARIANT_COVERAGE], site)->role == ROLE_LIBRARY)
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

/* It is kept on the word of a fresh process, which also writes gcov's data. */
static void try_to_keep(struct minimiser *minimiser, struct contender *contender) {
  struct run run =
      executor_run(workspace_executor(minimiser->workspace), minimiser->input, MODE_COUNTED,
                   contender->bytes, (struct run_options){.flags = BATCH_DUMP_COVERAGE});
  contender->sites.count = 0;
  contender->is_unclear = !outcome_is_normal(run.result.outcome);
  if (contender->is_unclear) return;
  bytes_resize(&minimiser->covered, sites_count(minimiser->workspace->sites[VARIANT_COVERAGE]));
  for (uint32_t i = 0; i < run.hit_count; i++)
    minimiser->covered.data[run.hits[i].site] = true;
  cases_add(minimiser->kept, minimiser->input, contender->bytes, NULL, NULL);
}

static void choose_for_input(struct input *input, void *context) {
  struct minimiser *minimiser = context;
  const struct workspace *workspace = minimiser->workspace;
  uint64_t number = table_get(&minimiser->index_of, input->id);
  struct run original = executor_calibrate(workspace_executor(workspace), input, MODE_COUNTED,
                                           (struct run_options){0});
  if (number && outcome_is_normal(original.result.outcome)) {
    minimiser->input = input;
    minimiser->contenders = &minimiser->all.items[number - 1];
    pool_for(workspace->pool, minimiser->contenders->count, measure, minimiser);
    for (struct contender *best = NULL; (best = next_best(minimiser));)
      try_to_keep(minimiser, best);
    VEC_EACH (contender, minimiser->contenders)
      if (contender->is_stored && contender->is_unclear)
        cases_add(minimiser->kept, input, contender->bytes, NULL, NULL);
    *table_at(&minimiser->index_of, input->id) = 0;
  }
  survey_close_origin(workspace, input, MODE_COUNTED);
}

void minimise_cases(const struct workspace *workspace, const struct suite *suite,
                    const inputs_t *inputs, const seeds_t *candidates, cases_t *kept) {
  struct minimiser minimiser = {.workspace = workspace,
                                .covered = bytes_copy(suite->covered, suite->covered_count),
                                .kept = kept};
  VEC_EACH (candidate, candidates) {
    uint64_t *number = table_at(&minimiser.index_of, candidate->input->id);
    if (!*number) {
      VEC_PUSH(&minimiser.all, (contenders_t){0});
      *number = minimiser.all.count;
    }
    VEC_PUSH(&minimiser.all.items[*number - 1],
             (struct contender){.bytes = candidate->bytes, .is_stored = candidate->is_stored});
  }
  inputs_t wanted = {0};
  VEC_EACH (input, inputs)
    if (table_get(&minimiser.index_of, (*input)->id)) VEC_PUSH(&wanted, *input);
  for (size_t i = 0, size = 0; (size = survey_invocation_size(&wanted, i)) > 0; i += size)
    survey_visit(workspace, wanted.items + i, size, MODE_COUNTED, choose_for_input, &minimiser);

  VEC_EACH (candidate, candidates)
    if (table_get(&minimiser.index_of, candidate->input->id))
      cases_add(kept, candidate->input, candidate->bytes, NULL, NULL);
  VEC_EACH (contenders, &minimiser.all) {
    VEC_EACH (contender, contenders)
      VEC_FREE(&contender->sites);
    VEC_FREE(contenders);
  }
  VEC_FREE(&minimiser.all);
  VEC_FREE(&wanted);
  table_free(&minimiser.index_of);
  bytes_free(&minimiser.covered);
}
