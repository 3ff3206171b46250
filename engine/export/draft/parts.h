/* Adds lines that read the parts of a value, as engine/api/parts.h lists them. */
#pragma once

#include "engine/api/api.h"
#include "engine/export/draft/draft.h"

/* `value` is an expression for the value, or with `is_address` for a pointer to it. */
struct draft_line *draft_add_part(struct draft *draft, enum line_kind kind,
                                  const struct api_part *part, const char *value, bool is_address);

/* Whether the only part is the value itself. */
bool parts_are_whole(const api_parts_t *parts);
