/* results.json: all of a run's results, stored for `symtest merge` to read again. */
#pragma once

#include "model/results.h"

#define RESULTS_JSON_NAME "results.json"

char *results_json_render(const struct results *results, struct bytes *sink);
/* Reads the results in an output directory. Returns null or a message. */
char *results_json_load(const char *directory, struct results *results);
