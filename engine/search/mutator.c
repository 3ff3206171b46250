#include "engine/search/mutator.h"

#include <ctype.h>
#include <inttypes.h>

enum { CROP_ABOVE_BYTES = 1024, MAX_PIECE = 1024 };

/* One child in the making. */
struct change {
  const struct mutator *mutator;
  struct rng *rng;
  struct bytes *bytes;
};

static size_t below(const struct change *change, size_t limit) {
  return rng_below(change->rng, limit);
}

/* From 1 to `limit`, and mostly small. */
static size_t some_size(const struct change *change, size_t limit) {
  size_t scale = (size_t)4 << 2 * below(change, 1 + below(change, 5));
  size_t size = 1 + below(change, limit < scale ? limit : scale);
  return size - size % change->mutator->element_size;
}

static size_t some_gap(const struct change *change) {
  size_t at = below(change, 8) ? below(change, change->bytes->size + 1) : change->bytes->size;
  return at - at % change->mutator->element_size;
}

/* Where to put `size` bytes, which must fit. Half of the time, a place that branches read. */
static size_t some_place(const struct change *change, size_t size) {
  const fields_t *fields = change->mutator->fields;
  size_t last = change->bytes->size - size;
  if (!fields->count || below(change, 2)) return below(change, last + 1);
  struct field field = fields->items[below(change, fields->count)];
  size_t at = field.offset + (field.size > size ? below(change, field.size - size + 1) : 0);
  return at < last ? at : last;
}

/* Replaces `removed` bytes at `at` by others, which may not lie in the child, if the size allows.
 */
static void splice(const struct change *change, size_t at, size_t removed, const uint8_t *added,
                   size_t added_size) {
  struct bytes *bytes = change->bytes;
  size_t old_size = bytes->size, size = old_size - removed + added_size;
  if (size > old_size ? size > change->mutator->max_size : size < change->mutator->min_size) {
    memcpy(bytes->data + at, added, added_size < old_size - at ? added_size : old_size - at);
    return;
  }
  if (size > old_size) bytes_resize(bytes, size);
  memmove(bytes->data + at + added_size, bytes->data + at + removed, old_size - at - removed);
  memcpy(bytes->data + at, added, added_size);
  bytes_resize(bytes, size);
}

/* Inserts the bytes, writes them over others, or puts them in the place of a piece. */
static void put(const struct change *change, const uint8_t *added, size_t size) {
  size_t at = some_gap(change), rest = change->bytes->size - at, how = below(change, 3);
  size_t removed = how == 0 ? 0 : how == 1 ? size : some_size(change, rest);
  splice(change, at, removed < rest ? removed : rest, added, size);
}

static uint8_t some_byte(const struct change *change) {
  const struct bytes *bytes = change->bytes;
  size_t how = below(change, 4);
  if (how == 0 && bytes->size) return bytes->data[below(change, bytes->size)];
  return (uint8_t)(how == 1 ? ' ' + below(change, 95) : rng_next(change->rng));
}

static void flip_bit(const struct change *change) {
  change->bytes->data[some_place(change, 1)] ^= 1 << below(change, 8);
}

static void set_byte(const struct change *change) {
  uint8_t byte = some_byte(change);
  change->bytes->data[some_place(change, 1)] = byte;
}

/* Near a power of two, near its negation, small, or the size of the input. */
static uint64_t edge_value(const struct change *change, size_t bits) {
  uint64_t power = UINT64_C(1) << (below(change, 2) ? bits - 1 : below(change, bits)) % 64;
  uint64_t values[] = {0, power, -power, below(change, 18), below(change, 18), change->bytes->size};
  uint64_t value = values[below(change, COUNT_OF(values))];
  return value + below(change, 3) - 1;
}

static void change_number(const struct change *change) {
  size_t size = (size_t)1 << below(change, 1 + below(change, 4));
  if (size > change->bytes->size) size = 1;
  uint8_t *at = change->bytes->data + some_place(change, size);
  bool big_endian = below(change, 2);
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++)
    value |= (uint64_t)at[big_endian ? size - 1 - i : i] << 8 * i;
  value = below(change, 2) ? edge_value(change, 8 * size) : value + below(change, 33) - 16;
  for (size_t i = 0; i < size; i++)
    at[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static void change_decimal(const struct change *change) {
  const struct bytes *bytes = change->bytes;
  size_t start = below(change, bytes->size), limit = start + 256;
  while (start < bytes->size && start < limit && !isdigit(bytes->data[start]))
    start++;
  size_t end = start;
  uint64_t value = 0;
  for (; end < bytes->size && isdigit(bytes->data[end]); end++)
    value = value * 10 + bytes->data[end] - '0';
  if (end == start) return;
  uint64_t values[] = {
      value + 1, value - 1, value * 10, value / 2, edge_value(change, 32), edge_value(change, 64)};
  char text[24];
  int size =
      snprintf(text, sizeof text, "%" PRId64, (int64_t)values[below(change, COUNT_OF(values))]);
  splice(change, start, end - start, (const uint8_t *)text, size);
}

static void delete_piece(const struct change *change) {
  size_t at = some_gap(change), rest = change->bytes->size - at;
  if (rest)
    splice(change, at, below(change, 8) ? some_size(change, rest) : rest, (const uint8_t *)"", 0);
}

static void put_bytes(const struct change *change) {
  uint8_t piece[MAX_PIECE];
  size_t size =
      some_size(change, below(change, 2) ? 4 * change->mutator->element_size : sizeof piece);
  memset(piece, below(change, 4) ? some_byte(change) : 0, size);
  if (below(change, 2))
    for (size_t i = 0; i < size; i++)
      piece[i] = some_byte(change);
  put(change, piece, size);
}

static void copy_piece(const struct change *change) {
  uint8_t piece[MAX_PIECE];
  size_t size =
      some_size(change, change->bytes->size < sizeof piece ? change->bytes->size : sizeof piece);
  memcpy(piece, change->bytes->data + below(change, change->bytes->size - size + 1), size);
  put(change, piece, size);
}

/* Makes long lists, long names and deep nesting. */
static void repeat_piece(const struct change *change) {
  uint8_t piece[MAX_PIECE];
  size_t at = below(change, change->bytes->size), rest = change->bytes->size - at;
  size_t size = some_size(change, rest < 32 ? rest : 32), total = 0;
  for (size_t times = (size_t)1 << below(change, 1 + below(change, 11));
       times && total + size <= sizeof piece; times--, total += size)
    memcpy(piece + total, change->bytes->data + at, size);
  splice(change, at, 0, piece, total);
}

static void put_token(const struct change *change) {
  const struct mutator *mutator = change->mutator;
  if (!mutator->token_count) return;
  const struct token *token = &mutator->tokens[below(change, mutator->token_count)];
  put(change, token->bytes, token->size);
}

static void cross_over(const struct change *change) {
  const struct mutator *mutator = change->mutator;
  const struct bytes *donor =
      mutator->donor_count ? mutator->donors[below(change, mutator->donor_count)] : NULL;
  if (!donor || !donor->size) return;
  size_t how = below(change, 4), from = how == 0 ? 0 : below(change, donor->size),
         rest = donor->size - from;
  size_t size = how <= 1 ? rest : some_size(change, rest);
  if (how == 1) { /* its tail for ours */
    size_t at = below(change, 2) && from <= change->bytes->size ? from : some_gap(change);
    splice(change, at, change->bytes->size - at, donor->data + from, size);
  } else if (how == 2 && from + size <= change->bytes->size) { /* the same place in both */
    memcpy(change->bytes->data + from, donor->data + from, size);
  } else {
    put(change, donor->data + from, size);
  }
}

/* The start of the line that holds `at`, if that is near. */
static size_t line_start(const struct bytes *bytes, size_t at) {
  for (size_t i = at; i > 0 && at - i < 256; i--)
    if (bytes->data[i - 1] == '\n') return i;
  return at;
}

/* A large input is often many small ones in a row, and a part runs much faster than the whole. */
static void crop(const struct change *change, const struct bytes *parent) {
  size_t head = below(change, 2) ? line_start(parent, below(change, 256)) : 0;
  size_t start = line_start(parent, below(change, parent->size));
  size_t end = start + 64 + below(change, CROP_ABOVE_BYTES - 64);
  end = end < parent->size ? line_start(parent, end) : parent->size;
  bytes_append(change->bytes, parent->data, head < start ? head : start);
  bytes_append(change->bytes, parent->data + start, end > start ? end - start : 0);
}

void mutator_make(const struct mutator *mutator, const struct bytes *parent, struct bytes *child) {
  static void (*const changes[])(const struct change *) = {
      flip_bit,      flip_bit,      set_byte,      set_byte,       set_byte,
      change_number, change_number, change_number, change_decimal, delete_piece,
      delete_piece,  put_bytes,     put_bytes,     copy_piece,     copy_piece,
      repeat_piece,  put_token,     put_token,     cross_over,     cross_over};
  struct change change = {mutator, mutator->rng, child};
  bytes_resize(child, 0);
  if (parent->size > 2 * CROP_ABOVE_BYTES && mutator->min_size == 0 && below(&change, 2))
    crop(&change, parent);
  else
    bytes_append(child, parent->data, parent->size);
  for (size_t count = (size_t)1 << below(&change, 1 + below(&change, 5)); count > 0; count--)
    (child->size ? changes[below(&change, COUNT_OF(changes))] : put_bytes)(&change);
}
