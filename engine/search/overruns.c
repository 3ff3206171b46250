#include "engine/search/overruns.h"

#include "support/process.h"

enum { USUAL_KEPT = 3 }; /* and one more from an input that has none */

void overruns_offer(overruns_t *kept, struct overrun *overrun) {
  size_t of_input = 0, in_loop = 0;
  VEC_EACH (other, kept) {
    of_input += other->input == overrun->input;
    in_loop += overrun->loop && other->loop == overrun->loop;
  }
  if (in_loop || kept->count >= USUAL_KEPT + !of_input) return;
  VEC_PUSH(kept, *overrun);
  overrun->bytes = (struct bytes){0};
}

struct judging {
  const struct workspace *workspace;
  const overruns_t *kept;
  suspects_t found[USUAL_KEPT + 1];
};

static void judge(void *context, size_t index) {
  struct judging *job = context;
  struct overrun *overrun = &job->kept->items[index];
  if (!process_interrupted())
    verdict_check_limits(job->workspace, overrun->input, &overrun->bytes, &job->found[index]);
  bytes_free(&overrun->bytes);
}

void overruns_judge(const struct workspace *workspace, overruns_t *kept, suspects_t *suspects) {
  struct judging job = {.workspace = workspace, .kept = kept};
  pool_for(workspace->pool, kept->count, judge, &job);
  for (size_t i = 0; i < kept->count; i++)
    suspects_merge(suspects, &job.found[i]);
  VEC_FREE(kept);
}
