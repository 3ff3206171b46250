/* Shares a corpus with fuzzers that run beside us, through the directories of --corpus.
 *
 * One that holds NAME/queue is AFL++'s: we read each queue, and write symtest/queue as another of
 * its instances would. Any other is libFuzzer's, and we read and write its own files. Files are
 * only ever added, and each appears whole. */
#pragma once

#include "support/bytes.h"

struct exchange;

/* Makes the directories that are missing. Returns null, or which of them cannot be used and why. */
char *exchange_check(const strings_t *directories);

struct exchange *exchange_open(const strings_t *directories);

/* Adds a warning for each directory that could not be written. */
void exchange_close(struct exchange *exchange, strings_t *warnings);

/* The bytes must last as long as the exchange. */
void exchange_give(struct exchange *exchange, const struct bytes *content);

/* Calls `take` for each content that has turned up since the last time, and is new to us. */
void exchange_poll(struct exchange *exchange, void (*take)(const struct bytes *, void *context),
                   void *context);
