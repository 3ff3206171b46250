/* Guesses which arguments of a call are buffers, lengths and indices. */
#pragma once

#include "pass/boundary/unit.h"

enum { NO_BUFFER = 0, BUFFER_OF_UNKNOWN_SIZE = -1 };

/* The size in bytes of the buffer that an argument points to. Structs, and what the library
 * returned, are no buffers; nor is an argument that the call does not have. */
int64_t argument_buffer_size(struct unit *unit, LLVMValueRef call, int index);

/* Whether a constant argument may be the length of a buffer in the same call. */
bool argument_may_be_length(struct unit *unit, LLVMValueRef call, int index);

/* Whether the call has an argument that may be an index, and that the test's source fixes. */
bool arguments_have_constant_index(struct unit *unit, LLVMValueRef call);
