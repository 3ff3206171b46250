/* Prints a program as the body of a C or C++ function: its calls, the variables that they need, and
 * assertions of what was observed. */
#pragma once

#include "engine/export/print/request.h"
#include "engine/export/refusal.h"

/* Adds the statements. Returns why the program cannot be printed, if it cannot. */
struct refusal print_program(const struct print_request *request, statements_t *statements);

void statements_free(statements_t *statements);
