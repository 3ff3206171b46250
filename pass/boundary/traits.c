#include "pass/boundary/traits.h"

#include "pass/boundary/callees.h"
#include "pass/boundary/objects.h"
#include "pass/boundary/values.h"
#include "pass/ir/debug.h"
#include "pass/ir/source_types.h"
#include "pass/properties/escapes.h"
#include "protocol/boundary.h"
#include "protocol/traits.h"
#include "roles/names.h"
#include "support/hash.h"

#include <inttypes.h>
#include <string.h>

enum { PURE_CALL_DEPTH = 3 }; /* a hash may call a mixer, which calls a rotation */

/* A name that is in neither list, such as `w`, may be a length. The first list wins. */
static const char length_names[] =
    "*len* *size* *count* *bytes* *cap* *max* *limit* *end* num* n_*";
static const char other_names[] =
    "*index* *idx* i pos *_pos position *offset* off at which nth *flag* *option* opt opts *mode "
    "*type *kind base radix *level *seed* expect* want* id *_id line lineno *depth *precision "
    "indent* value val ch version";

bool parameter_is_no_length(LLVMValueRef function, unsigned index) {
  if (index >= LLVMCountParams(function) || !value_bits(LLVMGetParam(function, index)))
    return false;
  LLVMValueRef parameter = LLVMGetParam(function, index);
  enum source_type type = source_type_of_value(parameter);
  if (type == SOURCE_CHOICE || type == SOURCE_CHARACTER) return true;
  char *name = debug_string(LLVMGetTypeContext(LLVMTypeOf(function)), source_variable_of(parameter),
                            DEBUG_VARIABLE_NAME);
  bool is_other =
      !part_in(name, strlen(name), length_names) && part_in(name, strlen(name), other_names);
  free(name);
  return is_other;
}

uint64_t parameter_key(LLVMValueRef call, int index) {
  const char *name = callee_name(call);
  return *name ? trait_key(hash_text(name, 0), TRAIT_NO_LENGTH + index) : 0;
}

static bool is_local(const struct unit *unit, LLVMValueRef address) {
  for (struct gep_offset gep; value_is_gep(unit, address, &gep);)
    address = LLVMGetOperand(address, 0);
  return LLVMIsAAllocaInst(address);
}

static bool changes_nothing(struct unit *unit, LLVMValueRef function, int depth);

static bool call_changes_nothing(struct unit *unit, LLVMValueRef call, int depth) {
  enum callee_kind kind = callee_kind(unit, call);
  if (kind == CALLS_LIBRARY)
    return depth < PURE_CALL_DEPTH && changes_nothing(unit, callee_function(call), depth + 1);
  if (kind == CALLS_MEMCPY) return is_local(unit, LLVMGetOperand(call, 0));
  return kind == CALLS_STRLEN || kind == CALLS_SEARCH ||
         name_in(callee_name(call),
                 "llvm.* *cmp __ctype_*_loc tolower toupper _ZNKSt* _ZN*__gnu_cxx*");
}

static bool changes_nothing(struct unit *unit, LLVMValueRef function, int depth) {
  values_t instructions = unit_instructions(unit, function);
  bool is_pure = true;
  for (size_t i = 0; is_pure && i < instructions.count; i++) {
    LLVMValueRef instruction = instructions.items[i];
    if (LLVMIsAStoreInst(instruction))
      is_pure = is_local(unit, LLVMGetOperand(instruction, 1));
    else if (value_is_call(instruction))
      is_pure = call_changes_nothing(unit, instruction, depth);
    else
      is_pure = !LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAAtomicCmpXchgInst(instruction);
  }
  VEC_FREE(&instructions);
  return is_pure;
}

static bool takes_only_bytes(LLVMValueRef function) {
  bool any = false;
  for (LLVMValueRef parameter = LLVMGetFirstParam(function); parameter;
       parameter = LLVMGetNextParam(parameter)) {
    if (!value_is_pointer(parameter)) continue;
    if (source_type_of_value(parameter) < SOURCE_TEXT) return false;
    any = true;
  }
  return any;
}

static void add_key(struct bytes *keys, uint64_t key) {
  bytes_printf(keys, ".quad %#" PRIx64 "\n", key);
}

static void add_traits(struct unit *unit, LLVMValueRef function, uint64_t name,
                       struct bytes *keys) {
  enum source_type result = source_type_of_result(function);
  if (result == SOURCE_UNSIGNED) add_key(keys, trait_key(name, TRAIT_UNSIGNED));
  if (result == SOURCE_CHARACTER) add_key(keys, trait_key(name, TRAIT_CHARACTER));
  if (result >= SOURCE_SIGNED && result <= SOURCE_CHARACTER && takes_only_bytes(function) &&
      changes_nothing(unit, function, 0))
    add_key(keys, trait_key(name, TRAIT_MEASURES));
  if (escapes_reports_errors(unit, function)) add_key(keys, trait_key(name, TRAIT_REPORTS_ERRORS));
  for (unsigned i = 0; i < LLVMCountParams(function); i++)
    if (parameter_is_no_length(function, i)) add_key(keys, trait_key(name, TRAIT_NO_LENGTH + i));
}

static bool is_address_taken(LLVMValueRef function) {
  EACH_USER (user, function)
    if (!value_is_call(user) || LLVMGetCalledValue(user) != function) return true;
  return false;
}

static void add_function(struct unit *unit, LLVMValueRef symbol, struct bytes *keys) {
  LLVMValueRef function = callee_through_alias(symbol);
  uint64_t name = hash_text(ir_name(symbol), 0);
  if (unit->tests.count && escapes_are_expected(unit, symbol))
    add_key(keys, trait_key(name, TRAIT_MEANT_TO_THROW));
  if (!function || !ir_is_defined(function)) return;
  enum role role = place_of_function(unit->roles, function).role;
  bool is_shared = LLVMGetLinkage(symbol) != LLVMInternalLinkage || is_address_taken(symbol);
  if (role == ROLE_LIBRARY && is_shared) add_key(keys, name);
  if (role == ROLE_LIBRARY && (is_shared || unit->tests.count))
    add_traits(unit, function, name, keys);
  if (role == ROLE_TEST && is_shared && LLVMIsFunctionVarArg(LLVMGlobalGetValueType(function)))
    add_key(keys, trait_key(name, TRAIT_TEST_VARIADIC));
}

/* In assembly, because ASan would pad a variable and the optimiser drop it. */
void traits_publish(struct unit *unit) {
  LLVMModuleRef module = unit->ir.module;
  struct bytes keys = {0}, note = {0};
  EACH_FUNCTION (function, module)
    add_function(unit, function, &keys);
  for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias;
       alias = LLVMGetNextGlobalAlias(alias))
    add_function(unit, alias, &keys);
  for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global))
    if (LLVMGetLinkage(global) == LLVMExternalLinkage && object_holds_data(unit, global))
      add_key(&keys, trait_key(hash_text(ir_name(global), 0), TRAIT_TEST_DATA));
  if (keys.size) {
    bytes_printf(&note,
                 ".pushsection .note.symsan.library,\"a\",@note\n.balign 4\n"
                 ".long %zu, 3f - 2f, 1\n.asciz \"%s\"\n2:\n%s3:\n.popsection\n",
                 sizeof LIBRARY_NOTE, LIBRARY_NOTE, bytes_text(&keys));
    LLVMAppendModuleInlineAsm(module, bytes_text(&note), note.size);
  }
  bytes_free(&keys);
  bytes_free(&note);
}
