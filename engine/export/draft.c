/* What becomes of a draft: a test, or a reason why there is none. */
#include "engine/export/export.h"

void draft_refuse(struct draft *draft, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!draft->refusal) draft->refusal = xvformat(format, arguments);
  va_end(arguments);
}

void draft_find_in(struct draft *draft, const json_t *unit) {
  *(json_object_get(unit, "source") ? &draft->has_calls : &draft->has_script) = true;
  draft->is_thin |= json_is_true(json_object_get(unit, "thin"));
  draft->chosen = true;
}

void draft_register(struct draft *draft, json_t *unit, const char *script) {
  json_array_append_new(json_object_get(unit, "tests"),
                        json_pack("{s:s, s:s, s:s, s:b}", "test", draft->name, "case",
                                  draft->stored->id, "script", script, "fails", draft->fails));
  draft_find_in(draft, unit);
}
