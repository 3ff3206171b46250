/* The drafts that one recording gives, from the one that reads best to the one that is surest. */
#pragma once

#include "engine/export/recorded/recording.h"

/* Fills an empty draft with the request's attempt. The program must be typed. */
struct refusal attempt_draft(const struct recording *recording, struct draft *draft);
