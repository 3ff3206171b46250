/* Writes the log of common/details.h. Call the functions below only while `details_log` is set. */
#pragma once

#include "common/boundary.h"
#include "common/details.h"

#include <stdbool.h>

/* Null unless this run records details. */
extern struct detail_log *details_log __attribute__((visibility("hidden")));

/* Starts recording, if this is the checked flavour. */
void details_begin(struct detail_log *log);

void details_input(void);
void details_call(const struct call_site *site, const void *target, const void *caller,
                  const uint64_t *arguments);
void details_return(bool unwound, uint64_t result);

/* A test function, whose locals lie in [low, high), has been entered. */
void details_enter(uintptr_t low, uintptr_t high);
/* The test function with this frame is returning. */
void details_leave(uintptr_t frame);
