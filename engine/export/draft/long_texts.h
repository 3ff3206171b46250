/* A text that is mostly one piece many times over is built by the test, and not spelt out:
 *
 *   parse(repeated_text("", "[", 1001, ""))
 */
#pragma once

#include "engine/export/draft/draft.h"

/* The helper has one buffer, so only the draft's first such text is replaced, in all its places. */
void draft_shorten_long_text(struct draft *draft);
