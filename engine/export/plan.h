/* The plan of an export: what is to become of each case, a test or a reason why there is none. The
 * steps in export.c fill it in, one after the other. */
#pragma once

#include "engine/corpus/matching.h"
#include "engine/export/directory.h"
#include "engine/export/options.h"
#include "engine/export/refusal.h"

struct exported_case {
  struct stored_case *stored;
  const struct inventory_item *item; /* null if it is stale */
  struct target *target;             /* null if it cannot be run */
  bool committed;                    /* the directory has it already */
  bool chosen;                       /* the directory is to have it */
  bool fails;                        /* it shows an open finding */
  bool leaks; /* that finding is a leak, which validation does not look for */
  bool has_script, has_calls;
  bool is_weak; /* its script asserts only an exit status, so its calls are wanted too */
  char *name;
  char *purpose;                 /* a sentence, for the test's comment */
  struct refusal refusal;        /* why it has no test */
  struct refusal script_refusal; /* why it has no script, though its kind of input allows one */
  VEC(uint32_t) sites;           /* that it reaches and the project's own tests do not */
  uint32_t calls;                /* how many it takes to reach them */
};

struct export_plan {
  const struct export_options *options;
  struct export_directory *directory;
  VEC(struct exported_case) cases; /* in the order of their ids */
};

static inline bool exported_case_has_test(const struct exported_case *exported) {
  return exported->has_script || exported->has_calls;
}

/* Notes that a unit of the directory has a test of the case. */
void exported_case_found_in(struct exported_case *exported, const json_t *unit);

/* Adds the case's test to a unit. */
void exported_case_register(struct exported_case *exported, json_t *unit, const char *script);

void export_plan_free(struct export_plan *plan);
