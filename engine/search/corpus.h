/* The entries of all inputs, and which of them to work on next. Only the scheduler's thread uses
 * it. An entry lives as long as the corpus, so tasks can hold on to one. */
#pragma once

#include "engine/search/task.h"
#include "support/table.h"

typedef VEC(struct entry *) entries_t;

enum { FAMILY_MAX_TOKENS = 512 };

/* What the inputs that are read by the same code have in common. */
struct family {
  entries_t entries;
  struct token tokens[FAMILY_MAX_TOKENS]; /* only ever added to */
  size_t token_count;
  size_t ordinary; /* how many of its originals are not promising */
  struct table known_tokens;
};

/* One leading input's part of the corpus. */
struct stock {
  struct input *input;
  struct family *family;
  entries_t entries;
  entries_t untraced;           /* some of the entries, and steps */
  entries_t unchecked[2];       /* ordinary and promising entries that wait for the sanitizers */
  size_t step_count, promising; /* of the untraced: steps, and promising entries */
  size_t rank;            /* 0 if its original is promising; otherwise from 1, within its family */
  enum nearness nearness; /* that of its nearest entry */
  uint64_t runs_in_place, forks; /* the latter among the former */
  /* How much longer its work takes than its price says, as when a test spends its time in libc or
   * on files. It comes from the clock, so with --runs it must play no part. */
  double slowness;
};

/* A site that has resisted the cheap stages, with the cheapest entry that comes to it. */
struct resistance {
  uint32_t site, insisted;
  uint64_t count;
  struct entry *witness;
};

struct corpus {
  struct knowledge knowledge;
  struct entry **cheapest; /* for each site */
  enum nearness *nearness; /* for each site */
  VEC(struct stock) stocks;
  struct table stock_of; /* for an input's id, an index */
  VEC(struct family *) families;
  entries_t all;
  VEC(struct resistance) resistances;
  struct table resistance_of; /* for a site, an index plus 1 */
  uint64_t directions, finds;
};

/* Takes `nearness`. */
void corpus_init(struct corpus *corpus, const inputs_t *inputs, uint32_t site_count,
                 enum nearness *nearness);
/* Makes each input's original its first entry. */
void corpus_add_originals(struct corpus *corpus);
void corpus_free(struct corpus *corpus);

struct stock *corpus_stock_of(const struct corpus *corpus, const struct input *leader);

/* Takes over what a task found, and returns what that is worth: about 1 for a new direction. */
double corpus_absorb(struct corpus *corpus, struct stock *stock, struct task *task);

/* Each fills in the entries that a task is to work on. */
void corpus_plan_solve(struct stock *stock, struct task *task);
void corpus_plan_mutate(struct stock *stock, struct task *task);
void corpus_plan_checks(struct stock *stock, struct task *task);

/* The resistance that most deserves another try, or null. */
struct resistance *corpus_next_resistance(struct corpus *corpus, const struct sites *sites);
