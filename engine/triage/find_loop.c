/* The loop is in the outermost function of the stack whose counters are hot. A loop that is counted
 * in registers shows in none; it is in the innermost frame that several samples of the stack share.
 */
#include "engine/triage/find_loop.h"

#include "support/hash.h"
#include "support/table.h"

#include <string.h>

/* Adds the functions that have hot counters, and returns a hash of that set. */
static uint64_t add_hot_functions(const struct triage_options *options, const struct run *run,
                                  struct table *functions) {
  uint64_t sum = 0;
  for (uint32_t i = 0; run->result.outcome == OUTCOME_TOO_SLOW && i < run->hit_count; i++) {
    const struct site_info *site =
        sites_at(options->sites.of[VARIANT_INSTRUMENTED], run->hits[i].site);
    uint64_t hash = hash_text(site->function, 0);
    if (table_add(functions, hash)) sum += hash;
  }
  return sum;
}

uint64_t hangs_loop_key(const struct triage_options *options, const struct run *run) {
  struct table functions = {0};
  uint64_t key = add_hot_functions(options, run, &functions);
  table_free(&functions);
  return key;
}

/* Aborts the run after a while, a little later for each `number`, and gives its stack then. */
static frames_t sample_stack(const struct triage_options *options, const struct target *target,
                             const struct bytes *candidate, uint32_t number,
                             struct lifted_run *lifted) {
  struct run_options aborting = {.flags = BATCH_ABORT_AT_LIMIT,
                                 .keep_calls = true,
                                 .cpu_limit_ms = HANG_SAMPLE_MS + number * HANG_SAMPLE_STEP_MS +
                                                 2 * target->baselines[MODE_SANITIZER].wall_ms};
  struct run run = executor_run(executors_current(options->executors), target, MODE_SANITIZER,
                                candidate, aborting);
  *lifted = lift_run(&run);
  const sanitizer_reports_t *reports = &lifted->observation.reports;
  if (!reports->count || outcome_is_normal(run.result.outcome)) return (frames_t){0};
  return stack_resolve(options, &reports->items[reports->count - 1].stack);
}

/* How many outer frames of two stacks are the same functions, called from the same lines. */
static size_t common_depth(const frames_t *a, const frames_t *b) {
  size_t depth = 0;
  while (depth < a->count && depth < b->count) {
    const struct symbol *x = a->items[a->count - 1 - depth].symbol,
                        *y = b->items[b->count - 1 - depth].symbol;
    if (strcmp(x->linkage_name, y->linkage_name) != 0) break;
    depth++;
    if (x->line != y->line) break;
  }
  return depth;
}

/* How many outer frames it takes to come to a hot function of the library; 0 if there is none. */
static size_t hot_depth(const frames_t *stack, const struct table *hot) {
  for (size_t i = stack->count; i-- > 0;)
    if (stack->items[i].role == ROLE_LIBRARY &&
        table_get(hot, hash_text(stack->items[i].symbol->linkage_name, 0)))
      return stack->count - i;
  return 0;
}

frames_t find_loop(const struct triage_options *options, const struct target *target,
                   const struct bytes *candidate, struct lifted_run *lifted) {
  struct table hot = {0};
  struct run_options listing = {.flags = BATCH_LIST_HOT,
                                .cost_limit =
                                    HANG_HOT_COST_FACTOR * executor_cost_limit(target, MODE_PLAIN),
                                .cpu_limit_ms = HANG_HOT_CPU_MS};
  struct run run =
      executor_run(executors_current(options->executors), target, MODE_PLAIN, candidate, listing);
  add_hot_functions(options, &run, &hot);
  frames_t stack = sample_stack(options, target, candidate, 0, lifted);
  size_t depth = hot_depth(&stack, &hot);
  if (!depth) {
    depth = stack.count;
    for (uint32_t i = 1; i < HANG_SAMPLES && depth; i++) {
      struct lifted_run sample;
      frames_t other = sample_stack(options, target, candidate, i, &sample);
      size_t common = common_depth(&stack, &other);
      if (common < depth) depth = common;
      VEC_FREE(&other);
      lifted_run_free(&sample);
    }
  }
  if (depth) memmove(stack.items, stack.items + stack.count - depth, depth * sizeof *stack.items);
  stack.count = depth;
  table_free(&hot);
  return stack;
}
