/* The last step of triage: makes sure that each fault repeats, with as short an input as it can. */
#pragma once

#include "engine/triage/faults.h"
#include "engine/triage/options.h"

/* Runs each fault again in new processes; one that does not repeat becomes unconfirmed. With
 * `shrink`, its candidate is cut down first. Pending faults get their verdicts. Then marks the
 * suppressed ones, and sorts them all, confirmed ones first. Returns how many pending ones got no
 * verdict in time. */
size_t confirm_faults(const struct triage_options *options, faults_t *faults, bool shrink);
