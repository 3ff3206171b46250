/* Finds the input that each stored case belongs to in today's tests. */
#pragma once

#include "engine/corpus/store.h"
#include "engine/execute/inventory.h"

/* How sure it is that an input is a case's own, from least to most. */
enum likeness {
  LIKENESS_NONE,
  /* Guesses: the case's input has gone, and this one may have taken its place. */
  LIKENESS_SAME_ORIGIN,  /* as after an edit to a literal */
  LIKENESS_SAME_CONTENT, /* as after a test's function is renamed */
  /* The case's own input. */
  LIKENESS_OTHER_TEST,  /* the same key and source, as after a test is renamed */
  LIKENESS_TEST_UNSEEN, /* it stands for all inputs of the case's test, which was not looked into */
  LIKENESS_EDITED,      /* a file or standard input of the same name, in the same test */
  LIKENESS_OTHER_RUN,   /* the same key in the same test, which starts its program several times */
  LIKENESS_SAME_ID,
};

struct matched_case {
  struct stored_case *stored;
  struct inventory_item *item;  /* null if the case is stale: its input has gone */
  struct inventory_item *guess; /* for a stale case, the likeliest successor; or null */
  enum likeness likeness;       /* of either */
};

typedef VEC(struct matched_case) matched_cases_t;
typedef VEC(struct inventory_item *) item_list_t;

/* The result is in the order of the cases, and points into both arguments. */
matched_cases_t match_cases(const cases_t *cases, const struct inventory *inventory);

/* The other items that are the case's input too, in other runs or other tests. */
item_list_t match_others(const struct matched_case *matched, const struct inventory *inventory);

/* Whether the input can take the case's bytes just as they are. */
bool case_fits(const struct stored_case *stored, const struct input *input);

/* The target of the case's own input, if that is in use; otherwise null. */
static inline struct target *matched_target(const struct matched_case *matched) {
  return matched->item && inventory_is_representative(matched->item) ? matched->item->own : NULL;
}

/* Why the case cannot be run, in words; or null if it can. The caller frees it. */
char *matched_why_not_run(const struct matched_case *matched);
