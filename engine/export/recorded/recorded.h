/* Drafts the calls that one of the project's tests makes when it is given a case. */
#pragma once

#include "engine/export/draft/interface.h"
#include "engine/export/options.h"
#include "engine/export/recorded/request.h"
#include "engine/export/refusal.h"

struct recorded_drafter;

struct recorded_drafter *recorded_drafter_create(const struct export_options *options,
                                                 const struct interface *interface);
void recorded_drafter_destroy(struct recorded_drafter *drafter);

/* Has the target's runs start where the program does, since the calls that prepare for the input
 * count too. Returns whether they did not; then recorded_restore makes them quick again. No thread
 * may be running tests during either. */
bool recorded_prepare(const struct executors *executors, struct target *target);
void recorded_restore(const struct executors *executors, struct target *target);

/* Fills an empty draft, which is to be freed either way. A drafter is for one thread at a time. */
struct refusal recorded_draft(struct recorded_drafter *drafter,
                              const struct recorded_request *request, struct draft *draft);
