/* Arranges one host's tests as the entries of its source: alike ones become a table, those with one
 * name become blocks of one test, and each gets its name in the style of the framework. */
#pragma once

#include "engine/export/plan.h"
#include "engine/export/render/source.h"

struct arranged_source {
  struct generated_source source;
  case_list_t *members; /* for each entry, its cases */
};

/* With `is_plain`, the host's convention is not followed. */
struct arranged_source entries_arrange(const struct export_plan *plan, const struct host *host,
                                       bool is_plain);
void arranged_source_free(struct arranged_source *arranged);
