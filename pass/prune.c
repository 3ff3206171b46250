#include "pass/prune.h"

#include "pass/ir/ir.h"
#include "pass/ir/variables.h"
#include "pass/variant.h"
#include "protocol/module.h"
#include "roles/names.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

static bool is_needless(LLVMValueRef function) {
  return !LLVMIsDeclaration(function) && !LLVMGetFirstUse(function) &&
         (LLVMGetLinkage(function) == LLVMInternalLinkage ||
          name_in(ir_name(function), "original_main _Z13original_main*"));
}

void prune_pass(LLVMModuleRef module) {
  for (bool has_pruned = getenv(UNTRACED_VARIABLE); has_pruned;) {
    has_pruned = false;
    for (LLVMValueRef function = LLVMGetFirstFunction(module), next; function; function = next) {
      next = LLVMGetNextFunction(function);
      if (!is_needless(function)) continue;
      LLVMDeleteFunction(function);
      has_pruned = true;
    }
  }
}

void prune_variables_pass(LLVMModuleRef module) {
  if (!getenv(NO_DEBUGGER_VARIABLE)) return;
  EACH_FUNCTION (function, module)
    debug_drop_local_variables(function);
}

void prune_debug_information_pass(LLVMModuleRef module) {
  if (getenv(NO_DEBUGGER_VARIABLE) || variant_to_build() == VARIANT_COVERAGE)
    LLVMStripModuleDebugInfo(module);
}
