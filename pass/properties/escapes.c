#include "pass/properties/escapes.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/calls.h"
#include "pass/boundary/values.h"
#include "pass/ir/debug.h"
#include "pass/ir/variables.h"
#include "protocol/properties.h"
#include "roles/names.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <llvm-c/DebugInfo.h>

static const struct {
  const char *shown, *names;
} throwers[] = {
    {"std::stoi", "_ZNSt*4stoi[EB]*"},
    {"std::stol", "_ZNSt*4stol[EB]* _ZNSt*5stoll[EB]*"},
    {"std::stoul", "_ZNSt*5stoul[EB]* _ZNSt*6stoull[EB]*"},
    {"std::stod", "_ZNSt*4sto[df][EB]* _ZNSt*5stold[EB]*"},
    {"at()", "_ZNS[ta]*E2at[EB]* _ZNKS[ta]*E2at[EB]*"},
    {"substr()", "_ZNKSt*E6substr[EB]*"},
    {"erase()", "_ZNSt*basic_string*E5eraseEmm _ZNSt*basic_string*E5eraseB*Emm"},
    {"value()", "_ZN*St*8optionalI*E5value[EB]*"},
    {"std::get", "_ZSt3getI*7variant* _ZNSt3__13get*7variant*"},
};

static const char standard_types[] = "_ZTISt* _ZTINSt*";

static const char *thrower_of(LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  if (!LLVMIsAFunction(callee) || !ir_name_starts(callee, "_Z") ||
      !name_in(ir_name(callee), "_ZSt* _ZNS[ta]* _ZN[KRO]St* _ZNK[RO]St*"))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(throwers); i++)
    if (name_in(ir_name(callee), throwers[i].names)) return throwers[i].shown;
  return NULL;
}

static void set_site(const struct ir *ir, LLVMValueRef site) {
  LLVMValueRef variable = LLVMGetNamedGlobal(ir->module, THROW_SITE_VARIABLE);
  if (!variable) {
    variable = LLVMAddGlobal(ir->module, ir->pointer, THROW_SITE_VARIABLE);
    LLVMSetThreadLocalMode(variable, LLVMInitialExecTLSModel);
  }
  ir_store(ir, site ? site : LLVMConstNull(ir->pointer), variable);
}

static void hook_call(struct unit *unit, LLVMValueRef call) {
  const struct ir *ir = &unit->ir;
  const char *thrower = thrower_of(call);
  if ((!thrower && strcmp(callee_name(call), "__cxa_begin_catch") != 0) ||
      (LLVMIsACallInst(call) && LLVMIsTailCall(call)) || !calls_position_after(unit, call))
    return;
  set_site(ir, NULL);
  if (!thrower) return;
  struct source_place place = place_of_instruction(unit->roles, call);
  uint32_t id = (uint32_t)hash_number(place.line, hash_text(place.file, 0)) | UINT32_C(1) << 31;
  LLVMValueRef site = RECORD(unit, unit_text(unit, place.file), unit_text(unit, place.function),
                             unit_text(unit, thrower), ir_i32(ir, place.line), ir_i32(ir, id));
  LLVMPositionBuilderBefore(ir->builder, call);
  set_site(ir, ir_define(ir, "__symsan_thrower", site, true));
}

static bool is_cxx(LLVMValueRef function) { return ir_name_starts(function, "_Z"); }

static bool is_library(struct unit *unit, LLVMValueRef function) {
  return unit_can_hook(function) && place_of_function(unit->roles, function).role == ROLE_LIBRARY;
}

void escapes_hook(struct unit *unit) {
  EACH_FUNCTION (function, unit->ir.module) {
    if (!is_library(unit, function)) continue;
    values_t instructions = unit_instructions(unit, function);
    VEC_EACH (instruction, &instructions)
      if (value_is_call(*instruction)) hook_call(unit, *instruction);
    VEC_FREE(&instructions);
  }
}

enum { THROWS_OWN = 1, THROWS_STANDARD = 2, RETURNS_ERROR = 4 };

static bool has_error_type(const struct unit *unit, LLVMValueRef function) {
  LLVMContextRef context = unit->ir.context;
  LLVMMetadataRef type = debug_operand(context, LLVMGetSubprogram(function), DEBUG_SUBPROGRAM_TYPE);
  type = debug_operand(context, debug_base_type(type), 0);
  char *name = debug_string(context, type, DEBUG_NAME);
  bool has = part_in(name, strlen(name), "optional<* expected<* *result* *status* *error* *errc");
  free(name);
  return has;
}

/* With several return statements, each stores to one variable. One of a constant is an error. */
static bool returns_constant_too(const struct unit *unit, LLVMValueRef value) {
  unsigned stores = 0;
  if (!LLVMIsALoadInst(value) || !value_is_variable(unit, LLVMGetOperand(value, 0), &stores) ||
      stores < 2)
    return false;
  unsigned uses = 0;
  bool has_constant = false;
  EACH_USER (user, LLVMGetOperand(value, 0)) {
    uses += LLVMIsALoadInst(user) != NULL;
    has_constant |= LLVMIsAStoreInst(user) && LLVMIsAConstant(LLVMGetOperand(user, 0));
  }
  return has_constant && uses == 1;
}

/* `seen` has each function that has been looked into. */
static unsigned ways_to_fail(struct unit *unit, LLVMValueRef function, struct table *seen) {
  if (seen->count >= PASS_ERROR_FUNCTIONS || !table_add(seen, ir_key(function))) return 0;
  unsigned ways = has_error_type(unit, function) ? RETURNS_ERROR : 0;
  values_t instructions = unit_instructions(unit, function);
  VEC_EACH (item, &instructions) {
    LLVMValueRef instruction = *item;
    if (LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction) &&
        returns_constant_too(unit, LLVMGetOperand(instruction, 0)))
      ways |= RETURNS_ERROR;
    if (!value_is_call(instruction)) continue;
    if (strcmp(callee_name(instruction), "__cxa_throw") == 0)
      ways |= name_in(ir_name(LLVMGetOperand(instruction, 1)), standard_types) ? THROWS_STANDARD
                                                                               : THROWS_OWN;
    if (callee_kind(unit, instruction) != CALLS_LIBRARY) continue;
    unsigned inner = ways_to_fail(unit, callee_function(instruction), seen);
    bool is_returned = false;
    EACH_USER (user, instruction)
      is_returned |= LLVMIsAReturnInst(user) != NULL;
    ways |= is_returned ? inner : inner & ~RETURNS_ERROR;
  }
  VEC_FREE(&instructions);
  return ways;
}

/* An inline function or a template is defined in each unit that calls it, and most are inner ones.
 */
static bool may_be_called_by_test(struct unit *unit, LLVMValueRef function) {
  EACH_USER (user, function)
    if (!value_is_call(user) || !is_library(unit, value_function(user))) return true;
  return LLVMGetLinkage(function) != LLVMLinkOnceODRLinkage;
}

bool escapes_reports_errors(struct unit *unit, LLVMValueRef function) {
  if (!may_be_called_by_test(unit, function)) return false;
  if (!is_cxx(function) && !LLVMGetNamedFunction(unit->ir.module, "__gxx_personality_v0"))
    return false;
  struct table seen = {0};
  unsigned ways = ways_to_fail(unit, function, &seen);
  table_free(&seen);
  return ways && !(ways & THROWS_STANDARD);
}

/* A framework's macros catch std::exception after the type that they expect, and so may main. */
bool escapes_are_expected(struct unit *unit, LLVMValueRef function) {
  EACH_USER (call, function) {
    if (!LLVMIsAInvokeInst(call) || !unit_is_test(unit, value_function(call)) ||
        strcmp(ir_name(value_function(call)), "main") == 0)
      continue;
    LLVMValueRef pad = ir_first_after_phis(LLVMGetUnwindDest(call));
    if (LLVMIsALandingPadInst(pad) && LLVMGetNumClauses(pad) &&
        name_in(ir_name(LLVMGetClause(pad, 0)), standard_types))
      return true;
  }
  return false;
}
