/* Finds the objects that hold the input, for the summary. Without ASan it finds none, as only ASan
 * knows where objects begin and end. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With a null `input`, nothing counts as a holder in this run. */
void holders_begin(const uint8_t *input, size_t size);

void holders_add(const void *address);

/* Looks at a call's pointer arguments, and at what the first fields of their objects point to. */
void holders_search(const uint64_t *arguments, unsigned pointers);
