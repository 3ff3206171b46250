#include "engine/export/draft/parts.h"

#include <string.h>

static char *expand(const char *form, const char *value, bool is_address) {
  const char *mark = strstr(form, "$0"), *rest = mark + 2;
  int before = mark - form;
  if (is_address && *value == '&') return xformat("%.*s%s%s", before, form, value + 1, rest);
  if (is_address && *rest == '.') return xformat("%.*s%s->%s", before, form, value, rest + 1);
  return xformat(is_address ? "%.*s(*%s)%s" : "%.*s%s%s", before, form, value, rest);
}

struct draft_line *draft_add_part(struct draft *draft, enum line_kind kind,
                                  const struct api_part *part, const char *value, bool is_address) {
  char *code = expand(part->form, value, is_address);
  struct draft_line *line = draft_add(draft, kind, "%s", code);
  free(code);
  line->is_truth = part->is_truth;
  if (part->guard) line->guard = expand(part->guard, value, is_address);
  VEC_EACH (label, &part->labels)
    draft_line_add_label(line, label->name, label->value);
  return line;
}

bool parts_are_whole(const api_parts_t *parts) {
  return parts->count == 1 && strcmp(parts->items->form, "$0") == 0;
}
