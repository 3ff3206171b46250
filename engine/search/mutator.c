#include "engine/search/mutator.h"

#include "engine/search/shape/editing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* One child in the making. */
struct mutation {
  const struct mutator *mutator;
  struct rng *rng;
  struct bytes *bytes;
  struct edited_child *child; /* which has those */
  size_t focus;               /* the offset near which most changes go, or 0 */
};

static size_t below(const struct mutation *mutation, size_t limit) {
  return rng_below(mutation->rng, limit);
}

/* From 1 to `limit`, and mostly small. */
static size_t some_size(const struct mutation *mutation, size_t limit) {
  size_t scale = (size_t)4 << 2 * below(mutation, 1 + below(mutation, 5));
  size_t size = 1 + below(mutation, limit < scale ? limit : scale);
  return size - size % mutation->mutator->element_size;
}

static size_t near_focus(const struct mutation *mutation, size_t last) {
  size_t at = mutation->focus + below(mutation, 1 + below(mutation, 6));
  at -= at && !below(mutation, 4);
  return at < last ? at : last;
}

static size_t some_gap(const struct mutation *mutation) {
  size_t size = mutation->bytes->size;
  size_t at = mutation->focus && below(mutation, 4) ? near_focus(mutation, size)
              : below(mutation, 8)                  ? below(mutation, size + 1)
                                                    : size;
  return at - at % mutation->mutator->element_size;
}

/* Where to put `size` bytes, which must fit. Half of the time, a place that branches read. */
static size_t some_place(const struct mutation *mutation, size_t size) {
  const fields_t *fields = mutation->mutator->fields;
  size_t last = mutation->bytes->size - size;
  if (mutation->focus && below(mutation, 4)) return near_focus(mutation, last);
  if (!fields->count || below(mutation, 2)) return below(mutation, last + 1);
  struct field field = fields->items[below(mutation, fields->count)];
  size_t at = field.offset + (field.size > size ? below(mutation, field.size - size + 1) : 0);
  return at < last ? at : last;
}

/* Inserts the bytes, writes them over others, or puts them in the place of a piece. */
static void put(const struct mutation *mutation, const uint8_t *added, size_t size) {
  size_t at = some_gap(mutation), rest = mutation->bytes->size - at, how = below(mutation, 3);
  size_t removed = how == 0 ? 0 : how == 1 ? size : some_size(mutation, rest);
  child_splice(mutation->child, at, removed < rest ? removed : rest, added, size);
}

static bool is_text(const struct mutator *mutator) {
  return !mutator->is_binary && mutator->element_size == 1;
}

/* One that has led somewhere: the first of a token, or any of another entry. */
static uint8_t known_byte(const struct mutation *mutation) {
  const struct mutator *mutator = mutation->mutator;
  if (mutator->token_count && below(mutation, 2))
    return mutator->tokens[below(mutation, mutator->token_count)].bytes[0];
  const struct bytes *donor = mutator->donor_count
                                  ? mutator->donors[below(mutation, mutator->donor_count)]
                                  : mutation->bytes;
  return donor->size ? donor->data[below(mutation, donor->size)] : ' ';
}

static uint8_t some_byte(const struct mutation *mutation) {
  const struct bytes *bytes = mutation->bytes;
  size_t how = below(mutation, 4);
  if (is_text(mutation->mutator) && how >= 2 && below(mutation, 4)) return known_byte(mutation);
  if (how == 0 && bytes->size) return bytes->data[below(mutation, bytes->size)];
  return (uint8_t)(how == 1 ? ' ' + below(mutation, 95) : rng_next(mutation->rng));
}

static void flip_bit(const struct mutation *mutation) {
  mutation->bytes->data[some_place(mutation, 1)] ^= 1 << below(mutation, 8);
}

static void set_byte(const struct mutation *mutation) {
  uint8_t byte = some_byte(mutation);
  mutation->bytes->data[some_place(mutation, 1)] = byte;
}

/* Near a power of two, near its negation, small, or the size of the input. */
static uint64_t edge_value(const struct mutation *mutation, size_t bits) {
  uint64_t power = UINT64_C(1) << (below(mutation, 2) ? bits - 1 : below(mutation, bits)) % 64;
  uint64_t values[] = {
      0, power, -power, below(mutation, 18), below(mutation, 18), mutation->bytes->size};
  uint64_t value = values[below(mutation, COUNT_OF(values))];
  return value + below(mutation, 3) - 1;
}

static void change_number(const struct mutation *mutation) {
  size_t size = (size_t)1 << below(mutation, 1 + below(mutation, 4));
  if (size > mutation->bytes->size) size = 1;
  uint8_t *at = mutation->bytes->data + some_place(mutation, size);
  bool big_endian = below(mutation, 2);
  uint64_t value = 0;
  for (size_t i = 0; i < size; i++)
    value |= (uint64_t)at[big_endian ? size - 1 - i : i] << 8 * i;
  value = below(mutation, 2) ? edge_value(mutation, 8 * size) : value + below(mutation, 33) - 16;
  for (size_t i = 0; i < size; i++)
    at[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static void change_decimal(const struct mutation *mutation) {
  const struct bytes *bytes = mutation->bytes;
  size_t start = below(mutation, bytes->size), limit = start + 256;
  while (start < bytes->size && start < limit && !isdigit(bytes->data[start]))
    start++;
  size_t end = start;
  uint64_t value = 0;
  for (; end < bytes->size && isdigit(bytes->data[end]); end++)
    value = value * 10 + bytes->data[end] - '0';
  if (end == start) return;
  uint64_t values[] = {value + 1,
                       value - 1,
                       value * 10,
                       value / 2,
                       edge_value(mutation, 32),
                       edge_value(mutation, 64)};
  char text[24];
  int size =
      snprintf(text, sizeof text, "%" PRId64, (int64_t)values[below(mutation, COUNT_OF(values))]);
  child_splice(mutation->child, start, end - start, (const uint8_t *)text, size);
}

static void delete_piece(const struct mutation *mutation) {
  size_t at = some_gap(mutation), rest = mutation->bytes->size - at;
  if (rest)
    child_splice(mutation->child, at, below(mutation, 8) ? some_size(mutation, rest) : rest,
                 (const uint8_t *)"", 0);
}

static void put_bytes(const struct mutation *mutation) {
  uint8_t piece[MUTATION_MAX_PIECE];
  size_t size =
      some_size(mutation, below(mutation, 2) ? 4 * mutation->mutator->element_size : sizeof piece);
  memset(piece, below(mutation, 4) ? some_byte(mutation) : 0, size);
  if (below(mutation, 2))
    for (size_t i = 0; i < size; i++)
      piece[i] = some_byte(mutation);
  put(mutation, piece, size);
}

static void copy_piece(const struct mutation *mutation) {
  uint8_t piece[MUTATION_MAX_PIECE];
  size_t size = some_size(mutation, mutation->bytes->size < sizeof piece ? mutation->bytes->size
                                                                         : sizeof piece);
  memcpy(piece, mutation->bytes->data + below(mutation, mutation->bytes->size - size + 1), size);
  put(mutation, piece, size);
}

/* Makes long lists, long names and deep nesting. */
static void repeat_piece(const struct mutation *mutation) {
  uint8_t piece[MUTATION_MAX_PIECE];
  size_t at = below(mutation, mutation->bytes->size), rest = mutation->bytes->size - at;
  size_t size = some_size(mutation, rest < 32 ? rest : 32), total = 0;
  for (size_t times = (size_t)1 << below(mutation, 1 + below(mutation, 11));
       times && total + size <= sizeof piece; times--, total += size)
    memcpy(piece + total, mutation->bytes->data + at, size);
  child_splice(mutation->child, at, 0, piece, total);
}

static void put_token(const struct mutation *mutation) {
  const struct mutator *mutator = mutation->mutator;
  if (!mutator->token_count) return;
  const struct token *token = &mutator->tokens[below(mutation, mutator->token_count)];
  put(mutation, token->bytes, token->size);
}

/* One of the library's words takes the place of a word of the input. */
static void put_word(const struct mutation *mutation) {
  const tokens_t *words = &mutation->mutator->words;
  const struct bytes *bytes = mutation->bytes;
  if (!words->count || mutation->mutator->element_size != 1) return;
  const struct token *word = &words->items[below(mutation, words->count)];
  size_t start = below(mutation, bytes->size + 1), end = start;
  while (start && end - start < TOKEN_MAX_BYTES && is_word_byte(bytes->data[start - 1]))
    start--;
  while (end < bytes->size && end - start < TOKEN_MAX_BYTES && is_word_byte(bytes->data[end]))
    end++;
  child_splice(mutation->child, start, end - start, word->bytes, word->size);
}

static void put_fragment(const struct mutation *mutation) {
  const struct mutator *mutator = mutation->mutator;
  if (!mutator->fragment_count) return;
  const struct fragment *fragment = &mutator->fragments[below(mutation, mutator->fragment_count)];
  put(mutation, fragment->bytes, fragment->size);
}

static void put_character(const struct mutation *mutation) {
  uint8_t byte = some_byte(mutation);
  child_splice(mutation->child, some_gap(mutation), 0, &byte, 1);
}

static void cross_over(const struct mutation *mutation) {
  const struct mutator *mutator = mutation->mutator;
  const struct bytes *donor =
      mutator->donor_count ? mutator->donors[below(mutation, mutator->donor_count)] : NULL;
  if (!donor || !donor->size) return;
  size_t how = below(mutation, 4), from = how == 0 ? 0 : below(mutation, donor->size),
         rest = donor->size - from;
  size_t size = how <= 1 ? rest : some_size(mutation, rest);
  if (how == 1) { /* its tail for ours */
    size_t at = below(mutation, 2) && from <= mutation->bytes->size ? from : some_gap(mutation);
    child_splice(mutation->child, at, mutation->bytes->size - at, donor->data + from, size);
  } else if (how == 2 && from + size <= mutation->bytes->size) { /* the same place in both */
    memcpy(mutation->bytes->data + from, donor->data + from, size);
  } else {
    put(mutation, donor->data + from, size);
  }
}

/* The start of the line that holds `at`, if that is near. */
static size_t line_start(const struct bytes *bytes, size_t at) {
  for (size_t i = at; i > 0 && at - i < 256; i--)
    if (bytes->data[i - 1] == '\n') return i;
  return at;
}

/* A large input is often many small ones in a row, and a part runs much faster than the whole. */
static void crop(const struct mutation *mutation, const struct bytes *parent) {
  size_t head = below(mutation, 2) ? line_start(parent, below(mutation, 256)) : 0;
  size_t start = line_start(parent, below(mutation, parent->size));
  size_t end = start + 64 + below(mutation, MUTATION_CROP_BYTES - 64);
  end = end < parent->size ? line_start(parent, end) : parent->size;
  bytes_append(mutation->bytes, parent->data, head < start ? head : start);
  bytes_append(mutation->bytes, parent->data + start, end > start ? end - start : 0);
}

typedef void change_t(const struct mutation *);

/* Each kind of change stands as often as it is to be made. */
static change_t *some_change(const struct mutation *mutation) {
  static change_t *const of_binary[] = {flip_bit,       flip_bit,      set_byte,      set_byte,
                                        set_byte,       change_number, change_number, change_number,
                                        change_decimal, delete_piece,  delete_piece,  put_bytes,
                                        put_bytes,      copy_piece,    copy_piece,    repeat_piece,
                                        put_token,      put_token,     cross_over,    cross_over};
  static change_t *const of_text[] = {
      flip_bit,       set_byte,     set_byte,     set_byte,  put_character, put_character,
      change_decimal, delete_piece, delete_piece, put_bytes, copy_piece,    copy_piece,
      repeat_piece,   put_token,    put_token,    put_token, cross_over,    cross_over,
      cross_over,     put_fragment, put_fragment, put_word};
  if (!mutation->bytes->size) return put_bytes;
  return is_text(mutation->mutator) && below(mutation, TEXT_AS_BINARY_ONE_IN)
             ? of_text[below(mutation, COUNT_OF(of_text))]
             : of_binary[below(mutation, COUNT_OF(of_binary))];
}

void mutator_make(const struct mutator *mutator, const struct bytes *parent, struct bytes *child) {
  struct edited_child edited = {child, mutator->min_size, .max_size = mutator->max_size};
  struct mutation mutation = {mutator, mutator->rng, child, .child = &edited};
  const struct shape *shape = &mutator->shape;
  size_t scale = is_text(mutator) ? 3 : 5; /* a text seldom stays valid through many changes */
  bytes_resize(child, 0);
  if (parent->size > 2 * MUTATION_CROP_BYTES && mutator->min_size == 0 && below(&mutation, 2)) {
    crop(&mutation, parent);
  } else {
    bytes_append(child, parent->data, parent->size);
    if (below(&mutation, 2))
      mutation.focus = shape->last_read ? shape->last_read : mutator->changed_at;
    if (shape->lengths.count && below(&mutation, LENGTHS_LEFT_ONE_IN))
      VEC_EACH (field, &shape->lengths)
        edited.lengths[edited.length_count++] = *field;
    if (shape->spans.count &&
        !below(&mutation, mutator->is_binary ? STRUCTURE_BINARY_ONE_IN : STRUCTURE_ONE_IN)) {
      child_change_span(&edited,
                        &(struct span_source){mutator->rng, &shape->spans, mutator->fragments,
                                              mutator->fragment_count},
                        parent);
      if (below(&mutation, 2)) return;
      scale = 2;
    }
  }
  for (size_t count = (size_t)1 << below(&mutation, 1 + below(&mutation, scale)); count > 0;
       count--)
    some_change (&mutation)(&mutation);
}
