/* The programs that are tried on mutants: the cases, and the beginnings of their sequences. Each is
 * run once, to learn which mutants it meets. */
#pragma once

#include "engine/export/mutants/table.h"
#include "engine/export/plan.h"

struct tried_program {
  size_t origin;      /* the index of its case in the plan */
  struct bytes bytes; /* that case's, or its first steps */
  mutant_copies_t met;
  uint64_t length; /* how much a reader would have to take in */
  bool is_doubtful;
};

typedef VEC(struct tried_program) tried_programs_t;

/* For the cases with these indexes. A program that is a beginning has only the mutants that its
 * last step is the first to meet. Those of one target stay together, the shortest first. */
tried_programs_t programs_list(const struct export_plan *plan, const struct mutant_table *table,
                               const case_list_t *cases, bool with_beginnings);
void programs_free(tried_programs_t *programs);

/* With no mutant. False if no test could be made of such a run. */
bool program_run(const struct export_options *options, struct target_candidate candidate,
                 struct run *run);

/* Whether its run shows that it is a sequence with a doubtful set-up, a misuse, or a failure that
 * it only passes on as an exception. Cutting it down seldom mends that, and no mutant is worth such
 * a test. */
bool program_is_doubtful(struct target_candidate candidate, const struct run *run);

/* Whether the sanitizers have nothing to say of it. A test of it would be refused otherwise. */
bool program_is_clean(const struct export_options *options, struct target_candidate candidate);

struct target_candidate program_candidate(const struct export_plan *plan,
                                          const struct tried_program *program);
