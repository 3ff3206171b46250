/* Shares a corpus with fuzzers that run beside us, through the directories of --corpus.
 *
 * One that holds NAME/queue is AFL++'s: we read each queue, and write symtest/queue as another of
 * its instances would. Any other is libFuzzer's, and we read and write its own files. Files are
 * only ever added, and each appears whole. */
#pragma once

#include "support/bytes.h"

struct fuzzer_sync;

/* Makes the directories that are missing. Returns null, or which of them cannot be used and why. */
char *fuzzer_sync_check(const strings_t *directories);

struct fuzzer_sync *fuzzer_sync_open(const strings_t *directories);

/* Adds a warning for each directory that could not be written. */
void fuzzer_sync_close(struct fuzzer_sync *sync, strings_t *warnings);

/* The bytes must last until fuzzer_sync_close. */
void fuzzer_sync_give(struct fuzzer_sync *sync, const struct bytes *content);

/* Calls `take` for each content that has turned up since the last time, and is new to us. */
void fuzzer_sync_poll(struct fuzzer_sync *sync, void (*take)(const struct bytes *, void *context),
                      void *context);
