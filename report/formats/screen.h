/* What symtest prints on the terminal about its results. */
#pragma once

#include "model/results.h"

#include <stdio.h>

/* The screen that ends a run. It shows the results' error too. With `verbose`, it has every finding
 * in full, and says where the search had trouble. */
void report_print(const struct results *results, const char *out, bool verbose, FILE *stream);

/* A finding's place, input, stack and replay command, as that screen shows them. */
void report_print_finding(const struct results *results, const struct finding *finding,
                          FILE *stream);

/* The inputs, for `symtest list`. */
void report_print_inputs(const struct results *results, FILE *stream);
