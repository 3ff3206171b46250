#include "engine/export/refusal.h"

#include "support/text.h"

void refusal_set(struct refusal *refusal, enum refusal_reason reason, const char *detail) {
  refusal_take(refusal, (struct refusal){reason, detail ? xstrdup(detail) : NULL});
}

bool refusal_take(struct refusal *refusal, struct refusal other) {
  if (other.reason && !refusal->reason)
    *refusal = other;
  else
    free(other.detail);
  return other.reason;
}

char *refusal_text(const struct refusal *refusal) {
  static const char *const texts[] = {
#define REFUSAL(name, text) [REFUSAL_##name] = (text),
#include "engine/export/refusals.def"
#undef REFUSAL
  };
  return refusal->reason ? xformat(texts[refusal->reason], text_or(refusal->detail, "")) : NULL;
}

void refusal_free(struct refusal *refusal) {
  free(refusal->detail);
  *refusal = (struct refusal){0};
}
