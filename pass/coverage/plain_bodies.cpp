// LLVM's C interface cannot copy a block. Both bodies are in one frame, and share its variables.
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

extern "C" {
#include "pass/coverage/plain_bodies.h"
}

namespace {

// A computed goto would jump into the other body, and assembly may define a label.
bool canCopy(const llvm::BasicBlock &block) {
  return !block.hasAddressTaken() && llvm::none_of(block, [](const llvm::Instruction &instruction) {
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call && (call->isInlineAsm() || call->cannotDuplicate());
  });
}

// Leaves only the static allocas in the entry block, and returns the block that has the rest.
llvm::BasicBlock *splitEntry(llvm::BasicBlock &entry) {
  llvm::SmallVector<llvm::AllocaInst *> variables;
  for (llvm::Instruction &instruction : entry)
    if (auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      if (variable->isStaticAlloca()) variables.push_back(variable);
  llvm::BasicBlock *rest = entry.splitBasicBlock(entry.begin());
  for (llvm::AllocaInst *variable : variables)
    variable->moveBefore(entry, entry.getTerminator()->getIterator());
  return rest;
}

} // namespace

void plain_body_add(LLVMValueRef wrapped, LLVMValueRef has_switches, unsigned mark) {
  llvm::Function &function = *llvm::unwrap<llvm::Function>(wrapped);
  if (!llvm::all_of(function, canCopy)) return;
  llvm::BasicBlock &entry = function.getEntryBlock(), *body = splitEntry(entry);
  llvm::SmallVector<llvm::BasicBlock *> blocks(
      llvm::make_pointer_range(llvm::drop_begin(function)));
  llvm::ValueToValueMapTy copies;
  for (llvm::BasicBlock *&block : blocks) {
    llvm::BasicBlock *copy = llvm::CloneBasicBlock(block, copies, "", &function);
    for (llvm::Instruction &instruction : *copy)
      instruction.setMetadata(mark, nullptr);
    copies[block] = copy;
    block = copy;
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  entry.getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&entry);
  llvm::Value *flag = builder.CreateLoad(builder.getInt8Ty(), llvm::unwrap(has_switches));
  builder.CreateCondBr(builder.CreateIsNotNull(flag), body, blocks.front());
}
