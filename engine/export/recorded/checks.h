/* Writes a recorded call into a draft, once it has been spelt, with the expressions that are worth
 * checking after it. The memory is left at the end of the call. */
#pragma once

#include "engine/export/recorded/writer.h"

/* Whether its result must have a variable, to be looked into or freed. */
bool check_needs_variable(struct writer *writer, size_t index);

/* Adds a call whose result gets no variable. */
void check_call(struct writer *writer, size_t index, const char *code);

/* To follow the line that gives its result to this variable. */
void check_result(struct writer *writer, size_t index, const char *name);

/* To follow either. `addresses` has, for each argument that is a pointer or a reference, a pointer
 * expression with no effect, or null. */
void check_arguments(struct writer *writer, size_t index, const char *const *addresses);

/* The member of a union that these bytes most likely are, or null. */
const struct member *member_in_use(const struct memory *memory, const struct type *type,
                                   const uint8_t *bytes);
