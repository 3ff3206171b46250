/* Gives the library's code in the coverage variant its mutants: small faults, of which a run can
 * switch on one. protocol/module.h lists their kinds. */
#pragma once

#include <llvm-c/Types.h>

struct sites;

/* Marks the instructions that are the source's, before anything of ours is among them. */
void mutants_mark_pass(LLVMModuleRef module);

void mutants_insert(struct sites *sites, LLVMValueRef function);
