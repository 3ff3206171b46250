/* The steps that the subcommands share: from a build directory to inputs that are ready to run, and
 * from what was found to results. */
#pragma once

#include "engine/discover/suite.h"
#include "engine/judge/verdict.h"
#include "engine/store/store.h"
#include "support/table.h"

struct study {
  struct workspace *workspace;
  struct results results; /* `error` says why a step failed */
  strings_t command;      /* that runs the tests; empty for CTest */
  struct suite suite;
  inputs_t inputs;
  cases_t stored;
  size_t committed_count; /* the first of those, as loaded, are from exported tests */
};

/* Opens the output directory and loads its cases. Without a command in the settings, and outside a
 * CTest build, the command is the one that the last run was given. */
bool study_open(struct study *study, const struct settings *settings);

/* Runs the tests, or those named if there are any, and probes their inputs, or those with these
 * keys if that is not null. Matches the stored cases with them. */
bool study_discover(struct study *study, const strings_t *tests, const struct table *keys);

/* The same for only the inputs that have stored cases, and unless `all_tests`, only their tests.
 * Exported tests do not run. */
bool study_discover_stored(struct study *study, bool all_tests);

/* Takes a message as the study's error, unless it is null. False if there is an error. */
bool study_note(struct study *study, char *error);

/* Adds the inputs and the suspects, which it empties, to the results. */
void study_describe(struct study *study, suspects_t *suspects);

/* The exit status that the results so far call for. */
int study_status(const struct results *results);

/* Records the history, applies the gates, writes the reports and prints the closing screen. Returns
 * the exit status. */
int study_conclude(struct results *results, const struct settings *settings, const char *out);

/* Ends all test processes. */
void study_end_runs(struct study *study);
void study_close(struct study *study);
