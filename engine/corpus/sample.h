/* A sample of the search's corpus, in one file of the output directory. Stored cases only add to
 * the project's coverage, but the export also needs programs for the code that is covered already,
 * to try mutants on. The file is a cache: each run replaces it, and a damaged one is read as far as
 * it goes.
 */
#pragma once

#include "engine/corpus/store.h"

/* Keeps some of the short ones, evenly from the first to the last. False if it cannot be written.
 */
bool corpus_sample_save(const char *out, const target_candidates_t *candidates);

/* Adds them as cases, but for those that are there already. */
void corpus_sample_load(const char *out, cases_t *cases);
