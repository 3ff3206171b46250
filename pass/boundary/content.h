/* The bytes of a literal: whether they are text, where they end, and which numbers are their
 * length. */
#pragma once

#include "pass/boundary/unit.h"
#include "support/bytes.h"

struct content {
  struct bytes bytes; /* all of its storage */
  size_t size;        /* of what may be changed: not the terminator, nor spare room after that */
  unsigned element_size;
  bool terminated;
  bool is_constant; /* the test cannot write to it */
};

/* Appends a constant number or array of numbers. False if it is anything else. */
bool content_append(const struct unit *unit, LLVMValueRef constant, struct bytes *bytes);

/* Takes over `bytes`. A last element of zero is a terminator. */
struct content content_of(struct bytes bytes, unsigned element_size);

/* Leaves trailing zeros out of a text's size: char name[8] = "ab" has size 2 and spare room. */
void content_trim(struct content *content);

/* Treats the last zero as data, and not as a terminator. */
void content_unterminate(struct content *content);

static inline size_t content_terminated_size(const struct content *content) {
  return content->size + (content->terminated ? content->element_size : 0);
}

/* The size without any zero elements at the end. */
size_t content_used_size(const struct content *content);

bool content_has_zeros(const struct content *content);

/* Whether it is terminated, and has no control characters but those that texts do have. */
bool content_is_text(const struct content *content);

/* A length is the content's size / `unit` + `extra`. */
struct length_formula {
  uint32_t unit, extra;
};

/* The largest size whose length an integer of this width holds, signed or not; 0 for any size. */
size_t formula_max_size(struct length_formula formula, unsigned bits);

/* Whether a number is the length, in elements or bytes, with or without the terminator. */
bool content_has_length(const struct content *content, int64_t number,
                        struct length_formula *formula);
