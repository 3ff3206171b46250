/* A *witness* is a variation of a trial's sequence, with one other value or one call less, that
 * passes the faulting line cleanly. It shows that such calls are a way to use the library.
 *
 * The coverage variant counts branches, not lines. So a run passes the line if it takes a branch
 * there, or else goes the faulting run's way at the last branch above it in the function.
 *
 * A line that always faults has no witness. The next best is a variation with other bytes that
 * passes its function cleanly, or the one that calls that. This counts only for a fault that the
 * lack of an earlier call would not explain. */
#pragma once

#include "engine/triage/calls/trial.h"
#include "support/table.h"

struct witness {
  VEC(uint32_t) way;  /* the coverage variant's sites that lead to the line */
  bool any_will_do;   /* they are on the line itself */
  struct table sites; /* all that the faulting run or the witness passed */
  bool is_found;
  bool passes_nearby;  /* that, or the next best, is found */
  size_t dropped_step; /* that the witness lacks, or SIZE_MAX */
  struct sequence_log log;
};

/* The trial's own sequence must have been the last to run. */
struct witness witness_find(struct trial *trial);
void witness_free(struct witness *witness);

/* For a run of the coverage variant. */
bool witness_passes_line(const struct witness *witness, const struct run *run);
