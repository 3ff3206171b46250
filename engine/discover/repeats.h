/* Chooses, among the suite's processes, the invocations to look into. A process repeats an earlier
 * one if it has the same test, program, directory, arguments, standard input and files, and its
 * environment is the same or made no difference. It made none if the program reached the same sites
 * and literals, and found the same values in the variables that it asked for, paths and process ids
 * aside. */
#pragma once

#include "engine/discover/process_notes.h"

/* Takes the invocations that are no repeats out of `processes`, in order. After each come skipped
 * ones that stand for its gaps, so that reports list them. */
invocations_t take_distinct_invocations(noted_processes_t *processes);

/* Gives each invocation a fingerprint, by which it repeats one of an earlier run of symtest in the
 * same sense, and has loaded programs and libraries with the same content. */
void take_fingerprints(const noted_processes_t *processes);
