/* A cold unit is still optimised as IR, since code may need that to compile or to link. */
#include "pass/cold_units.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "pass/ir/cfg.h"
#include "pass/variant.h"
#include "support/tuning.h"

#include <llvm-c/Support.h>

#define COLD_MARK "symsan.cold"

struct census {
  size_t test_instructions;
  struct table elsewhere; /* the functions that tests call and other units define */
};

static bool has_loop(LLVMValueRef function) {
  struct cfg cfg = cfg_create(function);
  bool found = false;
  for (size_t i = 0; i < cfg.blocks.count; i++) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(cfg.blocks.items[i]);
    for (unsigned way = 0; way < LLVMGetNumSuccessors(jump); way++)
      found |= cfg_position(&cfg, LLVMGetSuccessor(jump, way)) <= (long)i;
  }
  cfg_destroy(&cfg);
  return found;
}

static void count_test(struct unit *unit, LLVMValueRef test, struct census *census) {
  values_t instructions = unit_instructions(unit, test);
  census->test_instructions += instructions.count;
  VEC_EACH (call, &instructions)
    if (value_is_call(*call) && callee_function(*call) && callee_kind(unit, *call) == CALLS_UNKNOWN)
      table_add(&census->elsewhere, ir_key(callee_function(*call)));
  VEC_FREE(&instructions);
}

static size_t count_library_loops(struct unit *unit) {
  size_t count = 0;
  EACH_FUNCTION (function, unit->ir.module)
    if (ir_is_defined(function) && place_of_function(unit->roles, function).role == ROLE_LIBRARY)
      count += has_loop(function);
  return count;
}

static bool is_cold(struct unit *unit) {
  struct census census = {0};
  VEC_EACH (test, &unit->tests)
    count_test(unit, *test, &census);
  bool is = census.test_instructions >= PASS_COLD_MIN_INSTRUCTIONS &&
            count_library_loops(unit) * PASS_COLD_CALLEES_PER_LOOP <= census.elsewhere.count;
  table_free(&census.elsewhere);
  return is;
}

void cold_units_pass(LLVMModuleRef module) {
  if (variant_to_build() != VARIANT_INSTRUMENTED) return;
  struct unit unit = unit_open(module);
  if (is_cold(&unit)) LLVMGetOrInsertNamedMetadata(module, COLD_MARK, strlen(COLD_MARK));
  unit_close(&unit);
}

void cold_units_finish(const struct ir *ir) {
  if (!LLVMGetNamedMetadata(ir->module, COLD_MARK, strlen(COLD_MARK))) return;
  EACH_FUNCTION (function, ir->module)
    if (!LLVMIsDeclaration(function)) ir_forbid_optimising(ir, function);
  /* Unlike most of the code generator, the register allocator does not heed optnone. */
  const char *const options[] = {"symsan-pass", "-optimize-regalloc=false"};
  LLVMParseCommandLineOptions(COUNT_OF(options), options, "");
}
