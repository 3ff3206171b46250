/* Local search by inverse values. It works backward from a false atom to the bytes that would make
 * it true: for 3 * x + 1 == 22, the product must be 21, so x must be 7. */
#pragma once

#include "jigsaw/stages/problem.h"

/* One greedy walk, and then random ones until the budget is spent. */
enum sat_result stage_invert(struct problem *problem);
/* Only the greedy walk. */
enum sat_result invert_greedily(struct problem *problem);
