#include "pass/coverage/words.h"

#include "pass/coverage/sites.h"
#include "pass/variant.h"
#include "roles/names.h"
#include "support/tuning.h"

#include <ctype.h>
#include <string.h>

static const char notes_name[] = "symsan.words";

/* Null unless it is a literal with no space and no `%`, which would make it a message. */
static const char *word_of(LLVMValueRef global) {
  LLVMValueRef content = LLVMGetInitializer(global);
  if (!content || !ir_name_starts(global, ".str") || !LLVMIsAConstantDataSequential(content) ||
      !LLVMIsConstantString(content))
    return NULL;
  size_t size = 0;
  const char *text = LLVMGetAsString(content, &size);
  if (size < 3 || size > TOKEN_MAX_BYTES + 1 || text[size - 1]) return NULL;
  for (size_t i = 0; i + 1 < size; i++)
    if (!isgraph((unsigned char)text[i]) || text[i] == '%') return NULL;
  return text;
}

/* As for `!items->empty()` in an assertion. */
static bool is_only_for_assertions(LLVMValueRef global) {
  EACH_USE (use, global) {
    LLVMValueRef call = LLVMIsACallInst(LLVMGetUser(use));
    if (!call || !ir_name_starts(LLVMGetCalledValue(call), "__assert")) return false;
  }
  return LLVMGetFirstUse(global);
}

/* The line of a call that compares something with it, or 0. */
static unsigned line_of_comparison(LLVMValueRef global) {
  EACH_USE (use, global) {
    LLVMValueRef call = LLVMGetUser(use);
    if ((LLVMIsACallInst(call) || LLVMIsAInvokeInst(call)) &&
        name_in(ir_name(LLVMGetCalledValue(call)),
                "*cmp *compare* *_with* _ZSt[en][qe]I* _ZNSt3__1[en][qe][BI]*"))
      return LLVMGetDebugLocLine(call);
  }
  return 0;
}

/* With its terminator, which LLVM would leave out. */
static LLVMMetadataRef metadata_of(LLVMContextRef context, const char *text) {
  return LLVMMDStringInContext2(context, text, strlen(text) + 1);
}

void words_note_pass(LLVMModuleRef module) {
  if (variant_to_build() != VARIANT_INSTRUMENTED) return;
  LLVMContextRef context = LLVMGetModuleContext(module);
  struct roles *roles = roles_create(module);
  for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;
       global = LLVMGetNextGlobal(global)) {
    const char *word = word_of(global);
    if (!word || is_only_for_assertions(global)) continue;
    struct source_place place = place_of_global(roles, global);
    if (place.role != ROLE_LIBRARY) continue;
    LLVMValueRef line =
        LLVMConstInt(LLVMInt32TypeInContext(context), line_of_comparison(global), false);
    LLVMMetadataRef parts[] = {metadata_of(context, word), metadata_of(context, place.file),
                               LLVMValueAsMetadata(line)};
    LLVMAddNamedMetadataOperand(
        module, notes_name,
        LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, parts, COUNT_OF(parts))));
  }
  roles_destroy(roles);
}

void words_list(struct sites *sites) {
  unsigned count = LLVMGetNamedMetadataNumOperands(sites->ir->module, notes_name), size;
  LLVMValueRef *notes = xcalloc(count + 1, sizeof(LLVMValueRef)), parts[3];
  LLVMGetNamedMetadataOperands(sites->ir->module, notes_name, notes);
  for (unsigned i = 0; i < count; i++) {
    LLVMGetMDNodeOperands(notes[i], parts);
    sites_add_word(sites, (struct source_place){.function = LLVMGetMDString(parts[0], &size),
                                                .file = LLVMGetMDString(parts[1], &size),
                                                .line = LLVMConstIntGetZExtValue(parts[2]),
                                                .role = ROLE_LIBRARY});
  }
  free(notes);
}
