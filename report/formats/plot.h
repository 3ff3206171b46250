/* Lays out the plots of index.html, whose template draws them as SVG. */
#pragma once

#include "model/results.h"

#include <jansson.h>

/* Each is JSON's null if there are too few points. */
json_t *plot_run(const struct results *results);
json_t *plot_commits(const struct results *results);
