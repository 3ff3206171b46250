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

/* Fills an empty draft, which is to be freed either way. One thread at a time. Later runs of the
 * target in MODE_SANITIZER may start from the program's start. */
struct refusal recorded_draft(struct recorded_drafter *drafter,
                              const struct recorded_request *request, struct draft *draft);
