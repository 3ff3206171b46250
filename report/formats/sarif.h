/* findings.sarif: the findings in SARIF 2.1.0, for GitHub code scanning. */
#pragma once

#include "model/results.h"

/* Appends the content of the file. Returns null or a message. */
char *sarif_render(const struct results *results, struct bytes *sink);
