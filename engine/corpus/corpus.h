/* The corpus: the candidates that are worth changing further, in a queue for each target. One
 * thread at a time uses it. An entry lives as long as the corpus, so tasks can hold on to one. */
#pragma once

#include "engine/corpus/feedback.h"
#include "engine/corpus/proximity.h"
#include "engine/corpus/rarity.h"
#include "engine/corpus/shape.h"
#include "engine/execute/target.h"
#include "support/table.h"

/* Bytes of a candidate that one of its branches reads as a number. */
struct field {
  uint32_t offset, size;
};

typedef VEC(struct field) fields_t;

/* A word for the mutator's dictionary: bytes that the solver put in, and that led somewhere new. */
struct token {
  uint8_t size, bytes[TOKEN_MAX_BYTES];
};

typedef VEC(struct token) tokens_t;

/* A candidate that a task found interesting, and offers to the corpus. */
struct find {
  struct bytes bytes;
  uint64_t cost;
  VEC(struct hit) hits;
  bool unsanitized;      /* it has yet to run under the sanitizers */
  bool is_reduced;       /* see search/shape/reduction.h */
  uint32_t recount_gain; /* the directions that it adds in the coverage variant alone */
  uint32_t changed_at;   /* where it first differs from its parent */
};

/* A candidate that adds no coverage, but gets one comparison further, as by one more letter of a
 * keyword. As an entry it is traced once, and never mutated. */
struct partial {
  struct bytes bytes;
  bool is_lead; /* new code or new keys are likely to lie just beyond */
};

/* Tasks may read `bytes` and `cost` while they run, since those never change. */
struct entry {
  struct bytes bytes;
  uint64_t cost;
  struct target *target;
  fields_t fields;    /* from its first trace */
  struct shape shape; /* likewise */
  struct rarity rarity;
  uint32_t cheapest_at;     /* the number of sites that no cheaper entry passes */
  uint32_t changed_at;      /* as in struct find */
  uint32_t new_site;        /* the first that it added, or SITE_UNKNOWN */
  uint32_t traces;          /* how often it has been traced */
  uint64_t mutated;         /* the work spent on mutating it */
  enum proximity proximity; /* of the nearest site that it passes */
  bool promising;           /* it took a new direction, or a far cheaper way to a known one */
  bool unsanitized;
  uint8_t paddings;         /* see padding_traces_wanted */
  bool is_cut_short;        /* see search/windows.h */
  bool is_partial, is_lead; /* see struct partial */
};

typedef VEC(struct entry *) entries_t;

/* What the targets that are read by the same function share. */
struct family {
  entries_t entries;
  struct token tokens[FAMILY_MAX_TOKENS]; /* only ever added to, so tasks may read them */
  size_t token_count;
  struct fragment *fragments; /* likewise, with room for FAMILY_MAX_FRAGMENTS; or null */
  size_t fragment_count;
  tokens_t words;     /* of the library: see pass/coverage/words.h */
  struct table known; /* the hashes of the tokens and fragments */
  size_t ordinary;    /* how many of its unchanged inputs are not promising */
};

/* One target's part of the corpus. */
struct queue {
  struct target *target;
  struct family *family;
  entries_t entries;
  entries_t untraced;              /* entries and partial matches that wait for a first trace */
  size_t partial_count, promising; /* how many of those are partial, and how many promising */
  entries_t unsanitized[2];        /* ordinary and promising entries that wait for the sanitizers */
  size_t rank; /* 0 if its unchanged input is promising; otherwise from 1, within its family */
  enum proximity proximity; /* of its nearest entry */
};

struct corpus {
  struct feedback feedback;
  uint32_t *entries_at;      /* for each site, how many entries pass it */
  struct entry **cheapest;   /* for each site, the entry that passes it with least work */
  enum proximity *proximity; /* for each site */
  VEC(struct queue) queues;  /* in the order of the targets. They never move */
  struct table queue_of;     /* for an input's id, an index */
  VEC(struct family *) families;
  struct table family_of; /* for a target's family, an index plus 1 */
  entries_t all;
  uint64_t directions; /* that its entries take */
  uint64_t finds;      /* entries that added one */
};

/* An empty one. The corpus takes `proximity`. */
void corpus_init(struct corpus *corpus, size_t max_targets, uint32_t site_count,
                 enum proximity *proximity);
void corpus_free(struct corpus *corpus);

/* Gives the target a queue, with its unchanged input as the first entry. */
struct queue *corpus_add_target(struct corpus *corpus, struct target *target);

struct queue *corpus_queue_of(const struct corpus *corpus, const struct target *target);

/* Makes the find an entry, and takes its bytes, if it adds anything. Returns the reward for that:
 * 1 for one new direction, and 0 if it is not kept. */
double corpus_add_find(struct corpus *corpus, struct queue *queue, struct find *find);

/* Takes the bytes as a partial match, unless too many are waiting already. */
void corpus_add_partial(struct corpus *corpus, struct queue *queue, struct partial *partial,
                        uint64_t cost);

/* Puts the entry back among those that wait for a trace. */
void corpus_trace_again(struct queue *queue, struct entry *entry);

void corpus_add_token(struct queue *queue, const struct token *token);

/* Takes the shape for an entry that has none. Its spans become fragments for the family. */
void corpus_add_shape(struct queue *queue, struct entry *entry, struct shape *shape);

/* Whether it is the test's own input. */
bool entry_is_original(const struct entry *entry);

/* The work of one run of an entry. Its size counts too, as that spreads changes thin. */
double entry_work(const struct entry *entry);
