/* What every task does with its candidates: runs them, and follows up each that is new, crashes or
 * is slow. A run in place may be misled by state that was not restored, so only what a fork shows
 * again is believed. */
#pragma once

#include "engine/search/task.h"

/* Runs the candidates as one batch, and leaves their results in it. */
void evaluate_batch(struct task *task, struct candidates *candidates);

/* Makes a candidate a find, new or not, if it runs normally in a fork. */
void evaluate_and_keep(struct task *task, const struct bytes *candidate);

/* Triages a candidate of that cost under the sanitizers, and takes the work from the budget. */
void evaluate_sanitized(struct task *task, enum budget budget, const struct bytes *candidate,
                        uint64_t cost, bool find_leaks);

/* The same for the entries in the task's backlog. */
void evaluate_backlog(struct task *task);

/* For a candidate that was too slow or too big. If it is so with wider limits too, it may hang. */
void evaluate_slow(struct task *task, const struct bytes *candidate, struct run_result result);
