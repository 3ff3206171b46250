#include "model/input.h"

#include "support/hash.h"
#include "support/tuning.h"

#include <inttypes.h>

char *input_describe_origin(const struct input_kind *kind, const char *file, uint32_t line) {
  switch (kind->origin) {
  case ORIGIN_PATH:
    return xstrdup(file);
  case ORIGIN_STANDARD_INPUT:
    return xstrdup("standard input");
  case ORIGIN_PUBLIC_FUNCTIONS:
    return xstrdup("the public functions");
  case ORIGIN_POSITION:
    return xformat("argument %" PRIu32, line);
  default:
    return xformat("%s:%" PRIu32, file, line);
  }
}

bool input_is_binary(const struct input *input) {
  return !input->kind->is_sequence && memchr(bytes_text(&input->original), 0, input->original.size);
}

size_t input_min_size(const struct input *input) {
  return input->format.shrinks ? 0 : input->original.size;
}

/* Stored cases and fuzzers' files may be larger than what the search itself makes, up to this. */
static size_t hard_max_size(const struct input *input) {
  if (!input->format.grows) return input->original.size;
  size_t limit = input->format.storage_size;
  if (limit == 0 || limit > input->format.max_size) limit = input->format.max_size;
  return limit < input->original.size ? input->original.size : limit;
}

size_t input_max_size(const struct input *input) {
  if (input->kind->is_sequence) return SEQUENCE_MAX_BYTES;
  size_t usual = CANDIDATE_BASE_BYTES + CANDIDATE_GROWTH_FACTOR * input->original.size,
         limit = hard_max_size(input);
  return usual < limit ? usual : limit;
}

size_t input_spare_size(const struct input *input) {
  return input->format.is_terminated && input->format.grows ? CANDIDATE_SPARE_BYTES : 0;
}

size_t input_tail_size(const struct input *input) {
  return input_spare_size(input) + (input->format.is_terminated ? input->format.element_size : 0);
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
  size_t element = input->format.element_size, limit = hard_max_size(input);
  size_t size = candidate->size < limit ? candidate->size : limit;
  bytes_resize(candidate, size - size % element);
  if (input->format.ends_at_zero) bytes_resize(candidate, text_size(candidate, element));
  if (candidate->size < input_min_size(input))
    bytes_append(candidate, input->original.data + candidate->size,
                 input->original.size - candidate->size);
  return locate_pins(input, candidate, NULL);
}

void input_mark_pins(const struct input *input, const struct bytes *candidate, uint8_t *mask) {
  locate_pins(input, candidate, mask);
}

uint64_t input_hash_format(const struct input *input, uint64_t seed) {
  const struct input_format *format = &input->format;
  uint64_t parts[] = {input_min_size(input), format->grows,        format->shrinks,
                      format->is_terminated, format->ends_at_zero, format->element_size,
                      format->storage_size};
  return hash_bytes(parts, sizeof parts, seed);
}

int input_compare_ranks(const struct input *a, const struct input *b) {
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (a->key > b->key) - (a->key < b->key);
}

void input_free(struct input *input) {
  VEC_FREE(&input->pins);
  bytes_free(&input->original);
  free(input->file);
  free(input->origin);
  free(input);
}
