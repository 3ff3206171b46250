/* Items are matched by name: the second test called "a" in one run is the second "a" in another.
 * Items are moved out of a copy of each part, so the parts themselves do not change. */
#include "report/combine.h"

#include "report/coverage/hit_counts.h"
#include "report/history/history.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <sys/param.h>

#define SWAP(a, b)                                                                                 \
  do {                                                                                             \
    __typeof__(a) swapped = (a);                                                                   \
    (a) = (b);                                                                                     \
    (b) = swapped;                                                                                 \
  } while (0)

/* Moves an item to the end of a VEC. */
#define TAKE(vec, item)                                                                            \
  do {                                                                                             \
    VEC_PUSH(vec, *(item));                                                                        \
    memset(item, 0, sizeof *(item));                                                               \
  } while (0)

struct combiner {
  struct results *all;
  struct table positions; /* an item's key to 1 + its index in its list */
  struct table repeats;   /* how often each name was met in this part */
  VEC(size_t) inputs;     /* where this part's inputs went */
};

static void combine_hits(struct hits *all, struct hits run) {
  bool needs_none = (all->after && !all->needs_failure) || (run.after && !run.needs_failure);
  *all = (struct hits){MAX(all->before, run.before), MAX(all->after, run.after),
                       !needs_none && (all->after || run.after)};
}

void combine_coverage(struct results *all, const struct results *run) {
  VEC_EACH (source, &run->files) {
    struct file_coverage *file = coverage_file(all, text_or(source->path, ""));
    file->digest = source->digest;
    VEC_EACH (function, &source->functions)
      combine_hits(&coverage_function(file, text_or(function->name, ""), function->line)->hits,
                   function->hits);
    VEC_EACH (counted, &source->lines) {
      struct line_coverage *line = coverage_line(file, counted->number);
      combine_hits(&line->hits, counted->hits);
      for (size_t i = 0; i < counted->branches.count; i++)
        combine_hits(coverage_branch(line, i), counted->branches.items[i]);
    }
  }
}

static uint64_t name_key(const char *list, const char *first, const char *second, uint64_t number) {
  return hash_text(text_or(second, ""), hash_text(text_or(first, ""), hash_text(list, number)));
}

/* The index of the item with this name; `count`, where the caller is to add it, if it is new. */
static size_t match(struct combiner *combiner, uint64_t name, size_t count) {
  uint64_t *position =
      table_at(&combiner->positions, hash_number(++*table_at(&combiner->repeats, name), name));
  if (!*position) *position = count + 1;
  return *position - 1;
}

static void combine_test(struct combiner *combiner, struct test_result *test) {
  static const int severity[] = {
      [TEST_SKIPPED] = 0, [TEST_PASSED] = 1, [TEST_TIMED_OUT] = 2, [TEST_FAILED] = 3};
  struct results *all = combiner->all;
  size_t index = match(combiner, name_key("tests", test->name, NULL, 0), all->tests.count);
  if (index == all->tests.count)
    TAKE(&all->tests, test);
  else if (severity[test->status] > severity[all->tests.items[index].status])
    SWAP(all->tests.items[index], *test);
}

/* An input counts as explored if any run explored it. */
static void combine_input(struct combiner *combiner, struct input_result *input) {
  struct results *all = combiner->all;
  size_t index = match(combiner, name_key("inputs", input->origin, input->test, input->size),
                       all->inputs.count);
  VEC_PUSH(&combiner->inputs, index);
  if (index == all->inputs.count) {
    TAKE(&all->inputs, input);
    return;
  }
  struct input_result *kept = &all->inputs.items[index];
  if (!input->skip_reason) SWAP(kept->skip_reason, input->skip_reason);
  kept->runs += input->runs;
  kept->cases = MAX(kept->cases, input->cases); /* runs may keep the same ones */
  kept->seconds += input->seconds;
}

static void combine_new_calls(struct combiner *combiner, struct new_calls *run) {
  struct new_calls *all = &combiner->all->new_calls;
  VEC_EACH (function, &run->functions) {
    const struct frame *place = &function->place;
    size_t index = match(combiner, name_key("functions", place->function, place->file, place->line),
                         all->functions.count);
    if (index == all->functions.count)
      TAKE(&all->functions, function);
    else if (function->use < all->functions.items[index].use)
      SWAP(all->functions.items[index], *function);
  }
  all->runs += run->runs;
  all->cases = MAX(all->cases, run->cases);
}

/* Runs see many of the same calls, so those are not summed. */
static void combine_failures(struct failure_stats *all, const struct failure_stats *run) {
  all->runs += run->runs;
  all->seconds += run->seconds;
  all->cases = MAX(all->cases, run->cases);
  all->policy.catches_bad_alloc |= run->policy.catches_bad_alloc;
  for (size_t resource = 0; resource < RESOURCE_COUNT; resource++)
    for (size_t reaction = 0; reaction < REACTION_COUNT; reaction++) {
      uint64_t *calls = &all->policy.calls[resource][reaction];
      *calls = MAX(*calls, run->policy.calls[resource][reaction]);
    }
}

/* Confirmed beats unconfirmed, which beats suppressed. Between equals, a test's own input beats new
 * calls, and then the shorter wins. */
static bool is_better(const struct finding *finding, const struct finding *other) {
  if (finding->status != other->status) return finding->status < other->status;
  if (finding->cause != other->cause) return finding->cause < other->cause;
  return finding->after.size < other->after.size;
}

static void combine_finding(struct combiner *combiner, struct finding *finding) {
  struct results *all = combiner->all;
  finding->input =
      finding->input < combiner->inputs.count ? combiner->inputs.items[finding->input] : SIZE_MAX;
  size_t index = match(combiner, name_key("findings", finding->id, NULL, 0), all->findings.count);
  if (index == all->findings.count) {
    TAKE(&all->findings, finding);
    return;
  }
  struct finding *kept = &all->findings.items[index];
  if (is_better(finding, kept)) SWAP(*kept, *finding);
  kept->is_stored &= finding->is_stored;
  if (!kept->age) kept->age = finding->age;
}

static bool is_found_by_any(const struct results *all, const char *id) {
  VEC_EACH (part, &all->parts)
    if (results_find_finding(part, id)) return true;
  return false;
}

/* What any run still finds is not fixed. */
static void combine_fixed(struct combiner *combiner, const char *list, fixed_findings_t *all,
                          fixed_findings_t *run) {
  VEC_EACH (fixed, run)
    if (!is_found_by_any(combiner->all, fixed->id) &&
        match(combiner, name_key(list, fixed->id, NULL, 0), all->count) == all->count)
      TAKE(all, fixed);
}

/* Of two for one change, the one with the shorter input stays. */
static void combine_comparison(struct combiner *combiner, struct comparison_result *run) {
  struct comparison_result *all = &combiner->all->comparison;
  if (!all->extent || (run->extent && run->extent < all->extent)) all->extent = run->extent;
  if (run->runs && (!all->runs || run->unpassed.count < all->unpassed.count))
    SWAP(all->unpassed, run->unpassed);
  all->runs += run->runs;
  VEC_EACH (difference, &run->differences) {
    size_t index =
        match(combiner, name_key("differences", difference->id, NULL, 0), all->differences.count);
    if (index == all->differences.count)
      TAKE(&all->differences, difference);
    else if (difference->input.size < all->differences.items[index].input.size)
      SWAP(all->differences.items[index], *difference);
  }
  combine_fixed(combiner, "fixed since the base", &all->fixed, &run->fixed);
}

/* What any run takes for a finding is no misuse. */
static void combine_misuse(struct combiner *combiner, struct misuse *misuse) {
  struct results *all = combiner->all;
  if (is_found_by_any(all, misuse->id)) return;
  size_t index = match(combiner, name_key("misuses", misuse->id, NULL, 0), all->misuses.count);
  if (index == all->misuses.count) TAKE(&all->misuses, misuse);
}

static void combine_blockers(struct combiner *combiner, const char *list, blockers_t *all,
                             blockers_t *run) {
  VEC_EACH (blocker, run) {
    size_t index =
        match(combiner, name_key(list, blocker->place.file, blocker->cause, blocker->place.line),
              all->count);
    if (index == all->count)
      TAKE(all, blocker);
    else
      all->items[index].count += blocker->count;
  }
}

/* The runs went on side by side, so wall time is not summed. */
static void combine_stats(struct stats *all, const struct stats *run) {
  double seconds = MAX(all->seconds, run->seconds);
  schema_add(&stats_schema, run, all);
  all->seconds = seconds;
}

static void combine_part(struct combiner *combiner, struct results *run) {
  struct results *all = combiner->all;
  VEC_EACH (test, &run->tests)
    combine_test(combiner, test);
  VEC_EACH (input, &run->inputs)
    combine_input(combiner, input);
  combine_new_calls(combiner, &run->new_calls);
  combine_failures(&all->failures, &run->failures);
  combine_comparison(combiner, &run->comparison);
  VEC_EACH (finding, &run->findings)
    combine_finding(combiner, finding);
  VEC_EACH (misuse, &run->misuses)
    combine_misuse(combiner, misuse);
  combine_fixed(combiner, "fixed", &all->fixed, &run->fixed);
  combine_blockers(combiner, "losses", &all->losses, &run->losses);
  combine_blockers(combiner, "resisted", &all->hard_branches, &run->hard_branches);
  combine_stats(&all->stats, &run->stats);
  all->time = MAX(all->time, run->time);
  all->seed = MAX(all->seed, run->seed);
  if (revision_compare(&run->revision, &all->revision) > 0) SWAP(all->revision, run->revision);
  if (!all->changes.base) SWAP(all->changes, run->changes);
}

static int confirmed_first(const void *a, const void *b) {
  const struct finding *x = a, *y = b;
  return x->status != y->status ? (int)x->status - (int)y->status : strcmp(x->id, y->id);
}

static int worst_first(const void *a, const void *b) {
  const struct blocker *x = a, *y = b;
  return (x->count < y->count) - (x->count > y->count);
}

void combine_parts(struct results *all) {
  struct combiner combiner = {.all = all};
  VEC_EACH (part, &all->parts) {
    struct results run = {0};
    schema_copy(&results_schema, part, &run);
    combine_part(&combiner, &run);
    results_free(&run);
    table_free(&combiner.repeats);
    VEC_FREE(&combiner.inputs);
  }
  table_free(&combiner.positions);
  VEC_SORT(&all->findings, confirmed_first);
  VEC_SORT(&all->losses, worst_first);
  VEC_SORT(&all->hard_branches, worst_first);
}
