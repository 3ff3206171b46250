/* No test that is already in the directory is removed, unless its case is. So a unit stays as it is
 * if the user has edited it, or if one of its tests cannot be made again. */
#pragma once

#include "engine/export/plan.h"

/* Notes in the cases what the manifest says of their tests. */
void old_units_recall(struct export_plan *plan);

/* Each adds a line to the summary for every unit that it keeps. */
void old_units_keep_edited(struct export_plan *plan, struct bytes *summary);
void old_units_keep_unwritable(struct export_plan *plan, struct bytes *summary);
