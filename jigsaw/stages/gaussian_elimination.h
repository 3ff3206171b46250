/* Solves the equalities as a linear system over single bits. This handles a CRC with a fixed value,
 * and simultaneous equations modulo a power of two, which give gradient descent no slope to follow.
 */
#pragma once

#include "jigsaw/stages/problem.h"

enum sat_result stage_gaussian_elimination(struct problem *problem);
