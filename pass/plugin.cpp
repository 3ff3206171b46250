// Registers the passes with clang. LLVM has no C interface for this; all the work is in C.
//
// The compiler wrapper says what to build through the environment: SYMSAN_VARIANT is the variant's
// variant_key(), and SYMSAN_ROOT the project's source directory.
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

extern "C" {
#include "pass/boundary/boundary.h"
#include "pass/cold_units.h"
#include "pass/coverage/gcov_branches.h"
#include "pass/coverage/mutants.h"
#include "pass/coverage/words.h"
#include "pass/instrument.h"
#include "pass/prune.h"
}

namespace {

template <void (*Run)(LLVMModuleRef)> struct CPass : llvm::PassInfoMixin<CPass<Run>> {
  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) {
    Run(llvm::wrap(&module));
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

// The builder keeps its target machine private. An explicit instantiation may still name it.
llvm::TargetMachine *machineOf(llvm::PassBuilder &builder);

template <auto Member> struct MachineAccess {
  friend llvm::TargetMachine *machineOf(llvm::PassBuilder &builder) { return builder.*Member; }
};
template struct MachineAccess<&llvm::PassBuilder::TM>;

// Has a cold unit's machine code made as at -O0. Clang chooses the code generator's passes only
// after these have run.
struct ColdCodePass : llvm::PassInfoMixin<ColdCodePass> {
  llvm::TargetMachine *machine;

  llvm::PreservedAnalyses run(llvm::Module &module, llvm::ModuleAnalysisManager &) const {
    using Level = decltype(machine->getOptLevel());
    if (machine && cold_units_is_marked(llvm::wrap(&module))) machine->setOptLevel(Level::None);
    return llvm::PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

void registerPasses(llvm::PassBuilder &builder) {
  builder.registerPipelineStartEPCallback([](llvm::ModulePassManager &passes, auto...) {
    passes.addPass(CPass<prune_pass>());
    passes.addPass(CPass<words_note_pass>());
    passes.addPass(CPass<mutants_mark_pass>());
    passes.addPass(CPass<cold_units_pass>());
    passes.addPass(CPass<boundary_pass>());
    passes.addPass(CPass<gcov_branches_pass>());
    passes.addPass(CPass<prune_variables_pass>());
  });
  builder.registerOptimizerLastEPCallback(
      [machine = machineOf(builder)](llvm::ModulePassManager &passes, auto...) {
        passes.addPass(CPass<instrument_pass>());
        passes.addPass(CPass<prune_debug_information_pass>());
        passes.addPass(ColdCodePass{{}, machine});
      });
}

} // namespace

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "symsan", SYMTEST_VERSION, registerPasses};
}
