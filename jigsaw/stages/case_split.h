/* Case splitting: assumes one side of a disjunction or one arm of a select, and solves the simpler
 * problem that is left. */
#pragma once

#include "jigsaw/stages/problem.h"

/* Propagates and inverts in each case. It refutes the problem if it refutes every case. */
enum sat_result stage_case_split(struct problem *problem);

/* Tries one special case: the atoms over several bytes that the original input satisfies keep all
 * their bytes. It never refutes. */
enum sat_result stage_keep_satisfied(struct problem *problem);
