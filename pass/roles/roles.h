/* Tells test code from the code under test, by the source path and name of each function. */
#pragma once

#include "protocol/module.h"

#include <llvm-c/Core.h>

struct roles;

/* Reads SYMSAN_ROOT and the overrides in its symtest.ini. Gives the same roles before and after
 * optimisation. */
struct roles *roles_create(LLVMModuleRef module);
void roles_destroy(struct roles *roles);

/* Where a function or an instruction is in the source. The strings live as long as `roles`. */
struct source_place {
  const char *file;     /* absolute, without . or ..; "" if there is no debug information */
  const char *function; /* its linkage name */
  unsigned line;
  enum role role;
};

struct source_place place_of_function(struct roles *roles, LLVMValueRef function);

/* A global variable's `function` is "". String literals have a place too. */
struct source_place place_of_global(struct roles *roles, LLVMValueRef global);

/* Looks through inlined system code to the innermost line that is not; an instruction with no
 * location takes its function's. */
struct source_place place_of_instruction(struct roles *roles, LLVMValueRef instruction);
