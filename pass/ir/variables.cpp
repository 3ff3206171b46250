// An alloca is described by a declaration, or with optimisation by assignments. From LLVM 19 these
// are records, and before that calls of intrinsics.
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

extern "C" {
#include "pass/ir/variables.h"
}

LLVMMetadataRef debug_local_variable(LLVMValueRef alloca) {
  auto *address = llvm::LocalAsMetadata::getIfExists(llvm::unwrap(alloca));
  if (!address) return nullptr;
#if LLVM_VERSION_MAJOR >= 19
  for (auto *record : address->getAllDbgVariableRecordUsers())
    return llvm::wrap(record->getVariable());
#endif
  if (auto *operand =
          llvm::MetadataAsValue::getIfExists(llvm::unwrap(alloca)->getContext(), address))
    for (auto *user : operand->users())
      if (auto *intrinsic = llvm::dyn_cast<llvm::DbgVariableIntrinsic>(user))
        return llvm::wrap(intrinsic->getVariable());
  return nullptr;
}

void debug_drop_local_variables(LLVMValueRef function) {
  for (llvm::Instruction &instruction :
       llvm::make_early_inc_range(llvm::instructions(llvm::unwrap<llvm::Function>(function)))) {
#if LLVM_VERSION_MAJOR >= 19
    instruction.dropDbgRecords();
#endif
    if (llvm::isa<llvm::DbgVariableIntrinsic>(instruction)) instruction.eraseFromParent();
  }
}

unsigned debug_tag(LLVMMetadataRef node) { return llvm::unwrap<llvm::DINode>(node)->getTag(); }

LLVMMetadataRef debug_base_type(LLVMMetadataRef type) {
  if (auto *derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(llvm::unwrap(type)))
    return llvm::wrap(derived->getRawBaseType());
  auto *function = llvm::dyn_cast_or_null<llvm::DISubroutineType>(llvm::unwrap(type));
  return function ? llvm::wrap(function->getRawTypeArray()) : nullptr;
}
