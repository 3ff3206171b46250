/* Finds the objects that hold the input or a copy of it, and lists them in call_summary.holders.
 * Without ASan it finds none, as only ASan knows where objects begin and end. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With a null `input`, nothing counts as a copy in this run. */
void input_copies_begin(const uint8_t *input, size_t size);

void input_copies_add(const void *address);

/* Looks at a call's pointer arguments, and at what the first fields of their objects point to. */
void input_copies_search(const uint64_t *arguments, unsigned pointers);
