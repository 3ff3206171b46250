/* Inverts additions, subtractions and multiplications together, as one linear sum of terms. So x +
 * (x << 3) is treated as 9x, and 100a + 10b + c == 472 gives three digits. */
#pragma once

#include "jigsaw/stages/problem.h"

/* As inverse_step in inverse_op.h. Returns false, and pushes nothing, if it finds no way. */
bool inverse_of_sum(struct problem *problem, struct goal goal, bool greedy);
