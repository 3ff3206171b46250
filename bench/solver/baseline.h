/* Z3 alone, as a concolic engine would use it. */
#pragma once

#include "bench/solver/workload.h"

/* Writes a status for each of the recording's queries. Each has 50 ms. */
void baseline_solve(const struct recording *recording, enum mode mode, struct answer *answers);
