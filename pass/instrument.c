#include "pass/instrument.h"

#include "pass/cold_units.h"
#include "pass/coverage/boundaries.h"
#include "pass/coverage/counters.h"
#include "pass/coverage/mutants.h"
#include "pass/coverage/words.h"
#include "pass/invokes.h"
#include "pass/trace/clones.h"
#include "pass/trace/extremes.h"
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
  bool is_traced = variant_to_build() == VARIANT_INSTRUMENTED && !getenv(UNTRACED_VARIABLE);
  for (size_t i = 0; is_traced && i < functions.count; i++)
    extremes_select(&ir, functions.items[i]);
  struct sites sites = sites_create(&ir, variant_to_build(), &functions);
  if (sites.variant != VARIANT_SANITIZER) {
    VEC_EACH (function, &functions) {
      /* Link-time optimisation must not go on believing that it writes no memory. */
      ir_remove_attribute(*function, "memory");
      ir_remove_attribute(*function, "speculatable");
      counters_insert(&sites, *function);
    }
  }
  if (is_traced) {
    ir.own_mark = NULL;
    clones_add(&sites, &functions);
    words_list(&sites);
  }
  if (sites.variant == VARIANT_COVERAGE) {
    boundaries_t boundaries = boundaries_find(&sites, &functions);
    VEC_EACH (function, &functions)
      mutants_insert(&sites, *function);
    boundaries_insert(&sites, &boundaries);
  }
  sites_finish(&sites);
  EACH_FUNCTION (function, module)
    if (cold_units_is_marked(module) ||
        ir_attribute(function, LLVMAttributeFunctionIndex, "optnone"))
      invokes_set_apart(function);
  ir_close(&ir);
  VEC_FREE(&functions);
}
