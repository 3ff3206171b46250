/* Reduces an entry at the frontier to what it needs to get there. A piece that goes may be the one
 * that kept it from going on, and in what is left every change counts. */
#pragma once

#include "engine/search/task.h"

/* False if the entry has been reduced for that site before, or the budget is used up. Otherwise it
 * is now taken to have been. */
bool reduction_claim(struct task *task, const struct entry *entry, uint32_t site);

void reduction_try(struct task *task, const struct entry *entry, uint32_t site);
