#include "pass/boundary/boundary.h"

#include "pass/boundary/calls.h"
#include "pass/boundary/failures.h"
#include "pass/boundary/fakes.h"
#include "pass/boundary/frames.h"
#include "pass/boundary/literals.h"
#include "pass/boundary/traits.h"
#include "pass/boundary/variadics.h"
#include "pass/properties/escapes.h"
#include "pass/properties/properties.h"
#include "pass/variant.h"

static void hook_unit(struct unit *unit) {
  planned_calls_t plan = {0};
  values_t frameworks = {0};
  EACH_FUNCTION (function, unit->ir.module) {
    if (!unit_can_hook(function)) continue;
    enum role role = place_of_function(unit->roles, function).role;
    if (role == ROLE_FRAMEWORK) VEC_PUSH(&frameworks, function);
    if (role != ROLE_LIBRARY && unit->tests.count) calls_plan(unit, function, &plan);
  }
  struct property_plan *properties = properties_plan(unit);
  literals_hook(unit);
  properties_hook(unit, properties);
  VEC_EACH (planned, &plan)
    calls_hook(unit, planned);
  VEC_EACH (function, &unit->tests) {
    fakes_hook(unit, *function);
    frames_hook_test(unit, *function);
  }
  VEC_EACH (function, &frameworks)
    frames_hook_framework(unit, *function);
  VEC_FREE(&plan);
  VEC_FREE(&frameworks);
}

void boundary_pass(LLVMModuleRef module) {
  struct unit unit = unit_open(module);
  traits_publish(&unit);
  if (!getenv(UNTRACED_VARIABLE)) hook_unit(&unit);
  variadics_hook_reads(&unit);
  if (variant_to_build() != VARIANT_COVERAGE) escapes_hook(&unit);
  if (variant_to_build() != VARIANT_INSTRUMENTED) failures_hook(&unit);
  unit_close(&unit);
}
