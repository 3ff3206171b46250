/* Follows a literal's address through a unit's test code, to learn whether it may reach the
 * library, and how the library will know where it ends. */
#pragma once

#include "pass/boundary/content.h"

/* A length to change together with the literal: an operand, or the result of a call of strlen. */
struct length_use {
  LLVMValueRef instruction;
  int operand; /* -1 for strlen */
  struct measure measure;
};

#define WHOLE_STORAGE SIZE_MAX

struct flow {
  bool feeds;     /* it may reach the library, or is put to a use that has a `refusal` */
  bool passed;    /* its address goes there, and not only elements that the test loads */
  bool addressed; /* the test compares its address or takes its length */
  bool copied;    /* the test makes a copy, which padding would not lengthen */

  bool measured;    /* some reader is given a length that follows it */
  bool unmeasured;  /* some reader is not, and may look for a terminator */
  bool sized;       /* some reader is given a number that may tell it where to stop */
  bool keeps_size;  /* it must not shrink */
  bool never_grows; /* nor grow */

  size_t min_storage; /* a reader may go this far, whatever the length */
  size_t max_size;    /* 0 for no limit */
  const char *refusal;
  bool has_callee;
  uint64_t callee; /* the identity of all the callees outside test code, or CALLEE_IS_OTHER */
  VEC(struct length_use) lengths;
};

/* Call it once, before the others. */
void flow_prepare(struct unit *unit);

/* `starts` are the literal's address. If `lengths` is given, they are only perhaps its address,
 * being loads from a table, and these are the loads of its length. */
struct flow flow_trace(struct unit *unit, const struct content *content, const values_t *starts,
                       const values_t *lengths);

/* Notes that the address goes where it cannot be followed, with its length or without. */
void flow_escape(struct flow *flow, bool with_length);

/* Keeps the literal from growing beyond `size`, unless that is 0. */
void flow_limit_size(struct flow *flow, const struct content *content, size_t size);

void flow_free(struct flow *flow);
