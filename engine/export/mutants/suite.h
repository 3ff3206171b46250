/* Runs the project's own tests against mutants, since one that they kill needs no new test. */
#pragma once

#include "engine/execute/inventory.h"
#include "engine/export/mutants/table.h"
#include "engine/export/options.h"

struct suite_trials;

struct suite_trials *suite_trials_create(const struct export_options *options,
                                         const struct inventory *inventory);
void suite_trials_destroy(struct suite_trials *trials);

/* Gives a fate to the mutants for which `is_asked` is set. The work is bounded for the whole
 * export, and a mutant that it leaves untried counts as killed. */
void suite_trials_judge(struct suite_trials *trials, struct mutant_table *table,
                        const uint8_t *is_asked);
