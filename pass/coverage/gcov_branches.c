/* gcov's notes list the lines of each block, and llvm-cov shows a block's branches at the last of
 * them. It shows no line past the end of the source, so a block that ends there has no branches:
 *
 *   invoke @f() to %next unwind %pad, line 7   =>   call @llvm.donothing(), line 7
 *                                                   call @llvm.donothing(), line LAST + 1
 *                                                   invoke @f() to %next unwind %pad, line 0
 */
#include "pass/coverage/gcov_branches.h"

#include "pass/ir/debug.h"
#include "pass/ir/ir.h"
#include "pass/roles/roles.h"
#include "pass/variant.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

struct hider {
  struct ir ir;
  LLVMDIBuilderRef debug;
  struct table ends; /* the hash of a path to a line past its last */
};

static bool calls(LLVMValueRef value, const char *name) {
  return LLVMIsACallInst(value) && strcmp(ir_name(LLVMGetCalledValue(value)), name) == 0;
}

static bool begins_handler(LLVMBasicBlockRef block) {
  EACH_INSTRUCTION (instruction, block)
    if (calls(instruction, "__cxa_begin_catch")) return true;
  return false;
}

/* The blocks that run destructors and choose a handler: those from a landing pad up to a catch. */
static struct table find_unwinding(LLVMValueRef function) {
  struct table blocks = {0};
  VEC(LLVMBasicBlockRef) pending = {0};
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block))
    if (LLVMIsALandingPadInst(ir_first_after_phis(block))) VEC_PUSH(&pending, block);
  while (pending.count) {
    LLVMBasicBlockRef block = pending.items[--pending.count];
    if (begins_handler(block) || !table_add(&blocks, ir_key(block))) continue;
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(terminator); i++)
      VEC_PUSH(&pending, LLVMGetSuccessor(terminator, i));
  }
  VEC_FREE(&pending);
  return blocks;
}

/* Whether it asks if a static variable has been initialised. */
static bool reads_guard(LLVMValueRef value) {
  return calls(value, "__cxa_guard_acquire") ||
         (LLVMIsALoadInst(value) && ir_name_starts(LLVMGetOperand(value, 0), "_ZGV"));
}

static bool is_compiler_made(LLVMValueRef terminator) {
  if (LLVMIsAInvokeInst(terminator)) return true;
  /* After destructors, a switch with no place goes on to wherever the scope was left for. */
  if (LLVMIsASwitchInst(terminator)) return !LLVMInstructionGetDebugLoc(terminator);
  if (!LLVMIsABranchInst(terminator)) return false;
  /* A bool of the source is a byte in memory. A single bit is clang's note of whether an object
   * has yet to be destroyed. */
  LLVMValueRef condition = LLVMGetCondition(terminator);
  return LLVMIsALoadInst(condition) ||
         (LLVMIsAICmpInst(condition) && reads_guard(LLVMGetOperand(condition, 0)));
}

static unsigned line_past_end(struct hider *hider, const char *path) {
  uint64_t *end = table_at(&hider->ends, hash_text(path, 0));
  if (*end) return *end;
  struct bytes text = {0};
  file_read(path, &text);
  *end = 2;
  for (size_t i = 0; i < text.size; i++)
    *end += text.data[i] == '\n';
  bytes_free(&text);
  return *end;
}

static void add_line(const struct ir *ir, LLVMValueRef terminator, LLVMMetadataRef location) {
  LLVMTypeRef type = LLVMFunctionType(ir->none, NULL, 0, false);
  LLVMPositionBuilderBefore(ir->builder, terminator);
  LLVMSetCurrentDebugLocation2(ir->builder, location);
  LLVMBuildCall2(ir->builder, type, ir_declare(ir, "llvm.donothing", type), NULL, 0, "");
}

static void hide(const struct ir *ir, LLVMValueRef terminator, LLVMMetadataRef subprogram,
                 unsigned end) {
  add_line(ir, terminator, LLVMInstructionGetDebugLoc(terminator));
  add_line(ir, terminator, LLVMDIBuilderCreateDebugLocation(ir->context, end, 0, subprogram, NULL));
  LLVMInstructionSetDebugLoc(terminator,
                             LLVMDIBuilderCreateDebugLocation(ir->context, 0, 0, subprogram, NULL));
}

/* gcov has one file for a function. It passes over code that is directly in another, as after an
 * #include in the function's body, but would take the lines of a block in there for its own. */
static void set_apart_other_files(struct hider *hider, LLVMBasicBlockRef block,
                                  LLVMMetadataRef subprogram) {
  EACH_INSTRUCTION (instruction, block) {
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    LLVMMetadataRef scope = location ? LLVMDILocationGetScope(location) : subprogram;
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    if (file == LLVMDIScopeGetFile(subprogram)) continue;
    char *own = debug_file_path(LLVMDIScopeGetFile(subprogram)), *other = debug_file_path(file);
    if (strcmp(own, other) != 0)
      LLVMInstructionSetDebugLoc(
          instruction,
          LLVMDIBuilderCreateDebugLocation(
              hider->ir.context, LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location),
              LLVMDIBuilderCreateLexicalBlockFile(hider->debug, scope, file, 0),
              LLVMDILocationGetInlinedAt(location)));
    free(other);
    free(own);
  }
}

static void hide_in_function(struct hider *hider, LLVMValueRef function, const char *path) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  struct table unwinding = find_unwinding(function);
  for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
       block = LLVMGetNextBasicBlock(block)) {
    set_apart_other_files(hider, block, subprogram);
    LLVMValueRef terminator = LLVMGetBasicBlockTerminator(block);
    if (LLVMGetNumSuccessors(terminator) > 1 &&
        (table_get(&unwinding, ir_key(block)) || is_compiler_made(terminator)))
      hide(&hider->ir, terminator, subprogram, line_past_end(hider, path));
  }
  table_free(&unwinding);
}

void gcov_branches_pass(LLVMModuleRef module) {
  if (variant_to_build() != VARIANT_COVERAGE) return;
  struct hider hider = {ir_open(module), .debug = LLVMCreateDIBuilderDisallowUnresolved(module)};
  struct roles *roles = roles_create(module);
  EACH_FUNCTION (function, module) {
    if (LLVMIsDeclaration(function) || !LLVMGetSubprogram(function)) continue;
    struct source_place place = place_of_function(roles, function);
    if (place.role == ROLE_LIBRARY)
      hide_in_function(&hider, function, place.file);
    else
      ir_add_attribute(&hider.ir, function, "skipprofile");
  }
  roles_destroy(roles);
  table_free(&hider.ends);
  LLVMDisposeDIBuilder(hider.debug);
  ir_close(&hider.ir);
}
