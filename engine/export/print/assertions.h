/* Asserts what the library was seen to do. What would differ in another process is left out:
 * addresses, times, and bytes that were never written. */
#pragma once

#include "engine/export/print/printer.h"

/* Asserts the value of a number or pointer. Says whether there was anything to assert. */
bool assert_value(struct printer *printer, enum statement_role role, const char *expression,
                  const struct type *type, uint64_t value);

/* After a call: finds the lvalues that can now be reached and, unless `quietly`, asserts what has
 * changed in them. */
void assert_changes(struct printer *printer, bool quietly);
