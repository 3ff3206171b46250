#include "support/shrink.h"

#include "support/repetition.h"

#include <ctype.h>
#include <string.h>

/* Takes the variation. */
static bool adopt(const struct shrinker *shrinker, struct bytes variation) {
  bool holds = shrinker->holds(shrinker->context, &variation);
  bytes_free(holds ? shrinker->data : &variation);
  if (holds) *shrinker->data = variation;
  return holds;
}

static void try_without(const struct shrinker *shrinker, size_t start, size_t end) {
  const struct bytes *data = shrinker->data;
  struct bytes shorter = bytes_copy(data->data, start);
  bytes_append(&shorter, data->data + end, data->size - end);
  adopt(shrinker, shorter);
}

/* Where the bracket that opens at `open` is closed, or 0. */
static size_t closing_bracket(const struct bytes *data, size_t open) {
  const char *pair = data->data[open] ? strchr("{}[]()", data->data[open]) : NULL;
  if (!pair || !strchr("{[(", *pair)) return 0;
  for (size_t at = open, depth = 0; at < data->size; at++) {
    depth += (data->data[at] == (uint8_t)pair[0]) - (data->data[at] == (uint8_t)pair[1]);
    if (!depth) return at;
  }
  return 0;
}

void shrink_brackets(const struct shrinker *shrinker) {
  for (size_t at = 0; at < shrinker->data->size && shrinker->may_go_on(shrinker->context); at++) {
    size_t end = closing_bracket(shrinker->data, at);
    if (end > at + 1) try_without(shrinker, at + 1, end);
  }
}

void shrink_pieces(const struct shrinker *shrinker, size_t element) {
  size_t count = shrinker->data->size / element;
  for (size_t piece = count * element; piece; piece = piece / element / 2 * element)
    for (size_t end = shrinker->data->size; end >= piece && shrinker->may_go_on(shrinker->context);
         end -= piece)
      try_without(shrinker, end - piece, end);
}

static bool is_in_word(const struct bytes *data, size_t at) {
  return at < data->size && (isalnum(data->data[at]) || data->data[at] >= 0x80);
}

static bool splits_word(const struct bytes *data, size_t at) {
  return at && is_in_word(data, at - 1) && is_in_word(data, at);
}

void shrink_spans(const struct shrinker *shrinker) {
  const struct bytes *data = shrinker->data;
  for (size_t start = 0; start < data->size; start++)
    for (size_t end = data->size; end > start && !splits_word(data, start); end--) {
      if (!shrinker->may_go_on(shrinker->context)) return;
      if (end <= data->size && !splits_word(data, end)) try_without(shrinker, start, end);
    }
}

static struct bytes with_word_renamed(const struct bytes *data, size_t start, size_t length,
                                      char letter) {
  struct bytes renamed = bytes_copy("", 0);
  for (size_t at = 0; at < data->size;) {
    bool is_word = data->size - at >= length && !splits_word(data, at) &&
                   !is_in_word(data, at + length) &&
                   !memcmp(data->data + at, data->data + start, length);
    bytes_append(&renamed, is_word ? (const void *)&letter : data->data + at, 1);
    at += is_word ? length : 1;
  }
  return renamed;
}

void shrink_words(const struct shrinker *shrinker) {
  const struct bytes *data = shrinker->data;
  char letter = 'a';
  for (size_t at = 0; at < data->size && letter <= 'z' && shrinker->may_go_on(shrinker->context);
       at++) {
    size_t length = 0;
    while (!splits_word(data, at) && is_in_word(data, at + length))
      length++;
    if (length > 1 && !isdigit(data->data[at]))
      letter += adopt(shrinker, with_word_renamed(data, at, length, letter));
  }
}

void shrink_alphabet(const struct shrinker *shrinker, int (*is_plain)(int), const char *plain) {
  const struct bytes *data = shrinker->data;
  for (size_t at = 0; at < data->size; at++)
    for (const char *byte = plain;
         *byte && !is_plain(data->data[at]) && shrinker->may_go_on(shrinker->context); byte++) {
      struct bytes plainer = bytes_copy(data->data, data->size);
      plainer.data[at] = *byte;
      if (adopt(shrinker, plainer)) break;
    }
}

/* A text as its start, a piece that it has `count` times, and its end. */
struct repeated {
  struct bytes parts[3];
  size_t count, shrinking; /* the part that is being shrunk */
  const struct shrinker *whole;
};

static bool try_repeated(const struct repeated *text) {
  struct bytes joined = {0};
  for (size_t part = 0; part < COUNT_OF(text->parts); part++)
    for (size_t times = part == 1 ? text->count : 1; times; times--)
      bytes_append(&joined, bytes_text(&text->parts[part]), text->parts[part].size);
  return adopt(text->whole, joined);
}

static bool part_holds(void *context, const struct bytes *variation) {
  struct repeated text = *(const struct repeated *)context;
  text.parts[text.shrinking] = *variation;
  return try_repeated(&text);
}

static bool part_may_go_on(void *context) {
  const struct shrinker *whole = ((const struct repeated *)context)->whole;
  return whole->may_go_on(whole->context);
}

/* By bisection, as more pieces mostly do what fewer do. */
static void shrink_count(struct repeated *text) {
  for (size_t fewest = 0; fewest < text->count && part_may_go_on(text);) {
    struct repeated fewer = *text;
    fewer.count = (fewest + text->count) / 2;
    if (try_repeated(&fewer))
      text->count = fewer.count;
    else
      fewest = fewer.count + 1;
  }
}

bool shrink_repetition(const struct shrinker *shrinker) {
  const struct bytes *data = shrinker->data;
  struct repetition found = repetition_find(data);
  if (!found.count) return false;
  size_t end = repetition_end(found);
  struct repeated text = {{bytes_copy(data->data, found.start),
                           bytes_copy(data->data + found.start, found.piece_size),
                           bytes_copy(data->data + end, data->size - end)},
                          found.count,
                          .whole = shrinker};
  for (text.shrinking = COUNT_OF(text.parts); text.shrinking-- > 0;)
    shrink_pieces(
        &(struct shrinker){&text.parts[text.shrinking], part_holds, part_may_go_on, &text}, 1);
  shrink_count(&text);
  for (size_t part = 0; part < COUNT_OF(text.parts); part++)
    bytes_free(&text.parts[part]);
  return repetition_find(data).count;
}

size_t count_unprintable(const struct bytes *bytes) {
  size_t count = 0;
  for (size_t i = 0; i < bytes->size; i++)
    count += !isprint(bytes->data[i]) && !isspace(bytes->data[i]);
  return count;
}
