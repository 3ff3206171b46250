/* From invocations to inputs that are ready to be explored. */
#pragma once

#include "engine/inputs.h"
#include "engine/workspace.h"
#include "support/table.h"

/* Probes what each invocation offers, or only the offers with these keys if `keys` is not null.
 * Every input leads itself. */
inputs_t survey_find_inputs(const struct workspace *workspace, const invocations_t *invocations,
                            const struct table *keys);

/* Parks origins for the leaders and takes their baselines, in every mode up to `last`. Skips
 * those that do not behave the same each time. */
void survey_take_baselines(const struct workspace *workspace, const inputs_t *inputs,
                           enum mode last);

/* Walks the program of `count` inputs, which must share it, and calls `visit` for each leader among
 * them with an origin parked. Skips those that it does not come to. One that has an origin
 * already needs no walk. */
void survey_visit(const struct workspace *workspace, struct input **inputs, size_t count,
                  enum mode mode, void (*visit)(struct input *input, void *context), void *context);

/* How many inputs from `first` on belong to its invocation. */
size_t survey_invocation_size(const inputs_t *inputs, size_t first);

void survey_close_origin(const struct workspace *workspace, struct input *input, enum mode mode);
