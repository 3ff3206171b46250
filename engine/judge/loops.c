/* The loop is in the outermost function of the stack whose counters are hot. A loop that is counted
 * in registers shows in none; it is in the innermost frame that several samples of the stack share.
 */
#include "engine/judge/loops.h"

#include "support/hash.h"
#include "support/table.h"

#include <string.h>

enum { SAMPLES = 4, SAMPLE_MS = 100, SAMPLE_STEP_MS = 30, HOT_COST_FACTOR = 4, HOT_CPU_MS = 500 };

/* Returns a hash of the set. */
static uint64_t add_hot_functions(const struct workspace *workspace, const struct run *run,
                                  struct table *functions) {
  uint64_t sum = 0;
  for (uint32_t i = 0; run->result.outcome == OUTCOME_TOO_SLOW && i < run->hit_count; i++) {
    const struct site_info *site =
        sites_at(workspace->sites[VARIANT_INSTRUMENTED], run->hits[i].site);
    uint64_t hash = hash_text(site->function, 0);
    if (table_add(functions, hash)) sum += hash;
  }
  return sum;
}

uint64_t loops_key(const struct workspace *workspace, const struct run *run) {
  struct table functions = {0};
  uint64_t key = add_hot_functions(workspace, run, &functions);
  table_free(&functions);
  return key;
}

/* Stops the run at a limit, and gives its stack then. */
static frames_t sample_stack(const struct workspace *workspace, const struct input *input,
                             const struct bytes *candidate, uint32_t number, struct run *run) {
  struct run_options options = {.flags = BATCH_ABORT_AT_LIMIT,
                                .keep_events = true,
                                .cpu_limit_ms = SAMPLE_MS + number * SAMPLE_STEP_MS +
                                                2 * input->baselines[MODE_CHECKED].wall_ms};
  *run = executor_run(workspace_executor(workspace), input, MODE_CHECKED, candidate, options);
  alarms_t alarms = sanitizer_parse(run->report);
  frames_t stack = {0};
  if (alarms.count && !outcome_is_normal(run->result.outcome))
    stack = stack_resolve(workspace, &alarms.items[alarms.count - 1].stack);
  alarms_free(&alarms);
  return stack;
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

frames_t loops_locate(const struct workspace *workspace, const struct input *input,
                      const struct bytes *candidate, struct run *last) {
  struct table hot = {0};
  struct run_options options = {.flags = BATCH_LIST_HOT,
                                .cost_limit =
                                    HOT_COST_FACTOR * executor_cost_limit(input, MODE_PLAIN),
                                .cpu_limit_ms = HOT_CPU_MS};
  *last = executor_run(workspace_executor(workspace), input, MODE_PLAIN, candidate, options);
  add_hot_functions(workspace, last, &hot);
  frames_t stack = sample_stack(workspace, input, candidate, 0, last);
  size_t depth = hot_depth(&stack, &hot);
  if (!depth) {
    depth = stack.count;
    for (uint32_t i = 1; i < SAMPLES && depth; i++) {
      frames_t other = sample_stack(workspace, input, candidate, i, last);
      size_t common = common_depth(&stack, &other);
      if (common < depth) depth = common;
      VEC_FREE(&other);
    }
  }
  if (depth) memmove(stack.items, stack.items + stack.count - depth, depth * sizeof *stack.items);
  stack.count = depth;
  table_free(&hot);
  return stack;
}
