/* A function's slots in a few words, such as "(object:list+releases, number) -> list". */
#pragma once

#include "engine/api/parse.h"

#include <string.h>

static inline void append_slots(struct bytes *text, const struct api *api,
                                const struct api_function *function) {
  static const char *const kinds[] = {
      "number", "choice", "text",   "array",      "texts", "buffer",   "unsized",  "length",
      "out",    "object", "stream", "descriptor", "path",  "callback", "presence", "opaque"};
  static const struct {
    uint16_t flag;
    const char *text;
  } flags[] = {{SLOT_HOLDS_LENGTH, "+length"},     {SLOT_MAY_BE_FRESH, "+fresh"},
               {SLOT_INITIALISES, "+initialises"}, {SLOT_RELEASES, "+releases"},
               {SLOT_DELETES, "+deletes"},         {SLOT_MOVES, "+moves"},
               {SLOT_UNUSUAL, "+unusual"},         {SLOT_DEFAULTS_TO_NULL, "+null"}};
  if (function->uncallable) {
    char *reason = uncallable_text(function);
    bytes_printf(text, ": %s", reason);
    free(reason);
    return;
  }
  bytes_printf(text, "(");
  VEC_EACH (each, &function->slots) {
    const struct slot *slot = &each->slot;
    bytes_printf(text, "%s%s", each == function->slots.items ? "" : ", ", kinds[slot->kind]);
    if (slot->type)
      bytes_printf(text, ":%s%s", slot->flags & SLOT_CONST ? "const " : "",
                   api->types.items[slot->type].name);
    if (slot->kind == SLOT_CHOICE) bytes_printf(text, ":%u", slot->value_count);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
      if (slot->flags & flags[i].flag) bytes_printf(text, "%s", flags[i].text);
  }
  bytes_printf(text, ")");
  if (function->result_type)
    bytes_printf(text, " -> %s%s%s", function->result_flags & RESULT_IS_NEW ? "new " : "",
                 function->result_flags & RESULT_IS_CONST ? "const " : "",
                 api->types.items[function->result_type].name);
}
