/* Without optimisation, a minimum or a maximum is a branch. Its path constraint would then tie the
 * result to one operand, though any path will do. So it becomes a select, as with optimisation:
 *
 *   m = a < b ? a : b;         =>   m = select(a < b, a, b);
 *   if (a > most) most = a;    =>   most = select(a > most, a, most);
 *
 * The branch stays, to be counted, but decides nothing and is not traced. */
#pragma once

#include "pass/ir/ir.h"

void extremes_select(const struct ir *ir, LLVMValueRef function);

bool branch_decides_nothing(const struct ir *ir, LLVMValueRef branch);
