/* Text as the models see it: a term for each character, and searches over those. */
#pragma once

#include "runtime/models/model.h"
#include "support/tuning.h"

struct text {
  const void *start;
  unsigned unit; /* bytes in a character */
  size_t read;   /* how many characters the real function looked at */
};

static inline struct text text_of(const void *start, size_t read) {
  return (struct text){start, 1, read};
}

static inline bool text_has_label(struct text text) {
  return any_label(text.start, text.read * text.unit);
}

/* Another input may make the function read further. False if that character has no label, or may
 * not be there at all. */
bool text_peek(struct text text, size_t index, struct term *character);

/* A character that the function looked at. */
static inline struct term text_at(struct text text, size_t index) {
  return term_at((const uint8_t *)text.start + index * text.unit, text.unit);
}

/* A search gives base + i, for the first character i that it `finds`. It fails at the end of its
 * limit, or at a zero if it `ends_at_zero`. */
struct text_search {
  struct text text;
  size_t past_stop; /* how many characters the real search read after the one it stopped at */
  size_t limit;
  struct term (*finds)(const struct text_search *search, size_t index, struct term character);
  bool ends_at_zero;
  uint64_t base;
  struct term failure;
  /* For `finds`. */
  struct term wanted;
  const char *set;
  size_t set_size;
};

struct term search_result(const struct text_search *search);

/* Finds the character `wanted`. */
struct term finds_wanted(const struct text_search *search, size_t index, struct term character);

/* What strnlen gives, for a text that now has this length. */
struct term text_length(const void *start, unsigned unit, size_t length, size_t limit);

/* The length of a line, with its delimiter, that is `size` bytes now. If nothing follows it, the
 * line `is_last`. It has the length `otherwise` when none of those bytes is the delimiter and no
 * more can be read. */
struct term line_length(const char *line, size_t size, int delimiter, bool is_last,
                        struct term otherwise);

/* The path comes to depend on where the white space ends. */
const char *skip_space(const char *text);

static inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

struct term lower_case(struct term character);
/* Whether they are equal, in either case. */
struct term same_letter(struct term a, struct term b);
