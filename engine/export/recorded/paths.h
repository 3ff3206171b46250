/* Spells a pointer that the test got by following fields, such as `list->head->next`. */
#pragma once

#include "engine/export/recorded/writer.h"

struct field_path {
  const char *code;        /* null if there is none */
  const struct type *type; /* that it points to */
  uint64_t address;
};

/* The shortest from a variable of the draft's, at the memory's present moment. */
struct field_path path_to_address(struct writer *writer, uint64_t address);

/* Whether the test's source can name the members of this type. */
bool type_has_visible_members(const struct writer *writer, const struct type *type);
