/* The plan of an export: what is to become of each case, a test or a reason why there is none. The
 * steps in export.c fill it in, one after the other. */
#pragma once

#include "engine/corpus/matching.h"
#include "engine/export/directory.h"
#include "engine/export/options.h"
#include "engine/export/refusal.h"
#include "engine/export/test.h"
#include "model/finding.h"

struct exported_case {
  struct stored_case *stored;
  const struct inventory_item *item; /* null if it is stale, or was made here */
  struct target *target;             /* null if it cannot be run */
  goals_t goals;                     /* that it reaches, and the project's own tests do not */
  goals_t offered;   /* mutants that it kills, for which simpler cases are to be made of it */
  goals_t old_kills; /* that its committed test was written for; they have no sites */
  bool ends_well;    /* see goals.h. That is not known of a sequence */
  uint32_t calls;    /* how many it takes to reach them */
  bool is_measured;  /* for those three; see examine_goals */

  bool committed;    /* the directory has it already */
  bool had_script;   /* and a script for it */
  bool chosen;       /* the directory is to have it */
  bool is_contrived; /* it is worth having only for code that no other reaches */
  bool is_spent;     /* simpler cases have been made from it */
  char *difference;  /* if it shows one, a sentence that starts with the function */
  bool fails;        /* it shows an open finding, of this class: */
  enum fault_class fault_class;
  struct frame place; /* of that finding; otherwise it has just the function of its reason */

  unsigned attempts;          /* at a draft */
  struct test *test;          /* if one has worked */
  bool wants_script;          /* in place of that */
  bool has_script, has_calls; /* in a unit of the directory */
  struct test_goal reason;    /* that its purpose names; or all zero */
  char *name;
  size_t number_length;          /* of the "_2" that ends that, if another case has the rest too */
  char *purpose;                 /* a sentence, for the test's comment */
  char *circumstance;            /* words for its name, after "when"; or null */
  struct refusal refusal;        /* why it has no test */
  struct refusal script_refusal; /* why it has no script, though its kind of input allows one */
};

typedef VEC(struct exported_case *) case_list_t;

struct export_plan {
  const struct export_options *options;
  struct export_directory *directory;
  VEC(struct exported_case) cases;
  VEC(struct stored_case *) made; /* the cases that the export itself has made */
  struct table known;             /* the keys of the goals that need no test */
  struct table favoured;          /* see favour.h */
  bool prefers_new_calls;         /* likewise */
  size_t max_tests;               /* new ones; 0 for no limit */
  bool is_complete;               /* the directory needs no new ones: see fingerprint.h */
};

static inline bool exported_case_has_test(const struct exported_case *exported) {
  return exported->has_script || exported->has_calls;
}

/* Whether it is exported as it is, whatever it reaches. */
static inline bool exported_case_is_pinned(const struct exported_case *exported) {
  return exported->committed || exported->stored->finding || exported->difference;
}

static inline bool exported_case_awaits_draft(const struct exported_case *exported) {
  return exported->chosen && !exported->attempts && !exported->refusal.reason;
}

/* Whether it has a test, or is set to get one. */
bool exported_case_is_written(const struct exported_case *exported);

/* Whether its calls may be a row or a block of a test that has others. Those would share a fixture,
 * and a finding's test must fail alone. */
bool exported_case_can_share_test(const struct exported_case *exported);

/* Those of its test, if that has been measured. */
const goals_t *exported_case_goals(const struct exported_case *exported);

static inline const struct site_info *plan_site(const struct export_plan *plan, uint32_t site) {
  return sites_at(plan->options->sites.of[VARIANT_COVERAGE], site);
}

/* What the goals that are not among the `reached` keys are worth. */
size_t plan_gain(const struct export_plan *plan, const goals_t *goals, const struct table *reached);

/* Whether a function's entry or a branch is among those. */
bool plan_gains_code(const struct export_plan *plan, const goals_t *goals,
                     const struct table *reached);

/* Makes the site no goal, to reach or to kill. */
void plan_leave_out(struct export_plan *plan, uint32_t site);

/* Null if there is none with that id. */
struct exported_case *plan_find(const struct export_plan *plan, const char *id);

/* Takes a case, and returns its place in the plan; or that of an equal one. Others may move. */
struct exported_case *plan_add(struct export_plan *plan, struct stored_case stored,
                               struct target *target);

/* Notes that a unit of the directory has a test of the case. */
void exported_case_found_in(struct exported_case *exported, const json_t *unit);

/* Reads `old_kills` from the case's test in the manifest. */
void exported_case_recall_kills(struct exported_case *exported, const json_t *test);

/* Adds the case's test to a unit. */
void exported_case_register(struct exported_case *exported, json_t *unit, const char *script);

void export_plan_free(struct export_plan *plan);
