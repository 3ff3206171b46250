/* Traces loads, stores, atomics and address arithmetic, and tells the runtime where the local and
 * global buffers are, for its bounds queries. */
#pragma once

#include "pass/trace/body.h"

void trace_address(struct body *body);
void trace_load(struct body *body);
void trace_store(struct body *body);
void trace_atomic(struct body *body);

bool is_static_alloca(LLVMValueRef instruction);
/* Sets up the labels of a local variable. Call it once the alloca has been copied. */
void begin_local(struct body *body, LLVMValueRef alloca);
/* Registers each global buffer whose address the current instruction hands on. */
void note_escaping_globals(struct body *body);
