/* Why a case cannot become a test. Code tests the enumerator; only the summary makes text of it. */
#pragma once

#include <stdbool.h>

enum refusal_reason {
  REFUSAL_NONE,
#define REFUSAL(name, text) REFUSAL_##name,
#include "engine/export/refusals.def"
#undef REFUSAL
};

/* All zero means that nothing stands in the way. */
struct refusal {
  enum refusal_reason reason;
  char *detail; /* for a reason whose words have a %s; otherwise null */
};

/* Gives the refusal a reason, unless it has one. The detail is copied, and may be null. */
void refusal_set(struct refusal *refusal, enum refusal_reason reason, const char *detail);

/* The same with the reason and detail of another, which it frees. True if that had a reason. */
bool refusal_take(struct refusal *refusal, struct refusal other);

/* The reason in words, or null if there is none. The caller frees it. */
char *refusal_text(const struct refusal *refusal);

void refusal_free(struct refusal *refusal);
