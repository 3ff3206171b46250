/* Why an input is not explored. Code tests the enumerator; only reports make text of it. */
#pragma once

enum skip_reason {
  SKIP_NONE,
#define SKIP(name, text) SKIP_##name,
#include "model/skip_reasons.def"
#undef SKIP
};

/* All zero means that the input is explored. */
struct skip {
  enum skip_reason reason;
  char *detail; /* for a reason whose words have a %s; otherwise null */
};

/* Gives the skip a reason, unless it has one: the first reason found is the one reported. The
 * detail is copied, and may be null. */
void skip_set(struct skip *skip, enum skip_reason reason, const char *detail);

/* The reason in words, or null if there is none. The caller frees it. */
char *skip_text(const struct skip *skip);

void skip_free(struct skip *skip);
