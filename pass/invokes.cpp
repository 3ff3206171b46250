// LLVM's C interface cannot split a block.
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

extern "C" {
#include "pass/invokes.h"
}

// A block of its own costs as much as selecting a few instructions slowly.
constexpr unsigned LONG_BLOCK = 4;

void invokes_set_apart(LLVMValueRef function) {
  for (llvm::BasicBlock &block :
       llvm::make_early_inc_range(*llvm::unwrap<llvm::Function>(function)))
    if (llvm::isa<llvm::InvokeInst>(block.getTerminator()) &&
        llvm::hasNItemsOrMore(block.getFirstInsertionPt(), block.end(), LONG_BLOCK))
      block.splitBasicBlock(block.getTerminator());
}
