#include "engine/search/shape/editing.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

static void add_to_field(uint8_t *bytes, const struct length_field *field, int64_t amount) {
  for (size_t i = 0; i < field->size; i++, amount >>= 8) {
    uint8_t *byte = &bytes[field->offset + (field->is_big_endian ? field->size - 1 - i : i)];
    *byte = (uint8_t)(amount += *byte);
  }
}

/* The bytes from `at` to `end` have been replaced by `gained` more. A field among them is lost. */
static void update_lengths(struct edited_child *child, size_t at, size_t end, int64_t gained) {
  size_t kept = 0;
  for (size_t i = 0; i < child->length_count; i++) {
    struct length_field field = child->lengths[i];
    bool is_within = field.start <= at && end <= field.end;
    if (at < field.offset + field.size && field.offset < end) continue;
    if (end <= field.offset) field.offset += gained;
    if (field.offset + field.size > child->bytes->size) continue;
    if (is_within) add_to_field(child->bytes->data, &field, gained);
    if (!is_within && end <= field.start) field.start += gained;
    if (end <= field.end) field.end += gained;
    child->lengths[kept++] = field;
  }
  child->length_count = kept;
}

void child_splice(struct edited_child *child, size_t at, size_t removed, const uint8_t *added,
                  size_t added_size) {
  struct bytes *bytes = child->bytes;
  size_t old_size = bytes->size, size = old_size - removed + added_size;
  if (size > old_size ? size > child->max_size : size < child->min_size) {
    memcpy(bytes->data + at, added, MIN(added_size, old_size - at));
    return;
  }
  if (size > old_size) bytes_resize(bytes, size);
  memmove(bytes->data + at + added_size, bytes->data + at + removed, old_size - at - removed);
  memcpy(bytes->data + at, added, added_size);
  bytes_resize(bytes, size);
  if (size != old_size) update_lengths(child, at, at + removed, (int64_t)(size - old_size));
}

/* One of the parent's spans is being changed. */
struct span_change {
  struct edited_child *child;
  const struct span_source *source;
  const struct bytes *parent;
  struct input_span span;
};

static struct fragment fragment_of(const struct span_change *change, struct input_span span) {
  return (struct fragment){change->parent->data + span.start, span.end - span.start, span.kind};
}

/* Mostly one of the span's kind. */
static struct fragment some_fragment(const struct span_change *change) {
  const struct span_source *source = change->source;
  if (!source->fragment_count) return fragment_of(change, change->span);
  size_t at = rng_below(source->rng, source->fragment_count);
  for (size_t tries = rng_one_in(source->rng, 4) ? 0 : STRUCTURE_KIND_TRIES;
       tries && source->fragments[at].kind != change->span.kind; tries--)
    at = rng_below(source->rng, source->fragment_count);
  return source->fragments[at];
}

static void put_in_place(const struct span_change *change, struct input_span span,
                         struct fragment fragment) {
  child_splice(change->child, span.start, span.end - span.start, fragment.bytes, fragment.size);
}

static void swap_span(const struct span_change *change) {
  put_in_place(change, change->span, some_fragment(change));
}

static void add_sibling(const struct span_change *change) {
  struct fragment fragment = some_fragment(change);
  child_splice(change->child,
               rng_one_in(change->source->rng, 2) ? change->span.start : change->span.end, 0,
               fragment.bytes, fragment.size);
}

/* Most lists have a separator, which is likely to be in the parent already. */
static void add_separated_sibling(const struct span_change *change) {
  struct rng *rng = change->source->rng;
  struct fragment fragment = some_fragment(change);
  uint8_t separator = ' ';
  for (int tries = 0; tries < STRUCTURE_SEPARATOR_TRIES; tries++) {
    uint8_t byte = change->parent->data[rng_below(rng, change->parent->size)];
    if (!isalnum(byte)) separator = byte;
  }
  child_splice(change->child, change->span.end, 0, fragment.bytes, fragment.size);
  child_splice(change->child, change->span.end, 0, &separator, 1);
}

static void delete_span(const struct span_change *change) {
  put_in_place(change, change->span, (struct fragment){.bytes = change->parent->data});
}

static size_t some_count(const struct span_change *change) {
  struct rng *rng = change->source->rng;
  return (size_t)1 << rng_below(rng, 1 + rng_below(rng, 6));
}

static void repeat_span(const struct span_change *change) {
  struct fragment own = fragment_of(change, change->span);
  for (size_t times = some_count(change); times && own.size * times <= MUTATION_MAX_PIECE; times--)
    child_splice(change->child, change->span.start, 0, own.bytes, own.size);
}

/* `[a]` becomes `[[a]]`, or else `a`. */
static void nest_span(const struct span_change *change) {
  struct input_span inner = change->span;
  VEC_EACH (outer, change->source->spans) {
    if (outer->kind != inner.kind || outer->start >= inner.start || outer->end < inner.end)
      continue;
    if (rng_one_in(change->source->rng, 4)) {
      put_in_place(change, *outer, fragment_of(change, inner));
      return;
    }
    size_t size = outer->end - outer->start;
    for (size_t times = some_count(change); times && size * times <= MUTATION_MAX_PIECE; times--) {
      if (change->child->bytes->size + size > change->child->max_size) return;
      put_in_place(change, inner, fragment_of(change, *outer));
      inner.start += change->span.start - outer->start;
      inner.end += change->span.start - outer->start;
    }
    return;
  }
  swap_span(change);
}

void child_change_span(struct edited_child *child, const struct span_source *source,
                       const struct bytes *parent) {
  static void (*const changes[])(const struct span_change *) = {
      swap_span,   swap_span,   swap_span, add_sibling, add_sibling, add_separated_sibling,
      delete_span, repeat_span, nest_span};
  const input_spans_t *spans = source->spans;
  changes[rng_below(source->rng, COUNT_OF(changes))](&(struct span_change){
      child, source, parent, spans->items[rng_below(source->rng, spans->count)]});
}
