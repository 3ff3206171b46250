/* Passes labels across calls. The hooks are declared in protocol/hooks.h. */
#pragma once

#include "runtime/arch/variadic.h"
#include "runtime/trace/state.h"

/* Steps past a variadic argument, and returns its address. Its label is in shadow memory there. */
const uint8_t *variadic_next(struct arch_va_list *list, bool is_float) SHARED(variadic_next);
