/* Traces come from the instrumented variant, whose optimiser moves and joins comparisons. So any
 * branch near an open boundary is asked about, and the coverage variant says what was reached. */
#include "engine/export/boundaries/queries.h"

#include "engine/export/goals.h"
#include "engine/search/boundary_values.h"
#include "support/hash.h"
#include "support/tuning.h"

static uint64_t line_key(const struct site_info *site, uint32_t line) {
  return hash_number(line, hash_text(site->function, 0));
}

void open_goals_set(struct open_goals *open, struct sites *sites, uint32_t site, bool is_open) {
  uint64_t *state = table_at(&open->keys, goal_key(sites, site));
  if (*state == is_open) return;
  *state = is_open;
  int change = is_open ? 1 : -1;
  open->count += change;
  const struct site_info *info = sites_at(sites, site);
  open->has_others |= info->kind != SITE_BOUNDARY;
  for (int distance = -BOUNDARY_NEAR_LINES; distance <= BOUNDARY_NEAR_LINES; distance++)
    *table_at(&open->lines, line_key(info, info->line + distance)) += change;
  /* Code that is merged from several lines has none, and so gets its function's. */
  const struct site_info *entry = sites_function(sites, info->file, info->function);
  if (entry) *table_at(&open->lines, line_key(info, entry->line)) += change;
}

static bool is_near(const struct open_goals *open, const struct site_info *site) {
  return table_get(&open->lines, line_key(site, site->line));
}

void open_goals_free(struct open_goals *open) {
  table_free(&open->keys);
  table_free(&open->lines);
  table_free(&open->tries);
}

struct planner {
  const struct open_goals *open;
  const struct trace_copy *trace;
  uint64_t seed;      /* sequences have tries of their own, as they can reach what inputs cannot */
  struct table tries; /* in this trace */
  bool *is_in_branch; /* for each label */
  struct boundary_plan plan;
};

static void count_try(struct planner *planner, uint64_t key) {
  ++*table_at(&planner->tries, key);
  VEC_PUSH(&planner->plan.tries, key);
}

static void ask(struct planner *planner, label_t condition, uint64_t comparison, uint64_t context) {
  comparison = hash_number(comparison, planner->seed);
  context = hash_number(context, comparison);
  const struct table *earlier = &planner->open->tries;
  if (table_get(earlier, comparison) >= BOUNDARY_MAX_TRIES ||
      table_get(earlier, context) >= BOUNDARY_MAX_TRIES_IN_CONTEXT ||
      table_get(&planner->tries, comparison) >= BOUNDARY_MAX_TRIES_IN_TRACE ||
      table_get(&planner->tries, context))
    return;
  count_try(planner, comparison);
  count_try(planner, context);
  struct path_queries *asked = &planner->plan.asked;
  boundary_values_t values = boundary_values(&planner->trace->exprs, condition);
  VEC_EACH (value, &values) {
    VEC_PUSH(&planner->plan.steps, 0);
    VEC_PUSH(&asked->queries, (struct query){value->label, asked->constraints.count, value->value,
                                             .optimist = true});
  }
  VEC_FREE(&values);
}

static void ask_for_step(struct planner *planner, const struct branch *branch,
                         const struct site_info *site) {
  uint64_t key = ~site->hash;
  if (site->kind != SITE_DIRECTION || site->role != ROLE_LIBRARY ||
      !(site->behind || is_near(planner->open, site)) || table_get(&planner->open->tries, key) ||
      table_get(&planner->tries, key))
    return;
  count_try(planner, key);
  struct path_queries *asked = &planner->plan.asked;
  VEC_PUSH(&planner->plan.steps, key);
  VEC_PUSH(&asked->queries,
           (struct query){branch->label, asked->constraints.count,
                          .value = !planner->trace->exprs.nodes[branch->label].value});
}

/* Operands precede users, so one backward pass marks all the bits that make up a condition. */
static bool *mark_conditions(const struct trace_copy *trace) {
  bool *marks = xcalloc(trace->exprs.count + 1, sizeof *marks);
  VEC_EACH (branch, &trace->branches)
    marks[branch->label] |= !branch->in_test && branch->kind != BRANCH_VALUE;
  for (label_t label = trace->exprs.count; label-- > 1;) {
    const struct node *node = &trace->exprs.nodes[label];
    for (unsigned i = 0; marks[label] && node->width == 1 && i < op_table[node->op].operands; i++)
      marks[node->arg[i]] = true;
  }
  return marks;
}

/* A comparison that the library does not branch on, as in `return age >= 18`, has no site. It is
 * known by its operation and its constant. */
static void consider_unplaced(struct planner *planner, label_t label, uint64_t context) {
  const struct node *nodes = planner->trace->exprs.nodes, *node = &nodes[label];
  if (planner->is_in_branch[label] || !(op_table[node->op].properties & COMPARES)) return;
  uint64_t shape = node->op;
  for (unsigned i = 0; i < 2; i++) {
    const struct node *operand = &nodes[node->arg[i]];
    bool is_small = operand->op == OP_CONST && (op_table[node->op].properties & FLOATS ||
                                                operand->value + INT32_MAX <= UINT32_MAX);
    shape = hash_number(is_small ? operand->value : operand->op, shape); /* never an address */
  }
  ask(planner, label, shape, context);
}

struct boundary_plan boundary_plan_make(const struct open_goals *open, const struct sites *sites,
                                        const struct input *input, const struct trace_copy *trace) {
  struct planner planner = {open, trace, input->kind->is_sequence,
                            .is_in_branch = mark_conditions(trace)};
  uint64_t previous = 0; /* the hash of the last branch's site */
  label_t next = 1;
  VEC_EACH (branch, &trace->branches) {
    for (; next <= branch->label; next++)
      consider_unplaced(&planner, next, previous);
    const struct site_info *site = sites_at(sites, branch->site);
    if (site && !branch->in_test && branch->kind <= BRANCH_OPTION) {
      if (is_near(open, site)) ask(&planner, branch->label, site->hash, previous);
      ask_for_step(&planner, branch, site);
    }
    if (site && branch->kind == BRANCH_IF) previous = site->hash;
    if (branch_constrains(branch)) VEC_PUSH(&planner.plan.asked.constraints, branch->label);
  }
  for (; next < trace->exprs.count; next++)
    consider_unplaced(&planner, next, previous);
  table_free(&planner.tries);
  free(planner.is_in_branch);
  return planner.plan;
}

void boundary_plan_finish(struct boundary_plan *plan, struct open_goals *open) {
  VEC_EACH (key, &plan->tries)
    ++*table_at(&open->tries, *key);
  VEC_FREE(&plan->steps);
  VEC_FREE(&plan->tries);
  VEC_FREE(&plan->asked.constraints);
  VEC_FREE(&plan->asked.queries);
}
