/* Inverses that need number theory: congruences and factoring. Each acts as inverse_step in
 * inverse_op.h, but returns false, and pushes nothing, if it finds no way. */
#pragma once

#include "jigsaw/stages/problem.h"

/* For an unsigned remainder of a multiple, such as 48271 * x % m, or of a value that must keep its
 * remainders by other moduli. */
bool inverse_of_remainder(struct problem *problem, struct goal goal, bool greedy);

/* For a product, by trial division. It changes both factors. */
bool inverse_by_factoring(struct problem *problem, struct goal goal);
