#include "engine/api/uncallable.h"

#include "support/text.h"

/* What the callable functions can make of one type. */
struct supply {
  bool any, by_new;
};

static void add_supply(const struct api *api, struct supply *supplies, uint16_t type, bool by_new) {
  supplies[type].any = true;
  supplies[type].by_new |= by_new;
  VEC_EACH (base, &api->types.items[type].bases) {
    supplies[*base].any = true;
    supplies[*base].by_new |= by_new;
  }
}

/* An object of a field that no function makes is left null. */
static const struct slot *first_unmet(const struct api_function *function,
                                      const struct supply *supplies) {
  VEC_EACH (each, &function->slots) {
    const struct slot *slot = &each->slot;
    if (slot->kind != SLOT_OBJECT || slot->flags & SLOT_MAY_BE_FRESH || each->is_optional) continue;
    bool needs_new = slot->flags & (SLOT_DELETES | SLOT_MOVES);
    if (!(needs_new ? supplies[slot->type].by_new : supplies[slot->type].any)) return slot;
  }
  return NULL;
}

void api_mark_unreachable(struct api *api) {
  struct supply *supplies = xcalloc(api->types.count, sizeof *supplies);
  bool *reached = xcalloc(api->functions.count + 1, sizeof *reached);
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = 0; i < api->functions.count; i++) {
      const struct api_function *function = &api->functions.items[i];
      if (reached[i] || function->uncallable || first_unmet(function, supplies)) continue;
      reached[i] = grew = true;
      add_supply(api, supplies, function->result_type, function->result_flags & RESULT_IS_NEW);
      VEC_EACH (each, &function->slots)
        if (each->slot.kind == SLOT_OUT || each->slot.flags & SLOT_MAY_BE_FRESH)
          add_supply(api, supplies, each->slot.type, false);
    }
  }
  VEC_EACH (function, &api->functions) {
    const struct slot *unmet = function->uncallable ? NULL : first_unmet(function, supplies);
    if (!unmet) continue;
    function->uncallable = UNCALLABLE_NO_OBJECT;
    function->detail = xstrdup(api->types.items[unmet->type].name);
  }
  free(supplies);
  free(reached);
}

char *uncallable_text(const struct api_function *function) {
  static const char *const texts[] = {
      [CALLABLE] = "it is callable",
      [UNCALLABLE_VARIADIC] = "it is variadic",
      [UNCALLABLE_TEMPLATE] = "it is a template that the headers do not instantiate",
      [UNCALLABLE_PARAMETER] = "symtest cannot make an argument of type ",
      [UNCALLABLE_NO_OBJECT] = "no callable function makes an object of type ",
      [UNCALLABLE_UNDEFINED] = "this build does not define it",
      [UNCALLABLE_DOES_NOT_COMPILE] = "a call of it does not compile or link",
      [UNCALLABLE_IGNORES_COUNT] = "it frees an object whose references are counted",
  };
  bool has_detail =
      function->uncallable == UNCALLABLE_PARAMETER || function->uncallable == UNCALLABLE_NO_OBJECT;
  return xformat("%s%s", texts[function->uncallable],
                 has_detail ? text_or(function->detail, "?") : "");
}
