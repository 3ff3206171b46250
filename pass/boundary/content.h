/* The bytes of a literal. */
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

/* Takes what follows a text's first terminator for spare room, if it is all zeros. */
void content_trim(struct content *content);

/* Takes the terminator for one more element. */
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
struct measure {
  uint32_t unit, extra;
};

/* The largest size whose length an integer of this width holds, signed or not; 0 for any size. */
size_t measure_limit(struct measure measure, unsigned bits);

/* Whether a number is the length, in elements or bytes, with or without the terminator. */
bool content_has_length(const struct content *content, int64_t number, struct measure *measure);
