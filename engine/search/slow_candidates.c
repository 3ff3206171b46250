#include "engine/search/slow_candidates.h"

#include "support/process.h"

/* A target that has none yet may add one more than the usual number. */
void slow_candidates_add(slow_candidates_t *kept, struct slow_candidate *slow) {
  size_t of_target = 0, in_loop = 0;
  VEC_EACH (other, kept) {
    of_target += other->target == slow->target;
    in_loop += slow->loop && other->loop == slow->loop;
  }
  if (in_loop || kept->count >= SLOW_CANDIDATES_KEPT + !of_target) return;
  VEC_PUSH(kept, *slow);
  slow->bytes = (struct bytes){0};
}

struct slow_triage {
  const struct triage_options *options;
  const slow_candidates_t *kept;
  const faults_t *known;
  faults_t found[SLOW_CANDIDATES_KEPT + 1];
};

static void triage_slow(void *context, size_t index) {
  struct slow_triage *job = context;
  struct slow_candidate *slow = &job->kept->items[index];
  if (!slow->was_triaged && !process_interrupted() &&
      !triage_is_known_hang(job->options, slow->target, &slow->bytes, job->known))
    job->found[index] = triage_hang(job->options, slow->target, &slow->bytes);
  bytes_free(&slow->bytes);
}

faults_t slow_candidates_triage(const struct triage_options *options, slow_candidates_t *kept,
                                const faults_t *known) {
  struct slow_triage job = {options, kept, .known = known};
  pool_for(options->executors->pool, kept->count, triage_slow, &job);
  faults_t faults = {0};
  for (size_t i = 0; i < kept->count; i++)
    faults_append(&faults, job.found[i]);
  VEC_FREE(kept);
  return faults;
}
