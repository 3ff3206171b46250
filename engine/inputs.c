#include "engine/inputs.h"

#include <string.h>
#include <unistd.h>

enum { USUAL_MAX_BYTES = 4096, SPARE_BYTES = 32 };

const char *input_kind_name(enum input_kind_number kind) {
  return (const char *const[]){"file", "stdin", "argument", "literal", "constant"}[kind];
}

void input_skip(struct input *input, const char *format, ...) {
  if (input->skip_reason) return;
  va_list arguments;
  va_start(arguments, format);
  input->skip_reason = xvformat(format, arguments);
  va_end(arguments);
}

size_t input_min_size(const struct input *input) {
  return input->shape.traits & INPUT_SHRINKS ? 0 : input->original.size;
}

/* As large as the runtime allows, for cases that come from elsewhere. */
static size_t hard_max_size(const struct input *input) {
  if (!(input->shape.traits & INPUT_GROWS)) return input->original.size;
  size_t limit = input->shape.max_size;
  if (limit == 0 || limit > INPUT_MAX_BYTES) limit = INPUT_MAX_BYTES;
  return limit < input->original.size ? input->original.size : limit;
}

size_t input_max_size(const struct input *input) {
  size_t usual = USUAL_MAX_BYTES + 2 * input->original.size, limit = hard_max_size(input);
  return usual < limit ? usual : limit;
}

size_t input_spare_size(const struct input *input) {
  unsigned needed = INPUT_TERMINATED | INPUT_GROWS;
  return (input->shape.traits & needed) == needed ? SPARE_BYTES : 0;
}

size_t input_tail_size(const struct input *input) {
  return input_spare_size(input) +
         (input->shape.traits & INPUT_TERMINATED ? input->shape.element_size : 0);
}

/* The size of the text before its first zero element. */
static size_t text_size(const struct bytes *text, size_t element) {
  static const uint8_t zeros[UINT8_MAX];
  if (element == 1) return strnlen(bytes_text(text), text->size);
  size_t size = 0;
  while (size < text->size && memcmp(text->data + size, zeros, element) != 0)
    size += element;
  return size;
}

/* Pins may move as the bytes between them grow and shrink, but they keep their order. */
static bool locate_pins(const struct input *input, const struct bytes *candidate, uint8_t *mask) {
  bool fixed = input_min_size(input) == hard_max_size(input);
  size_t from = 0;
  VEC_EACH (pin, &input->pins) {
    const uint8_t *wanted = input->original.data + pin->offset, *found = NULL;
    if (pin->offset >= from && pin->offset + pin->size <= candidate->size &&
        memcmp(candidate->data + pin->offset, wanted, pin->size) == 0)
      found = candidate->data + pin->offset;
    else if (!fixed && pin->offset > 0 && candidate->size > from)
      found = memmem(candidate->data + from, candidate->size - from, wanted, pin->size);
    if (!found) return false;
    from = found - candidate->data + pin->size;
    if (mask) memset(mask + from - pin->size, 1, pin->size);
  }
  return true;
}

bool input_fit(const struct input *input, struct bytes *candidate) {
  size_t element = input->shape.element_size, limit = hard_max_size(input);
  size_t size = candidate->size < limit ? candidate->size : limit;
  bytes_resize(candidate, size - size % element);
  if (input->shape.traits & INPUT_NO_ZEROS) bytes_resize(candidate, text_size(candidate, element));
  if (candidate->size < input_min_size(input))
    bytes_append(candidate, input->original.data + candidate->size,
                 input->original.size - candidate->size);
  return locate_pins(input, candidate, NULL);
}

void input_mark_pins(const struct input *input, const struct bytes *candidate, uint8_t *mask) {
  locate_pins(input, candidate, mask);
}

void input_free(struct input *input) {
  for (int mode = 0; mode < MODE_COUNT; mode++) {
    VEC_FREE(&input->baselines[mode].results);
    VEC_FREE(&input->baselines[mode].hits);
    if (input->origins[mode] >= 0) close(input->origins[mode]);
  }
  VEC_FREE(&input->pins);
  VEC_FREE(&input->sites);
  bytes_free(&input->original);
  free(input->origin);
  free(input->skip_reason);
  free(input);
}

void invocation_free(struct invocation *invocation) {
  VEC_EACH (file, &invocation->files) {
    free(file->path);
    bytes_free(&file->content);
  }
  VEC_FREE(&invocation->files);
  bytes_free(&invocation->standard_input);
  strings_free(&invocation->arguments);
  strings_free(&invocation->environment);
  free(invocation->test);
  free(invocation->program);
  free(invocation->directory);
  free(invocation);
}
