/* The links of the chain. Each begins at the variables' start values, keeps to its own budget, and
 * leaves a solution in the graph's variables. */
#pragma once

#include "jigsaw/problem.h"

/* Narrows domains and facts to what the atoms allow. The other stages rely on it having run: each
 * start value is then in its domain, and the graph is evaluated. */
enum verdict stage_narrow(struct problem *problem);
/* Works backward from a false atom to the bytes that would make it true, and repeats. */
enum verdict stage_invert(struct problem *problem);
/* Only its first, careful, attempt. */
enum verdict invert_once(struct problem *problem);
/* Tries the case in which the constraints that join several bytes keep all those bytes. */
enum verdict stage_spare(struct problem *problem);
/* Narrows and inverts each case of the problem's choices and disjunctions. */
enum verdict stage_cases(struct problem *problem);
/* Tries every candidate, where there are few. */
enum verdict stage_enumerate(struct problem *problem);
/* Descends the atoms' distances. */
enum verdict stage_descend(struct problem *problem);
/* Solves the equalities as a system over single bits. */
enum verdict stage_eliminate(struct problem *problem);
/* Tries candidates blindly until one meets an equality, and inverts the other atoms from there. */
enum verdict stage_sample(struct problem *problem);
enum verdict stage_z3(struct problem *problem);
/* To be called at the end of a query. */
void stage_z3_finish(struct problem *problem);
