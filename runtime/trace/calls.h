/* The arguments of variadic calls, whose labels lie in the shadow of the places they are read from.
 */
#pragma once

#include "runtime/trace/state.h"

/* A va_list of the x86-64 System V ABI. */
struct variadic {
  uint32_t integer_offset, float_offset;
  const uint8_t *stack, *registers;
};

/* Steps past an argument of up to 8 bytes, and returns where it is. */
const uint8_t *variadic_next(struct variadic *list, bool is_float) SHARED(variadic_next);
