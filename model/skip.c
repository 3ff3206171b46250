#include "model/skip.h"

#include "support/text.h"

void skip_set(struct skip *skip, enum skip_reason reason, const char *detail) {
  if (!skip->reason && reason) *skip = (struct skip){reason, detail ? xstrdup(detail) : NULL};
}

char *skip_text(const struct skip *skip) {
  static const char *const texts[] = {
#define SKIP(name, text) [SKIP_##name] = (text),
#include "model/skip_reasons.def"
#undef SKIP
  };
  return skip->reason ? xformat(texts[skip->reason], text_or(skip->detail, "")) : NULL;
}

void skip_free(struct skip *skip) {
  free(skip->detail);
  *skip = (struct skip){0};
}
