#include "engine/search/padding.h"

#include "engine/search/answers.h"
#include "engine/search/sequences/values.h"

#include <string.h>

enum padding { PADDING_NONE, PADDING_PLAIN, PADDING_AWAITED, PADDING_COUNT };

bool padding_has_room(const struct input *input, size_t size) {
  return size + SOLVE_PADDING_BYTES <= input_max_size(input);
}

uint8_t padding_traces_wanted(const struct input *input, const input_reads_t *reads, size_t size) {
  if (!padding_has_room(input, size)) return 0;
  enum padding last = PADDING_NONE;
  VEC_EACH (read, reads)
    if (read_is_at_end(read, size) && last != PADDING_AWAITED)
      last = read->compared ? PADDING_AWAITED : PADDING_PLAIN;
  return last;
}

static void pad_sequence(const struct api *api, struct bytes *bytes) {
  sequence_t sequence = {0};
  if (sequence_decode(api, bytes, &sequence)) {
    values_pad(&sequence);
    sequence_encode(&sequence, bytes);
  }
  sequence_free(&sequence);
}

/* Zeros keep the path of a reader that gives those after the end. What the library was waiting for
 * lets it go on to the next line or token, and so comes first. */
static void pad_bytes(struct task *task, enum padding padding, struct bytes *bytes) {
  size_t size = bytes->size;
  if (input_is_binary(task->target->input) && padding == PADDING_PLAIN)
    bytes_resize(bytes, size + SOLVE_PADDING_BYTES);
  else
    answers_grow(bytes, size + SOLVE_PADDING_BYTES);
  const char *awaited = padding == PADDING_AWAITED ? task->parents[0].shape.awaited : "";
  size_t in_row = *awaited ? 1 + rng_below(&task->rng, AWAITED_IN_ROW) : 0;
  for (size_t i = 0; in_row && i < SOLVE_PADDING_BYTES; i++)
    if (i < in_row || i == AWAITED_AGAIN_AT)
      bytes->data[size + i] = awaited[rng_below(&task->rng, strlen(awaited))];
}

void padding_add(struct task *task, struct bytes *bytes) {
  const struct input *input = task->target->input;
  enum padding padding = task->traces % PADDING_COUNT;
  if (task->kind != TASK_SOLVE || padding == PADDING_NONE || task->window.size ||
      !padding_has_room(input, bytes->size))
    return;
  if (input->kind->is_sequence)
    pad_sequence(input->invocation->api, bytes);
  else
    pad_bytes(task, padding, bytes);
  input_fit(input, bytes);
}
