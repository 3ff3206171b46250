#include "engine/search/queries.h"

#include "engine/execute/work.h"
#include "engine/search/boundary_values.h"
#include "support/hash.h"
#include "support/table.h"

#include <sys/param.h>

/* A site's branch may occur many times in one trace. These count the ones asked about, the ones
 * gone through so far, and all of them. */
struct occurrences {
  uint16_t asked;
  uint16_t passed;
  uint32_t total;
};

struct planner {
  struct task *task;
  struct trace_copy *trace;
  struct query_plan plan;
  struct table slots; /* for a site and kind, an index in `occurrences` plus 1 */
  VEC(struct occurrences) occurrences;
  struct table fields;
  uint64_t previous; /* the context that the last branch leaves to the next */
  size_t optional, max_optional;
  bool z3, only_z3;
};

static struct occurrences *occurrences_of(struct planner *planner, const struct branch *branch) {
  uint64_t *slot =
      table_at(&planner->slots, (uint64_t)branch->site << 8 | branch->kind << 4 | branch->fault);
  if (!*slot) {
    VEC_PUSH(&planner->occurrences, (struct occurrences){0});
    *slot = planner->occurrences.count;
  }
  return &planner->occurrences.items[*slot - 1];
}

static void note_field(const struct node *node, void *context) {
  struct planner *planner = context;
  if (planner->task->fields.count < ENTRY_MAX_FIELDS && table_add(&planner->fields, node->arg[0]))
    VEC_PUSH(&planner->task->fields, (struct field){node->arg[0], node->width / 8});
}

static void ask(struct planner *planner, const struct branch *branch, enum purpose purpose,
                uint64_t value, bool differs) {
  struct task *task = planner->task;
  const struct site_info *site = sites_at(task->context->sites, branch->site);
  bool is_deep = task->kind == TASK_DEEP_SOLVE;
  VEC_PUSH(&planner->plan.asked.queries,
           (struct query){.label = branch->label,
                          .prefix = planner->plan.asked.constraints.count,
                          .value = value,
                          .differs = differs,
                          .use_z3 = (is_deep && planner->z3) || planner->only_z3,
                          .only_z3 = planner->only_z3,
                          .optimist = purpose <= PURPOSE_MATCH || branch->kind == BRANCH_VALUE ||
                                      (purpose == PURPOSE_FAULT && task->traces > 0),
                          .effort = task->effort});
  VEC_PUSH(&planner->plan.aims,
           (struct aim){branch->site, purpose,
                        .is_direction = site->has_counter && purpose != PURPOSE_BOUNDARY});
  if (purpose == PURPOSE_BOUNDARY) return;
  occurrences_of(planner, branch)->asked++;
  planner->optional += purpose != PURPOSE_UNTAKEN;
}

/* Picks about `quota` of a site's occurrences: the first and the last most often, the rest at
 * random. */
static bool picks_occurrence(struct planner *planner, const struct occurrences *occurrences,
                             unsigned quota) {
  struct rng *rng = &planner->task->rng;
  if (occurrences->asked >= QUERIES_MAX_PER_SITE) return false;
  bool at_end = occurrences->passed == 1 || occurrences->passed == occurrences->total;
  return (at_end && rng_below(rng, 3) < quota) || rng_below(rng, occurrences->total) < quota;
}

/* Counts a try at the site, if one is due. A site gets several a trace until it has had `eager`,
 * then one until it has had `patient`, and then ever fewer. */
static bool may_try(struct planner *planner, const struct branch *branch,
                    const struct occurrences *occurrences, unsigned eager, unsigned patient) {
  uint16_t *tries = &planner->task->feedback.tries[branch->site];
  if (!picks_occurrence(planner, occurrences, *tries < eager ? 4 : 1)) return false;
  if (*tries >= patient && rng_below(&planner->task->rng, *tries) >= patient) return false;
  *tries += *tries < UINT16_MAX;
  return true;
}

/* For an index or a size: asks for any other value, for its neighbours, and for one more nearby or
 * small, which between them cover most tables. */
static void ask_for_values(struct planner *planner, const struct branch *branch) {
  const struct node *node = &planner->trace->exprs.nodes[branch->label];
  uint64_t mask = width_mask(node->width), nearby = rng_below(&planner->task->rng, 32);
  uint64_t values[] = {node->value + 1, node->value - 1,
                       nearby < 16 ? nearby : node->value + nearby - 24};
  bool is_new_site = planner->task->feedback.tries[branch->site] <= QUERIES_EAGER_VALUE_TRIES;
  ask(planner, branch, PURPOSE_VARIETY, node->value, true);
  for (size_t i = 0; i < COUNT_OF(values); i++)
    if ((values[i] & mask) != node->value)
      ask(planner, branch, is_new_site ? PURPOSE_MATCH : PURPOSE_VARIETY, values[i] & mask, false);
}

uint64_t queries_hash_equality(const struct exprs *exprs, const struct node *node) {
  if (node->op != OP_EQ && node->op != OP_NE) return 0;
  const struct node *constant = equality_constant(exprs->nodes, node);
  return constant && constant->value <= UINT32_MAX ? hash_number(constant->value, 1) : 1;
}

/* A search in a tree or a sorted table passes the same branches for every key, and tests for
 * equality only at its end. So each key that it orders the input against is asked for, and so is
 * the other side of it. Characters and counters are smaller than such keys, and addresses larger.
 */
static void consider_key(struct planner *planner, const struct branch *branch,
                         const struct site_info *site) {
  const struct node *nodes = planner->trace->exprs.nodes, *node = &nodes[branch->label];
  if (!op_orders(node->op)) return;
  bool is_second = nodes[node->arg[1]].op == OP_CONST;
  const struct node *key = &nodes[node->arg[is_second]];
  if (key->op != OP_CONST || key->value <= UINT8_MAX || key->value > UINT32_MAX ||
      occurrences_of(planner, branch)->total < 2 ||
      occurrences_of(planner, branch)->asked >= QUERIES_MAX_PER_SITE ||
      !feedback_first_time(&planner->task->feedback, hash_number(site->hash, key->value)))
    return;
  ask(planner, branch, PURPOSE_MATCH, !node->value, false);
  planner->plan.aims.items[planner->plan.aims.count - 1].shows_keys = true;
  struct branch sought = *branch;
  sought.label = node->arg[!is_second];
  ask(planner, &sought, PURPOSE_MATCH, key->value, false);
  planner->plan.aims.items[planner->plan.aims.count - 1].is_direction = false;
}

static void consider_known(struct planner *planner, const struct branch *branch,
                           const struct site_info *site, const struct occurrences *occurrences) {
  struct task *task = planner->task;
  const struct node *node = &planner->trace->exprs.nodes[branch->label];
  uint64_t equality = queries_hash_equality(&planner->trace->exprs, node);
  /* Progress inside a model of libc shows in no counter either. */
  bool matches = (equality && node->value == (node->op == OP_NE)) ||
                 (!site->has_counter && branch->kind == BRANCH_IF);
  unsigned bucket =
      occurrences->passed < 4 ? occurrences->passed : 64 - __builtin_clzll(occurrences->passed) + 2;
  uint64_t context = hash_number(site->hash + equality, hash_number(planner->previous, bucket));
  if (occurrences->asked < QUERIES_MAX_PER_SITE && feedback_first_time(&task->feedback, context))
    ask(planner, branch, matches ? PURPOSE_MATCH : PURPOSE_VARIETY, !node->value, false);
  else if (task->traces > 0 && !task->asks_of_padding && picks_occurrence(planner, occurrences, 1))
    ask(planner, branch, PURPOSE_VARIETY, !node->value, false);
}

/* A boundary that has moved differs for few values, and today's or a neighbour is one of them. */
static void ask_for_boundaries(struct planner *planner, struct branch branch) {
  boundary_values_t values = boundary_values(&planner->trace->exprs, branch.label);
  VEC_EACH (value, &values) {
    branch.label = value->label;
    ask(planner, &branch, PURPOSE_BOUNDARY, value->value, false);
  }
  VEC_FREE(&values);
}

/* Each site is asked about on several paths, since what comes after decides whether it shows. */
static void consider_boundaries(struct planner *planner, const struct branch *branch,
                                const struct site_info *site) {
  struct task *task = planner->task;
  const struct task_context *context = task->context;
  if (context->proximity[branch->site] == PROXIMITY_FUNCTION && context->comparer &&
      comparer_twin(context->comparer, task->target) && branch->kind <= BRANCH_OPTION &&
      task->kind == TASK_SOLVE && picks_occurrence(planner, occurrences_of(planner, branch), 3) &&
      feedback_first_time(&task->feedback,
                          hash_number(site->hash + PURPOSE_BOUNDARY,
                                      rng_below(&task->rng, QUERIES_BOUNDARY_PATHS))))
    ask_for_boundaries(planner, *branch);
}

static bool reads_padding(struct planner *planner, const struct branch *branch) {
  return trace_extent_of(planner->trace, branch->label).end >
         planner->task->parents[0].entry->bytes.size;
}

static void consider(struct planner *planner, const struct branch *branch) {
  struct task *task = planner->task;
  const struct site_info *site = sites_at(task->context->sites, branch->site);
  if (branch->in_test || !site || branch->site >= task->feedback.site_count) return;
  if (site->role == ROLE_TEST || site->role == ROLE_FRAMEWORK) return;
  const struct node *node = &planner->trace->exprs.nodes[branch->label];
  struct occurrences *occurrences = occurrences_of(planner, branch);
  occurrences->passed += occurrences->passed < UINT16_MAX;
  bool is_fault = branch->kind == BRANCH_FAULT, is_value = branch->kind == BRANCH_VALUE;
  bool untaken = !is_fault && !is_value && site->has_counter && !task->feedback.seen[branch->site];
  bool has_room = planner->optional < planner->max_optional;
  size_t asked = planner->plan.asked.queries.count;
  if (task->kind == TASK_DEEP_SOLVE) {
    if (branch->site == task->focus && !is_value && occurrences->asked < 3 &&
        picks_occurrence(planner, occurrences, 2))
      ask(planner, branch, is_fault ? PURPOSE_FAULT : PURPOSE_UNTAKEN, !node->value, false);
  } else if (untaken) {
    unsigned divisor = site->role == ROLE_SYSTEM ? QUERIES_SYSTEM_DIVISOR : 1;
    if (may_try(planner, branch, occurrences, QUERIES_EAGER_TRIES / divisor,
                QUERIES_PATIENT_TRIES / divisor))
      ask(planner, branch, PURPOSE_UNTAKEN, !node->value, false);
  } else if (is_fault) {
    if (has_room &&
        may_try(planner, branch, occurrences, QUERIES_EAGER_FAULT_TRIES, QUERIES_EAGER_FAULT_TRIES))
      ask(planner, branch, PURPOSE_FAULT, 1, false);
  } else if (is_value) {
    if (has_room &&
        may_try(planner, branch, occurrences, QUERIES_EAGER_VALUE_TRIES, QUERIES_EAGER_TRIES))
      ask_for_values(planner, branch);
  } else if (has_room) {
    consider_known(planner, branch, site, occurrences);
    consider_key(planner, branch, site);
  }
  consider_boundaries(planner, branch, site);
  if (task->traces == 0 &&
      (planner->plan.asked.queries.count > asked || (untaken && occurrences->passed <= 4)))
    trace_visit_inputs(planner->trace, branch->label, FIELD_NODES, note_field, planner);
  if (branch->kind == BRANCH_IF)
    planner->previous = site->hash + queries_hash_equality(&planner->trace->exprs, node);
}

struct query_plan queries_plan(struct task *task, struct trace_copy *trace) {
  const struct search_options *options = task->context->options;
  struct planner planner = {
      .task = task, .trace = trace, .z3 = options->z3, .only_z3 = !options->jigsaw};
  /* Each answer costs a run. */
  uint64_t runs = task->max_work / work_of_run(task->target->input, task->parents[0].entry->cost);
  planner.max_optional = MIN(MAX(runs, QUERIES_MAX_PER_SITE), QUERIES_MAX_OPTIONAL);
  VEC_EACH (branch, &trace->branches)
    occurrences_of(&planner, branch)->total++;
  VEC_EACH (branch, &trace->branches) {
    if (!task->asks_of_padding || reads_padding(&planner, branch)) consider(&planner, branch);
    if (branch_constrains(branch)) VEC_PUSH(&planner.plan.asked.constraints, branch->label);
  }
  table_free(&planner.slots);
  table_free(&planner.fields);
  VEC_FREE(&planner.occurrences);
  return planner.plan;
}

void query_plan_free(struct query_plan *plan) {
  VEC_FREE(&plan->asked.constraints);
  VEC_FREE(&plan->asked.queries);
  VEC_FREE(&plan->aims);
}
