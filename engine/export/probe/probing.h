/* Gives the chosen cases their tests: drafts each, builds the drafts of each host as one probe, and
 * settles them. */
#pragma once

#include "engine/driver/drivers.h"
#include "engine/export/plan.h"

struct prober;

struct prober *prober_create(struct export_plan *plan, const invocations_t *tests,
                             const struct drivers *drivers);
/* The tests' hosts go with it. */
void prober_destroy(struct prober *prober);

/* Makes one more attempt at each chosen case that needs one. Returns how many there were. */
size_t prober_write_tests(struct prober *prober);
