/* What the source says of a type, which IR has lost: signedness, and what a pointer points to. */
#pragma once

#include <llvm-c/Core.h>

enum source_type {
  SOURCE_OTHER,
  SOURCE_SIGNED, /* an integer or a floating-point number */
  SOURCE_UNSIGNED,
  SOURCE_CHARACTER,
  SOURCE_CHOICE, /* an enumeration or a bool */
  SOURCE_TEXT,   /* a pointer to const char */
  SOURCE_BYTES,  /* any other pointer or reference to const bytes, or to a const std::string */
};

/* `type` is a DIType, or null. */
enum source_type source_type_of(LLVMContextRef context, LLVMMetadataRef type);

enum source_type source_type_of_result(LLVMValueRef function);

/* The DILocalVariable in which a value is stored, perhaps after a cast; or null. */
LLVMMetadataRef source_variable_of(LLVMValueRef value);

/* Its type. */
enum source_type source_type_of_value(LLVMValueRef value);
