/* The last stage: bit-blasts the problem and gives it to Z3's SAT solver. */
#pragma once

#include "jigsaw/stages/problem.h"

enum sat_result stage_z3(struct problem *problem);
/* Frees Z3's context. To be called at the end of each query. */
void stage_z3_finish(struct problem *problem);
