/* Brute force, by enumeration and by random sampling. */
#pragma once

#include "jigsaw/stages/problem.h"

/* Tries every combination of the variables' domains, if there are few. This search is complete, so
 * it also refutes. */
enum sat_result stage_enumerate(struct problem *problem);

/* Tries random values until one meets an equality, and inverts the other atoms from there. That is
 * all that can be done about a good hash. It does nothing at effort 0. */
enum sat_result stage_sample(struct problem *problem);
