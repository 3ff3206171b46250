/* summary.json: the verdict and every figure, for scripts. While "format" stays the same, keys are
 * only ever added. */
#pragma once

#include "model/results.h"

/* Appends the content of the file. Returns null or a message. */
char *summary_json_render(const struct results *results, struct bytes *sink);
