#include "engine/search/trim.h"

#include "engine/api/sequence.h"
#include "support/process.h"

#include <sys/param.h>

struct trimming {
  struct task *task;
  struct bytes *best;
  uint32_t site;
  size_t runs;
  struct bytes shorter;
  struct candidates one;
};

bool trim_is_worthwhile(const struct task *task, const struct bytes *candidate) {
  return task->target->input->kind->is_sequence || candidate->size > TRIM_ABOVE_BYTES;
}

static bool may_go_on(const struct trimming *trimming) {
  return trimming->runs < TRIM_RUNS && clock_seconds() < trimming->task->deadline;
}

/* Makes the shorter candidate the best, if it arrives. */
static bool try_shorter(struct trimming *trimming) {
  struct task *task = trimming->task;
  struct candidates *one = &trimming->one;
  candidates_clear(one);
  candidates_add(one, &trimming->shorter, trimming->site);
  uint64_t before = task_meter(task);
  uint32_t forks = executor_run_all(task_executor(task), task->target, MODE_PLAIN, one,
                                    task->in_place, UINT64_MAX);
  task->work += forks * WORK_PER_FORK + 2 * WORK_PER_BATCH +
                task_work_of_result(task, one->results, trimming->shorter.size);
  task_charge(task, BUDGET_TRIM, before);
  trimming->runs++;
  if (!one->results->arrived || !outcome_is_normal(one->results->outcome)) return false;
  trimming->best->size = 0;
  bytes_append(trimming->best, trimming->shorter.data, trimming->shorter.size);
  return true;
}

static void cut_pieces(struct trimming *trimming) {
  const struct bytes *best = trimming->best;
  struct bytes *shorter = &trimming->shorter;
  for (size_t piece = best->size / 2;
       piece >= TRIM_MIN_PIECE && piece >= best->size / TRIM_MAX_PIECES; piece /= 2) {
    for (size_t end = best->size; end >= piece && may_go_on(trimming); end -= piece) {
      shorter->size = 0;
      bytes_append(shorter, best->data, end - piece);
      bytes_append(shorter, best->data + end, best->size - end);
      if (input_fit(trimming->task->target->input, shorter) && shorter->size == best->size - piece)
        try_shorter(trimming);
    }
  }
}

/* From the end, in runs of steps that grow while they can go and shrink when they cannot. */
static void drop_steps(struct trimming *trimming) {
  const struct api *api = trimming->task->target->input->invocation->api;
  for (size_t end = SEQUENCE_MAX_STEPS, count = 1; end && may_go_on(trimming);) {
    sequence_t sequence = {0};
    end = sequence_decode(api, trimming->best, &sequence) ? MIN(end, sequence.count) : 0;
    count = MIN(count, end);
    for (size_t i = 1; i <= count; i++)
      sequence_remove(&sequence, end - i);
    sequence_encode(&sequence, &trimming->shorter);
    if (sequence.count && try_shorter(trimming))
      end -= count, count *= 2;
    else if (count > 1)
      count /= 2;
    else
      end -= count;
    sequence_free(&sequence);
  }
}

/* Bisects to the shortest start of the data that still arrives. An input that only just passes the
 * checks on its length is the one that shows a read past its end. */
static void shorten(struct trimming *trimming, sequence_t *sequence, struct bytes *data) {
  size_t enough = data->size;
  for (size_t least = 0; least < enough && may_go_on(trimming);) {
    data->size = (least + enough) / 2;
    sequence_encode(sequence, &trimming->shorter);
    if (try_shorter(trimming))
      enough = data->size;
    else
      least = data->size + 1;
  }
  data->size = enough;
}

static void trim_sequence(struct trimming *trimming) {
  drop_steps(trimming);
  sequence_t sequence = {0};
  bool decodes =
      sequence_decode(trimming->task->target->input->invocation->api, trimming->best, &sequence);
  const struct step *last = decodes && sequence.count ? &sequence.items[sequence.count - 1] : NULL;
  for (size_t i = 0; last && i < last->function->slots.count; i++) {
    enum slot_kind kind = last->function->slots.items[i].slot.kind;
    if (kind == SLOT_TEXT || kind == SLOT_ARRAY)
      shorten(trimming, &sequence, &last->arguments[i].data);
  }
  sequence_free(&sequence);
}

void trim(struct task *task, struct bytes *best, uint32_t site) {
  struct trimming *trimming = xcalloc(1, sizeof *trimming);
  trimming->task = task;
  trimming->best = best;
  trimming->site = site;
  (task->target->input->kind->is_sequence ? trim_sequence : cut_pieces)(trimming);
  bytes_free(&trimming->shorter);
  bytes_free(&trimming->one.bytes);
  free(trimming);
}
