#include "engine/search/shape/insertions.h"

#include "engine/search/evaluate.h"

#include <ctype.h>
#include <sys/param.h>

/* Many binary formats have a header of text. */
static bool follows_text(const struct traced_candidate *traced, size_t at) {
  size_t size = 0;
  while (size < MIN(at, INSERTION_TEXT_BYTES) &&
         (isprint(traced->bytes.data[at - size - 1]) || isspace(traced->bytes.data[at - size - 1])))
    size++;
  return size == MIN(at, INSERTION_TEXT_BYTES) && isprint(traced->bytes.data[at]);
}

bool insertion_make(const struct traced_candidate *traced, const struct answer *answer,
                    bool is_binary, struct bytes *child) {
  struct patched_range range = answer_range(answer);
  if (range.first >= traced->length || range.end - range.first > INSERTION_MAX_BYTES ||
      (is_binary && !follows_text(traced, range.first)) || !answers_apply(traced, answer, child) ||
      range.end > child->size)
    return false;
  bytes_resize(child, range.end);
  bytes_append(child, traced->bytes.data + range.first, traced->length - range.first);
  return input_fit(traced->input, child);
}

void insertions_try(struct task *task, const struct traced_candidate *traced,
                    const struct query_plan *plan, const struct answer *answers) {
  const struct input *input = traced->input;
  if (input->kind->is_sequence || !input->format.grows || input->format.element_size != 1) return;
  bool is_binary = input_is_binary(input);
  struct candidates *candidates = &task_buffers(task)->candidates;
  struct bytes child = {0};
  candidates_clear(candidates);
  for (size_t i = 0; i < plan->aims.count && task->stats.runs + candidates->count < task->max_runs;
       i++)
    if (plan->aims.items[i].purpose != PURPOSE_FAULT &&
        insertion_make(traced, &answers[i], is_binary, &child) &&
        candidates_have_room(candidates, child.size))
      candidates_add(candidates, &child, SITE_UNKNOWN);
  if (candidates->count) evaluate_batch(task, candidates);
  bytes_free(&child);
}
