// LLVM's C interface cannot split a block.
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

extern "C" {
#include "pass/invokes.h"
}

void invokes_set_apart(LLVMValueRef function) {
  for (llvm::BasicBlock &block :
       llvm::make_early_inc_range(*llvm::unwrap<llvm::Function>(function)))
    if (llvm::isa<llvm::InvokeInst>(block.getTerminator()) &&
        llvm::hasNItemsOrMore(block.getFirstInsertionPt(), block.end(), 4))
      block.splitBasicBlock(block.getTerminator());
}
