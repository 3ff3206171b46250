/* The boundary pass. */
#include "pass/pass.h"

void boundary_pass(LLVMModuleRef module) { (void)module; }
