/* Gathers what the steps return into the results, and ends a subcommand with them. This is where
 * reasons to skip and doubts become text. */
#pragma once

#include "engine/cli/find_inputs.h"
#include "engine/search/search.h"

struct results results_start(const struct settings *settings);

/* Takes a message as the results' error, unless they have one or it is null. False if they have an
 * error now. */
bool results_note_error(struct results *results, char *error);

/* Takes the error and the tests' results from `found`. False if there is an error. */
bool results_take_tests(struct results *results, struct found_inputs *found);

/* Adds the inputs, and a finding or a misuse for each fault, which it empties. `search` and `kept`
 * give each input's figures, and are null if there was no search. */
void results_add_inputs(struct results *results, const struct run_context *context,
                        const struct inventory *inventory, faults_t *faults,
                        const struct search_result *search, const cases_t *kept);

/* Records the history, applies the gates, writes the reports and prints the closing screen. Returns
 * the exit status. */
int results_publish(struct results *results, const struct settings *settings, const char *out);

/* For a subcommand that writes no reports: prints the error, if any, and returns the exit status.
 */
int results_finish_quietly(const struct results *results);
