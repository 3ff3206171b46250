/* Gradient descent, as in JIGSAW: minimises the sum of the atoms' distances (distance.h), which is
 * zero at a solution. */
#pragma once

#include "jigsaw/stages/problem.h"

enum sat_result stage_gradient_descent(struct problem *problem);
