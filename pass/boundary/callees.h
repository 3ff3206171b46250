/* What a call leads to, as far as one translation unit can tell. */
#pragma once

#include "pass/boundary/unit.h"

enum callee_kind {
  /* These may be library code. */
  CALLS_UNKNOWN, /* it is indirect, or defined elsewhere: the runtime knows */
  CALLS_LIBRARY,
  /* These are not. */
  CALLS_TEST, /* a test function of this unit */
  CALLS_FRAMEWORK,
  CALLS_GENERATOR, /* a framework's, which hands its arguments to a test later */
  CALLS_READER,    /* it compares, prints or converts its arguments, and keeps nothing */
  CALLS_STRLEN,
  CALLS_SEARCH,       /* it returns a pointer into its first argument */
  CALLS_STRDUP,       /* it copies text to where the result points */
  CALLS_STRCPY,       /* it copies text to its first argument */
  CALLS_MEMCPY,       /* the same, for as many bytes as it is told */
  CALLS_CXX_STANDARD, /* it may keep a copy, or the pointer */
  CALLS_WITH_PATH,
  CALLS_WITH_COMMAND,
  CALLS_WITH_VARIABLE,
};

enum callee_kind callee_kind(struct unit *unit, LLVMValueRef call);

static inline bool callee_may_be_library(enum callee_kind kind) { return kind <= CALLS_LIBRARY; }

/* The function that a symbol stands for, or null. */
LLVMValueRef callee_through_alias(LLVMValueRef value);

/* The function that is called; null for an indirect call. */
LLVMValueRef callee_function(LLVMValueRef call);

/* The name that is called, or "". */
const char *callee_name(LLVMValueRef call);

bool callee_is_destructor(LLVMValueRef call);

/* For the runtime: the name hash, or CALLEE_IS_* (protocol/boundary.h). */
uint64_t callee_identity(struct unit *unit, LLVMValueRef call);

/* How many arguments come before a variadic callee's `...`; -1 if it is not variadic. */
int callee_fixed_count(LLVMValueRef call);

/* Whether, by its name, the callee takes a format and then a va_list. */
bool callee_is_like_vprintf(LLVMValueRef call);

/* The index of the argument that is a variadic callee's format, or -1. */
int callee_format_index(LLVMValueRef call);

/* Whether the call site or the callee has this attribute. */
bool callee_has_attribute(LLVMValueRef call, LLVMAttributeIndex index, const char *name);
