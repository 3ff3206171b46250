/* Decides which pending faults of sequences are findings. Each sequence is cut down, and dropped if
 * it may then be a misuse (misuse.h). The fault is confirmed if it has a witness (witness.h) and
 * all its numbers are plainly legal (checks.h). */
#pragma once

#include "engine/triage/faults.h"
#include "engine/triage/options.h"

/* Replaces the pending faults in the list by what comes of them, and leaves one for each id. The
 * most promising go first, and after some seconds the rest are dropped; with --runs, the clock
 * plays no part. Returns how many ids were dropped with none of their sequences tried. */
size_t verdicts_reach(const struct triage_options *options, faults_t *faults);

/* The same one by one, while the list still grows. The first marks the next that is worth a try,
 * and gives a copy that owns only its candidate; false if there is none. After the deadline, the
 * second cuts no more data down. */
bool verdict_take_next(faults_t *faults, struct fault *copy);
faults_t verdict_reach_one(const struct triage_options *options, const struct fault *pending,
                           double deadline);
/* Merges what came of the pending fault with this id. After a confirmed one, no other is tried. */
void verdict_merge(faults_t *faults, const char *id, faults_t outcome);

/* Leaves one fault of new calls or failures for each line. Of those that need a number that one
 * function does not check, keeps one, with an id that comes from that function. */
void verdicts_fold(faults_t *faults);
