#include "engine/judge/confirm.h"

#include "support/process.h"

enum { SHRINK_RUNS = 120, SHRINK_SECONDS = 4 /* for all findings together */, REPEATS = 2 };

struct confirming {
  const struct workspace *workspace;
  suspects_t *suspects;
  bool shrink;
  double seconds_each;
};

/* If the candidate shows the same fault with the same status, it becomes the suspect's input. */
static bool try_candidate(const struct workspace *workspace, struct suspect *suspect,
                          const struct bytes *candidate) {
  suspects_t shown = {0};
  verdict_check(workspace, suspect->input, candidate, !strcmp(suspect->finding.kind, "leak"),
                &shown);
  bool same = false;
  VEC_EACH (other, &shown) {
    if (same || strcmp(other->finding.id, suspect->finding.id) != 0 ||
        other->finding.status != suspect->finding.status)
      continue;
    struct finding old = suspect->finding;
    suspect->finding = other->finding;
    other->finding = old;
    same = true;
  }
  suspects_free(&shown);
  return same;
}

/* Only the plain mode can stop a run by its cost, and so without waiting for seconds. */
static bool ends_soon(const struct workspace *workspace, const struct input *input,
                      const struct bytes *candidate) {
  return executor_run(workspace_executor(workspace), input, MODE_PLAIN, candidate,
                      (struct run_options){0})
             .result.outcome <= OUTCOME_FAULT;
}

/* Deletes ever smaller pieces, from the end. With --runs, the clock plays no part. */
static void shrink(const struct workspace *workspace, struct suspect *suspect, double seconds) {
  const struct bytes *best = &suspect->finding.after;
  size_t element = suspect->input->shape.element_size, runs = 0;
  double deadline = clock_seconds() + seconds;
  struct bytes shorter = {0};
  for (size_t piece = (best->size / element + 1) / 2 * element; piece > 0;
       piece = piece / element / 2 * element) {
    for (size_t end = best->size; end >= piece && runs < SHRINK_RUNS; end -= piece) {
      if (process_interrupted() || (!workspace->settings->runs && clock_seconds() > deadline))
        break;
      shorter.size = 0;
      bytes_append(&shorter, best->data, end - piece);
      bytes_append(&shorter, best->data + end, best->size - end);
      if (!input_fit(suspect->input, &shorter) || shorter.size != best->size - piece) continue;
      if (ends_soon(workspace, suspect->input, &shorter))
        try_candidate(workspace, suspect, &shorter);
      runs++;
    }
  }
  bytes_free(&shorter);
}

static void confirm_one(void *context, size_t index) {
  const struct confirming *job = context;
  struct suspect *suspect = &job->suspects->items[index];
  struct finding *finding = &suspect->finding;
  if (verdict_is_about_limits(finding->kind)) return; /* it has been run five times already */
  if (job->shrink && !bytes_equal(&finding->after, &suspect->input->original))
    shrink(job->workspace, suspect, job->seconds_each);
  for (int i = 0; i < REPEATS && finding->status == FINDING_CONFIRMED; i++) {
    if (try_candidate(job->workspace, suspect, &finding->after)) continue;
    finding->status = FINDING_UNCONFIRMED;
    finding->doubt = xstrdup("it did not happen again in a new process");
  }
}

static int by_status_and_place(const void *a, const void *b) {
  const struct finding *x = &((const struct suspect *)a)->finding,
                       *y = &((const struct suspect *)b)->finding;
  if (x->status != y->status) return (int)x->status - (int)y->status;
  int order = strcmp(x->place.file, y->place.file);
  if (order == 0 && x->place.line != y->place.line) return x->place.line < y->place.line ? -1 : 1;
  return order ? order : strcmp(x->id, y->id);
}

void confirm_suspects(const struct workspace *workspace, suspects_t *suspects, bool shrink) {
  struct confirming job = {workspace, suspects, shrink,
                           SHRINK_SECONDS /
                               (1 + (double)suspects->count / (double)workspace->settings->jobs)};
  pool_for(workspace->pool, suspects->count, confirm_one, &job);
  VEC_EACH (suspect, suspects)
    if (settings_list_has(&workspace->settings->suppress, suspect->finding.id))
      suspect->finding.status = FINDING_SUPPRESSED;
  VEC_SORT(suspects, by_status_and_place);
}
