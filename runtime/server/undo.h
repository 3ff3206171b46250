/* What a run in place changes outside its memory, and the snapshot therefore does not restore:
 * descriptors that it opens, anonymous memory that it maps, and its signal mask. The notes here lie
 * in the snapshot's pages, so each run starts with none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void undo_note_open(void);
void undo_note_signal_mask(void);

/* Does an mmap, munmap or mprotect, and returns true; or false if it could not be undone. */
bool undo_mapping_call(long number, const long arguments[static 5], long *result);

/* After a run: unmaps what it mapped, closes what it opened, and puts this mask back in force. */
void undo_run(const uint64_t *signal_mask);
