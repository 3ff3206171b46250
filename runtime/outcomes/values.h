/* Reads an observable of protocol/outcomes.h. Any pointer may be wild or dangling, so memory is
 * checked before it is read, and under ASan only what that says is valid counts. */
#pragma once

#include "protocol/outcomes.h"

#include <stddef.h>

struct observed_value {
  uint8_t flags; /* enum value_flag */
  uint16_t size;
  uint64_t rest; /* a hash of what does not fit */
  uint8_t bytes[OUTCOME_VALUE_BYTES + sizeof(uint64_t)];
};

/* The program has run since the last read, and may have unmapped something. */
void values_forget_pages(void);

void value_read(struct observed_value *value, const struct observable *observable,
                const uint64_t words[OBSERVED_WORDS]);

/* Reads the mangled name of the type of an _Unwind_Exception; nothing if that is not known. */
void value_read_exception(struct observed_value *value, const void *exception);

/* Or build one from pieces. */
void value_start(struct observed_value *value);
void value_append(struct observed_value *value, const void *bytes, size_t size);
void value_finish(struct observed_value *value);
