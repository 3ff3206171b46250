/* What would make a reader wonder at a sequence, though it runs cleanly. */
#pragma once

#include "engine/api/sequence.h"

/* Whether it has a scripted callback, much data that is not printable, a step that does again what
 * was just done, or one that has no object in common with any other. */
bool sequence_is_puzzling(const struct api *api, const sequence_t *sequence);

/* Whether a step is given a part of an object that has been emptied or loaded anew since. A library
 * with its own pool of memory hides that from the sanitizers. */
bool sequence_uses_stale_part(const sequence_t *sequence);

/* Whether the step has changed its first object. */
bool sequence_step_changes(const sequence_t *sequence, size_t at, const struct sequence_log *log);

/* The calls that a lax library lets pass, and that a test should not pin down: one that succeeds
 * with a number for its `array`, that changes an object which it is given twice, that uses a
 * stale part, or that takes odd bytes on trust. Set-up that fails counts too. */
size_t sequence_count_misuses(const sequence_t *sequence, const struct sequence_log *log);

/* Whether the last step makes something of odd bytes that an earlier one took on trust. What it
 * makes is unspecified. */
bool sequence_succeeds_by_abuse(const sequence_t *sequence, const struct sequence_log *log);

/* Whether the run had a doubt about any step but the last. */
bool sequence_has_doubtful_setup(const sequence_t *sequence, const struct sequence_log *log);

bool sequence_ends_by_throwing(const sequence_t *sequence, const struct sequence_log *log);
