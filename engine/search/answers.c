#include "engine/search/answers.h"

#include <string.h>
#include <sys/param.h>

void answers_grow(struct bytes *bytes, size_t size) {
  size_t old_size = bytes->size;
  bytes_resize(bytes, size);
  if (size > old_size) memset(bytes->data + old_size, 'a', size - old_size);
}

void answers_load_trace(struct traced_candidate *traced, const struct trace *trace,
                        struct trace_copy *copy) {
  traced->length = traced->bytes.size;
  bytes_resize(&traced->bytes, traced->length + input_tail_size(traced->input));
  trace_copy_load(copy, trace, traced->bytes.size);
}

struct answer *answers_solve(struct jigsaw *solver, const struct traced_candidate *traced,
                             const struct trace_copy *copy, const struct path_queries *asked,
                             uint64_t seed, uint64_t work_limit) {
  const struct input *input = traced->input;
  size_t length = traced->length, max_length = input_max_size(input);
  uint8_t *pinned = xcalloc(traced->bytes.size, 1);
  input_mark_pins(input, &(struct bytes){traced->bytes.data, length, 0}, pinned);
  VEC_EACH (freeze, &copy->freezes)
    memset(pinned + freeze->offset, 1, freeze->size);
  if (length >= max_length) memset(pinned + length, 1, traced->bytes.size - length);
  struct path path = {.exprs = copy->exprs,
                      .input = traced->bytes.data,
                      .input_size = traced->bytes.size,
                      .pinned = pinned,
                      .length = length,
                      .min_length = input_min_size(input),
                      .max_length = max_length > length ? max_length : length,
                      .constraints = asked->constraints.items,
                      .constraint_count = asked->constraints.count};
  struct answer *answers = xcalloc(asked->queries.count, sizeof *answers);
  jigsaw_solve(solver, &path, asked->queries.items, asked->queries.count, seed, work_limit,
               answers);
  free(pinned);
  return answers;
}

bool answers_apply(const struct traced_candidate *traced, const struct answer *answer,
                   struct bytes *candidate) {
  if (answer->status < ANSWER_SOLVED) return false;
  size_t end = traced->length; /* a change in the tail makes the text longer */
  candidate->size = 0;
  bytes_append(candidate, traced->bytes.data, traced->bytes.size);
  for (uint32_t i = 0; i < answer->patch_count; i++) {
    const struct patch *patch = &answer->patches[i];
    if (patch->offset < candidate->size) candidate->data[patch->offset] = patch->byte;
    if (patch->offset >= end) end = patch->offset + 1;
  }
  size_t element = traced->input->format.element_size;
  bytes_resize(candidate, (end + element - 1) / element * element);
  if (answer->length != traced->length) answers_grow(candidate, answer->length);
  return input_fit(traced->input, candidate);
}

struct patched_range answer_range(const struct answer *answer) {
  struct patched_range range = {UINT32_MAX, 0};
  for (uint32_t i = 0; i < answer->patch_count; i++) {
    range.first = MIN(range.first, answer->patches[i].offset);
    range.end = MAX(range.end, answer->patches[i].offset + 1);
  }
  return range;
}
