#include "engine/api/sequence.h"

#include <string.h>

struct step step_create(const struct api_function *function) {
  struct step step = {function, xcalloc(function->slots.count, sizeof *step.arguments)};
  for (size_t i = 0; i < function->slots.count; i++)
    step.arguments[i].form = ARGUMENT_DATA;
  return step;
}

bool step_create_on(const struct api *api, const struct api_function *function, uint16_t type,
                    struct sequence_argument object, struct step *step) {
  if (function->uncallable) return false;
  *step = step_create(function);
  bool takes = false, fits = !step_releases(step);
  for (size_t i = 0; i < function->slots.count; i++) {
    const struct slot *slot = &function->slots.items[i].slot;
    if (slot->kind != SLOT_OBJECT) continue;
    takes = true;
    fits &= api_converts(api, type, slot->type);
    step->arguments[i] =
        (struct sequence_argument){ARGUMENT_OBJECT, object.step, object.output, {0}};
  }
  if (!takes || !fits) step_free(step);
  return takes && fits;
}

struct step step_copy(const struct step *step) {
  struct step copy = step_create(step->function);
  for (size_t i = 0; i < step->function->slots.count; i++) {
    const struct bytes *data = &step->arguments[i].data;
    copy.arguments[i] = step->arguments[i];
    copy.arguments[i].data = data->size ? bytes_copy(data->data, data->size) : (struct bytes){0};
  }
  return copy;
}

void step_free(struct step *step) {
  for (size_t i = 0; i < step->function->slots.count; i++)
    bytes_free(&step->arguments[i].data);
  free(step->arguments);
}

bool step_passes_object(const struct step *step, size_t index) {
  return step->arguments[index].form == ARGUMENT_OBJECT &&
         step->function->slots.items[index].slot.kind == SLOT_OBJECT;
}

bool step_releases(const struct step *step) {
  VEC_EACH (each, &step->function->slots)
    if (each->slot.flags & (SLOT_RELEASES | SLOT_DELETES)) return true;
  return false;
}

sequence_t sequence_copy(const sequence_t *sequence) {
  sequence_t copy = {0};
  VEC_RESERVE(&copy, sequence->count + 1);
  VEC_EACH (step, sequence)
    VEC_PUSH(&copy, step_copy(step));
  return copy;
}

void sequence_free(sequence_t *sequence) {
  VEC_EACH (step, sequence)
    step_free(step);
  VEC_FREE(sequence);
}

static bool take(const struct bytes *bytes, size_t *at, void *header, size_t size) {
  if (bytes->size - *at < size) return false;
  memcpy(header, bytes->data + *at, size);
  *at += size;
  return true;
}

static bool decode_argument(const struct bytes *bytes, size_t *at, const sequence_t *sequence,
                            const struct slot *slot, struct sequence_argument *argument) {
  struct argument_header header;
  if (!take(bytes, at, &header, sizeof header) || header.size > bytes->size - *at) return false;
  *argument = (struct sequence_argument){header.form, header.step, header.output, {0}};
  if (header.size) argument->data = bytes_copy(bytes->data + *at, header.size);
  *at += header.size;
  if (header.form != ARGUMENT_OBJECT)
    return header.form <= (slot->kind == SLOT_PATH ? ARGUMENT_NO_FILE : ARGUMENT_DATA);
  if (header.step + 1U >= sequence->count) return false;
  const struct api_function *maker = sequence->items[header.step].function;
  return slot->kind == SLOT_TEXT ? !header.output && maker->result_flags & RESULT_IS_TEXT
                                 : api_output_type(maker, header.output) != NO_TYPE;
}

bool sequence_decode(const struct api *api, const struct bytes *bytes, sequence_t *sequence) {
  if (!bytes->size || bytes->data[0] != SEQUENCE_FORMAT) return false;
  for (size_t at = 1; at < bytes->size;) {
    struct step_header header;
    if (!take(bytes, &at, &header, sizeof header)) return false;
    const struct api_function *function = api_find(api, header.function);
    if (!function || function->slots.count != header.argument_count) return false;
    struct step step = step_create(function);
    VEC_PUSH(sequence, step);
    for (size_t i = 0; i < header.argument_count; i++)
      if (!decode_argument(bytes, &at, sequence, &function->slots.items[i].slot,
                           &step.arguments[i]))
        return false;
  }
  return sequence->count <= SEQUENCE_MAX_STEPS;
}

void sequence_encode(const sequence_t *sequence, struct bytes *bytes) {
  bytes->size = 0;
  bytes_append(bytes, &(uint8_t){SEQUENCE_FORMAT}, 1);
  VEC_EACH (step, sequence) {
    struct step_header header = {step->function->id, step->function->slots.count};
    bytes_append(bytes, &header, sizeof header);
    for (size_t i = 0; i < header.argument_count; i++) {
      const struct sequence_argument *argument = &step->arguments[i];
      size_t size = argument->data.size;
      struct argument_header first = {argument->form, argument->step, argument->output,
                                      size < SEQUENCE_MAX_DATA ? size : SEQUENCE_MAX_DATA};
      bytes_append(bytes, &first, sizeof first);
      bytes_append(bytes, bytes_text(&argument->data), first.size);
    }
  }
}

void sequence_insert(sequence_t *sequence, size_t index, struct step step) {
  VEC_PUSH(sequence, step);
  for (size_t at = sequence->count - 1; at > index; at--) {
    struct step moved = sequence->items[at] = sequence->items[at - 1];
    for (size_t i = 0; i < moved.function->slots.count; i++)
      if (moved.arguments[i].form == ARGUMENT_OBJECT && moved.arguments[i].step >= index)
        moved.arguments[i].step++;
  }
  sequence->items[index] = step;
}

void sequence_remove(sequence_t *sequence, size_t index) {
  enum { GONE = UINT8_MAX };
  uint8_t moved_to[UINT8_MAX + 1];
  size_t kept = 0;
  for (size_t at = 0; at < sequence->count; at++) {
    struct step *step = &sequence->items[at];
    bool stays = at != index;
    for (size_t i = 0; stays && i < step->function->slots.count; i++) {
      struct sequence_argument *argument = &step->arguments[i];
      if (argument->form != ARGUMENT_OBJECT) continue;
      argument->step = argument->step < at ? moved_to[argument->step] : GONE;
      stays = argument->step != GONE;
    }
    moved_to[at] = stays ? kept : GONE;
    if (stays)
      sequence->items[kept++] = *step;
    else
      step_free(step);
  }
  sequence->count = kept;
}
