/* A cold unit is still optimised as IR, since code may need that to compile or to link. */
#include "pass/cold_units.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/values.h"
#include "pass/ir/cfg.h"
#include "pass/variant.h"
#include "support/tuning.h"

#define COLD_MARK "symsan.cold"

struct census {
  size_t test_instructions;
  struct table elsewhere; /* the functions that tests call and other units define */
};

static bool has_loop(LLVMValueRef function) {
  struct cfg cfg = cfg_create(function);
  struct table looped = cfg_looped_blocks(&cfg);
  bool found = looped.count;
  table_free(&looped);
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

bool cold_units_is_marked(LLVMModuleRef module) {
  return LLVMGetNamedMetadata(module, COLD_MARK, strlen(COLD_MARK));
}
