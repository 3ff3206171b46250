/* The last step of triage: makes sure that each fault repeats, with as short an input as it can. */
#pragma once

#include "engine/triage/faults.h"
#include "engine/triage/options.h"

/* Replaces the pending faults by what comes of them (breaches.h, verdict.h). Returns how many got
 * no verdict in time. */
size_t confirm_pending(const struct triage_options *options, faults_t *faults);

/* Runs each fault again in new processes; one that does not repeat becomes unconfirmed. With
 * `shrink`, its candidate is cut down first. Then marks the suppressed ones, and sorts them all,
 * confirmed ones first. It starts with confirm_pending, and returns the same. */
size_t confirm_faults(const struct triage_options *options, faults_t *faults, bool shrink);
