/* How a test spells the arguments of a sequence, where that differs from a finding's program: files
 * come from small helpers, blocks are of a modest size, and nothing draws
 * a warning from a strict compiler. */
#pragma once

#include "engine/api/call_printer.h"

/* A test that is to show a fault keeps its arrays at their exact size. */
void arguments_print_for_tests(struct call_printer *printer, bool faults);

/* Adds the definition of a helper, from templates/export, and returns its name. */
const char *arguments_use_helper(struct call_printer *printer, const char *name);

/* A stub's definition, with no parameter left unused. The caller frees it. */
char *arguments_quiet_stub(const char *definition);
