/* Where the values of a test function come from: which data, through which calls. The function is
 * read once from top to bottom, as if it had no branches, and so are its helpers at each call. What
 * a call writes to is a guess, since only its declaration is known. */
#pragma once

#include "pass/properties/comparisons.h"

enum origin_kind {
  ORIGIN_DATA,     /* a literal, a variable or a parameter of the test's */
  ORIGIN_NUMBER,   /* a constant */
  ORIGIN_BUFFER,   /* an array that a call fills; `size` is its size */
  ORIGIN_CALL,     /* one that may be the library's; the parts are its arguments */
  ORIGIN_CHANGE,   /* the first part, after a call (the second) that may have changed it */
  ORIGIN_MIX,      /* anything else that is made from its parts */
  ORIGIN_NEGATION, /* the same, by a logical not */
  ORIGIN_FORCED,   /* what the library made from data, after the test has set a field of it */
};

struct origin {
  enum origin_kind kind;
  LLVMValueRef what;  /* the data, the constant or the call */
  uint64_t signature; /* equal for two origins that are made in the same way, changes aside */
  uint64_t size;
  uint32_t moment; /* a later origin's is higher */
  bool has_data;
  size_t count;
  const struct origin *parts[]; /* some may be null */
};

struct traced_comparison {
  struct found_comparison found;
  const struct origin *sides[2]; /* neither is null */
  const values_t *callers;       /* the calls of helpers that led to it, outermost first */
  uint32_t helper_moment;        /* when the outermost of them began */
};

/* Visits each comparison of the function and its helpers. The origins last until it returns. */
void provenance_trace(struct unit *unit, struct names *names, LLVMValueRef function,
                      void (*visit)(void *context, const struct traced_comparison *comparison),
                      void *context);
