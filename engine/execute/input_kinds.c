#include "engine/execute/input_kinds.h"

#include <string.h>

static const struct input_kind kinds[] = {
#define INPUT_KIND(enumerator, ...) {__VA_ARGS__},
#include "protocol/input_kinds.def"
#undef INPUT_KIND
};

const struct input_kind *input_kind_numbered(unsigned number) {
  return number < COUNT_OF(kinds) ? &kinds[number] : NULL;
}

const struct input_kind *input_kind_named(const char *name) {
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (strcmp(kinds[i].name, name) == 0) return &kinds[i];
  return NULL;
}
