/* The two values of a comparison in test code: whether they are equal, and how they are shown. */
#pragma once

#include "protocol/properties.h"

#include <stdbool.h>

struct side {
  enum side_form form;
  uint64_t value, size;
};

/* Makes every kind of text SIDE_BYTES. False if the side is null, as after a failure, or is not all
 * there to be read. */
bool side_open(struct side *side);

/* For open sides that are no objects. */
bool sides_are_equal(const struct side sides[2]);

/* Fills in the log's `sides`, and what goes with them. Only ASan knows where objects end, so in
 * other variants they seem empty. */
void sides_describe(const struct side sides[2], struct property_log *log);
