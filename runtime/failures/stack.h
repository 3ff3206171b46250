/* Call stacks, in the form that the sanitizers report them. They are empty in other variants. */
#pragma once

#include "protocol/failures.h"

#include <stdbool.h>

enum { STACK_MAX_FRAMES = 48 };

struct stack {
  unsigned count;
  uintptr_t returns[STACK_MAX_FRAMES];
};

bool stack_can_capture(void);

/* It starts at the frame that `first` is a return address in. */
void stack_capture(struct stack *stack, const void *first);

void stack_print(const struct stack *stack, char text[FAILURES_STACK_BYTES]);
