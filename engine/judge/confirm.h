/* From suspects to findings. */
#pragma once

#include "engine/judge/verdict.h"

/* Shrinks each suspect's input and sees its fault again in new processes; one that does not repeat
 * stays unconfirmed. Then marks the suppressed ones, and sorts them all, confirmed ones first. */
void confirm_suspects(const struct workspace *workspace, suspects_t *suspects, bool shrink);
