#include "engine/compare/shrink.h"

#include "engine/triage/calls/shrink.h"
#include "support/process.h"

#include <ctype.h>

struct shrinking {
  struct trial trial; /* first, so that its test can find the rest */
  const struct comparer *comparer;
  struct suspect *suspect;
  struct compared_runs compared;
  bool needs_controls; /* only the sanitizers show it */
  size_t runs;
  double deadline;
};

static bool diverges(struct shrinking *job, const struct bytes *bytes) {
  if (job->runs++ > COMPARE_SHRINK_RUNS || clock_seconds() > job->deadline) return false;
  struct compared_program program = {job->suspect->target, .bytes = bytes};
  struct key_filter filter = {.only = job->suspect->key};
  comparer_run(job->comparer, program, &job->compared);
  if (!job->needs_controls && !outcomes_diverge(&job->compared, filter).key) return false;
  comparer_run_controls(job->comparer, program, &job->compared);
  return outcomes_diverge(&job->compared, filter).key;
}

static bool sequence_diverges(struct trial *trial, const sequence_t *sequence) {
  struct shrinking *job = (struct shrinking *)trial;
  sequence_encode(sequence, &trial->bytes);
  trial->runs++;
  bool does = diverges(job, &trial->bytes);
  trial->last_log = job->compared.runs[REVISION_TODAY].steps;
  return does;
}

static void shrink_steps(struct shrinking *job) {
  struct trial *trial = &job->trial;
  struct fault none = {.target = job->suspect->target};
  *trial = (struct trial){
      .fault = &none, .api = none.target->input->invocation->api, .shows = sequence_diverges};
  if (sequence_decode(trial->api, &job->suspect->bytes, &trial->sequence) &&
      sequence_diverges(trial, &trial->sequence)) {
    trial->log = trial->last_log;
    shrink_sequence(trial, job->deadline);
    sequence_encode(&trial->sequence, &job->suspect->bytes);
  }
  trial_free(trial);
  *trial = (struct trial){0};
}

/* Takes the variation. */
static bool adopt(struct shrinking *job, struct bytes variation) {
  size_t size = variation.size;
  bool is_good = input_fit(job->suspect->target->input, &variation) && variation.size == size &&
                 diverges(job, &variation);
  bytes_free(is_good ? &job->suspect->bytes : &variation);
  if (is_good) job->suspect->bytes = variation;
  return is_good;
}

static void shrink_bytes(struct shrinking *job) {
  const struct input *input = job->suspect->target->input;
  const struct bytes *best = &job->suspect->bytes;
  size_t element = input->format.element_size;
  for (size_t piece = best->size; input->format.shrinks && piece;
       piece = piece / element / 2 * element)
    for (size_t end = best->size; end >= piece && job->runs < COMPARE_SHRINK_RUNS; end -= piece) {
      struct bytes shorter = bytes_copy(best->data, end - piece);
      bytes_append(&shorter, best->data + end, best->size - end);
      adopt(job, shorter);
    }
  for (size_t at = best->size; best->size <= PLAIN_BYTES && at-- > 0;) {
    uint8_t plain = input->kind->is_number || element > 1 ? 0 : 'a';
    if (plain ? isprint(best->data[at]) : !best->data[at]) continue;
    struct bytes plainer = bytes_copy(best->data, best->size);
    plainer.data[at] = plain;
    adopt(job, plainer);
  }
}

void suspect_shrink(const struct comparer *comparer, struct suspect *suspect, double deadline) {
  struct shrinking *job = xcalloc(1, sizeof *job);
  *job = (struct shrinking){.comparer = comparer, .suspect = suspect, .deadline = deadline};
  job->needs_controls = !diverges(job, &suspect->bytes);
  if (suspect->target->input->kind->is_sequence)
    shrink_steps(job);
  else
    shrink_bytes(job);
  compared_runs_free(&job->compared);
  free(job);
}
