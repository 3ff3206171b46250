/* The layout of va_list in the x86-64 System V ABI. Tracing needs the address of each variadic
 * argument, to find its label in shadow memory, and va_arg gives only the value. */
#pragma once

#include "runtime/arch/machine.h"

#include <stdbool.h>
#include <stdint.h>

struct arch_va_list {
  uint32_t integer_offset, float_offset; /* of the next argument, in `registers` */
  const uint8_t *stack;                  /* the next argument that was passed on the stack */
  const uint8_t *registers;              /* where the callee saved its argument registers */
};

/* The saved registers are six integer ones of 8 bytes, and then eight SSE ones of 16. */
enum { ARCH_VA_INTEGER_BYTES = 48, ARCH_VA_REGISTER_BYTES = 176 };

/* Steps past an argument of up to 8 bytes, and returns where it is. */
static inline const uint8_t *arch_va_next(struct arch_va_list *list, bool is_float) {
  uint32_t *offset = is_float ? &list->float_offset : &list->integer_offset;
  if (*offset >= (is_float ? ARCH_VA_REGISTER_BYTES : ARCH_VA_INTEGER_BYTES))
    return (list->stack += 8) - 8;
  const uint8_t *place = list->registers + *offset;
  *offset += is_float ? 16 : 8;
  return place;
}

/* The arguments with which to print one value by a printf directive of any type. Integers and
 * doubles go in different registers, so the directive takes the one that it wants. */
#define ARCH_INTEGER_OR_DOUBLE(integer, real) (integer), (real)
