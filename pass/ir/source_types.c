#include "pass/ir/source_types.h"

#include "pass/ir/debug.h"
#include "pass/ir/ir.h"
#include "pass/ir/variables.h"
#include "roles/names.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

/* The tags that DWARF gives them. */
enum {
  TAG_ENUMERATION = 0x04,
  TAG_POINTER = 0x0f,
  TAG_REFERENCE = 0x10,
  TAG_TYPEDEF = 0x16,
  TAG_BASE = 0x24,
  TAG_CONST = 0x26,
  TAG_VOLATILE = 0x35,
  TAG_RESTRICT = 0x37,
};

static unsigned tag_of(LLVMMetadataRef type) { return type ? debug_tag(type) : 0; }

/* Looks through typedefs and qualifiers. Null stands for void. */
static LLVMMetadataRef bare_type(LLVMMetadataRef type, bool *is_const) {
  for (unsigned tag; (tag = tag_of(type)) == TAG_TYPEDEF || tag == TAG_CONST ||
                     tag == TAG_VOLATILE || tag == TAG_RESTRICT;) {
    *is_const |= tag == TAG_CONST;
    type = debug_base_type(type);
  }
  return type;
}

static bool is_named(LLVMContextRef context, LLVMMetadataRef type, const char *patterns) {
  char *name = debug_string(context, type, DEBUG_NAME);
  bool found = name_in(name, patterns);
  free(name);
  return found;
}

static enum source_type pointer_type(LLVMContextRef context, LLVMMetadataRef pointer) {
  bool is_const = false;
  LLVMMetadataRef to = bare_type(debug_base_type(pointer), &is_const);
  if (!is_const) return SOURCE_OTHER;
  if (tag_of(pointer) == TAG_POINTER && is_named(context, to, "char")) return SOURCE_TEXT;
  return !to || tag_of(to) == TAG_BASE ||
                 is_named(context, to, "basic_string<* basic_string_view<*")
             ? SOURCE_BYTES
             : SOURCE_OTHER;
}

enum source_type source_type_of(LLVMContextRef context, LLVMMetadataRef type) {
  type = bare_type(type, &(bool){false});
  unsigned tag = tag_of(type);
  if (tag == TAG_POINTER || tag == TAG_REFERENCE) return pointer_type(context, type);
  if (tag == TAG_ENUMERATION || is_named(context, type, "bool _Bool")) return SOURCE_CHOICE;
  if (tag != TAG_BASE) return SOURCE_OTHER;
  if (is_named(context, type, "char")) return SOURCE_CHARACTER;
  return is_named(context, type, "*unsigned* char*_t") ? SOURCE_UNSIGNED : SOURCE_SIGNED;
}

static LLVMContextRef context_of(LLVMValueRef value) {
  return LLVMGetTypeContext(LLVMTypeOf(value));
}

enum source_type source_type_of_result(LLVMValueRef function) {
  LLVMContextRef context = context_of(function);
  LLVMMetadataRef type = debug_operand(context, LLVMGetSubprogram(function), DEBUG_SUBPROGRAM_TYPE);
  return source_type_of(context, debug_operand(context, debug_base_type(type), 0));
}

LLVMMetadataRef source_variable_of(LLVMValueRef value) {
  EACH_USE (use, value) {
    LLVMValueRef user = LLVMGetUser(use);
    if (LLVMIsACastInst(user)) return source_variable_of(user);
    if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) == value &&
        LLVMIsAAllocaInst(LLVMGetOperand(user, 1)))
      return debug_local_variable(LLVMGetOperand(user, 1));
  }
  return NULL;
}

enum source_type source_type_of_value(LLVMValueRef value) {
  LLVMContextRef context = context_of(value);
  return source_type_of(context,
                        debug_operand(context, source_variable_of(value), DEBUG_VARIABLE_TYPE));
}
