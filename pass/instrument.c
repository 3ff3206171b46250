#include "pass/instrument.h"

#include "pass/coverage/boundaries.h"
#include "pass/coverage/counters.h"
#include "pass/coverage/mutants.h"
#include "pass/trace/clones.h"
#include "pass/variant.h"

static bool can_instrument(LLVMValueRef function) {
  return !LLVMIsDeclaration(function) &&
         LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage && !ir_is_bare(function) &&
         !ir_name_starts(function, "__symsan_") && !ir_name_starts(function, "__llvm_");
}

void instrument_pass(LLVMModuleRef module) {
  if (LLVMGetNamedGlobal(module, "__symsan_module")) return; /* bitcode that we made earlier */
  functions_t functions = {0};
  EACH_FUNCTION (function, module) {
    if (can_instrument(function)) VEC_PUSH(&functions, function);
  }
  if (!functions.count) return;

  struct ir ir = ir_open(module);
  struct sites sites = sites_create(&ir, variant_to_build(), &functions);
  if (sites.variant != VARIANT_SANITIZER) {
    VEC_EACH (function, &functions) {
      /* Link-time optimisation must not go on believing that it writes no memory. */
      ir_remove_attribute(*function, "memory");
      ir_remove_attribute(*function, "speculatable");
      counters_insert(&sites, *function);
    }
  }
  if (sites.variant == VARIANT_INSTRUMENTED && !getenv(UNTRACED_VARIABLE))
    clones_add(&sites, &functions);
  if (sites.variant == VARIANT_COVERAGE) {
    boundaries_t boundaries = boundaries_find(&sites, &functions);
    VEC_EACH (function, &functions)
      mutants_insert(&sites, *function);
    boundaries_insert(&sites, &boundaries);
  }
  sites_finish(&sites);
  ir_close(&ir);
  VEC_FREE(&functions);
}
