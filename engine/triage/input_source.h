/* Spells an input that is a number, or an array of numbers, as the test's source would:
 * `months = 0`, `shipping = Shipping::Freight`, `prices = {500, 300}`. The name and the type are
 * those of the parameter that it is passed as. */
#pragma once

#include "engine/execute/executors.h"
#include "model/type.h"

/* Gives the unchanged input and the candidate, which the caller frees; `before` may be null. Both
 * are left alone if the input is a text or a file. It runs the target twice. */
void input_as_source(const struct executors *executors, const struct target *target,
                     const struct bytes *candidate, char **before, char **after);

/* One version of an input. A long array is shown from a little before it differs from `other`.
 * The parameter's name and type may be null; the type is that of one element. */
char *input_spell(const struct input *input, const struct member *parameter,
                  const struct bytes *bytes, const struct bytes *other);
