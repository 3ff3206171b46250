/* Runs under the sanitizers those of the chosen cases that the search had no ration for. */
#include "engine/search/search.h"
#include "support/process.h"

#include <math.h>

enum { LAST_CHECKS_SHARE = 20 }; /* one part in this many of --time, on top of it */

struct last_checks {
  const struct workspace *workspace;
  seeds_t candidates;
  suspects_t *found; /* for each */
  double deadline;
};

static void check_last(void *context, size_t index) {
  const struct last_checks *job = context;
  struct seed seed = job->candidates.items[index];
  if (clock_seconds() < job->deadline)
    verdict_check(job->workspace, seed.input, seed.bytes, false, &job->found[index]);
}

void search_check_rest(const struct workspace *workspace, struct exploration *exploration,
                       const seeds_t *candidates) {
  struct table unchecked = {0};
  VEC_EACH (entry, &exploration->corpus.all)
    if ((*entry)->unchecked)
      table_add(&unchecked, bytes_hash(&(*entry)->bytes, (*entry)->input->id));
  struct last_checks job = {
      workspace, {0}, xcalloc(candidates->count, sizeof *job.found), INFINITY};
  if (!workspace->settings->runs)
    job.deadline = clock_seconds() + 1 + workspace->settings->time_s / LAST_CHECKS_SHARE;
  VEC_EACH (seed, candidates)
    if (table_get(&unchecked, bytes_hash(seed->bytes, seed->input->id)))
      VEC_PUSH(&job.candidates, *seed);
  pool_for(workspace->pool, job.candidates.count, check_last, &job);
  for (size_t i = 0; i < job.candidates.count; i++)
    suspects_merge(&exploration->suspects, &job.found[i]);
  VEC_FREE(&job.candidates);
  free(job.found);
  table_free(&unchecked);
}
