/* history.jsonl: one line for each commit, oldest first. A file that cannot be read whole is never
 * written. Functions return null or a message. */
#pragma once

#include "model/results.h"
#include "support/table.h"

struct history_line {
  struct milestone milestone;
  char *text; /* as it was read, with any members that a later release added */
};

/* All zero is an empty one. */
struct history {
  VEC(struct history_line) lines;
  struct table positions; /* a commit's hash to 1 + its index */
};

/* Records results that have coverage in history.jsonl, and fills in their revision and ancestors.
 */
char *report_history(struct results *results, const char *out);

/* Adds the history in an output directory, if it has one. Of two lines for one commit, the one with
 * more coverage stays, so a merge's line wins over a shard's. */
char *history_load(struct history *history, const char *directory);
char *history_save(struct history *history, const char *out);
void history_free(struct history *history);

/* Orders revisions from old to new. */
int revision_compare(const struct revision *a, const struct revision *b);
