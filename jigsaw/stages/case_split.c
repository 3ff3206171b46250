/* Visits the clauses of the problem's disjunctive normal form one at a time. Propagation then
 * refutes a case, or leaves ranges that are tight enough to invert. For example, the digits of a
 * number can be found once the case says how many there are. */
#include "jigsaw/stages/case_split.h"

#include "jigsaw/stages/invert.h"
#include "jigsaw/stages/propagate.h"
#include "support/tuning.h"

static bool is_undecided(const struct graph *graph, label_t label) {
  return graph->infos[label].abstract.span;
}

static void clear_marks(struct problem *problem) {
  for (label_t label = 1; label < problem->size; label++)
    problem->graph.infos[label].is_live = false;
  problem->work += (uint64_t)SOLVER_WORK_PER_CASE_NODE * problem->size;
}

static void mark_operands(const struct graph *graph, const struct node *node) {
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    graph->infos[node->arg[i]].is_live = true;
}

/* The condition to split on for this node. If there is none, marks the operands that still matter
 * and returns 0. */
static label_t condition_to_split(const struct graph *graph, label_t label) {
  const struct node *node = &graph->nodes[label];
  label_t a = node->arg[0];
  if (node->op == OP_SELECT) {
    if (is_undecided(graph, a)) return a;
    graph->infos[a].is_live = true;
    graph->infos[node->arg[graph->infos[a].abstract.low ? 1 : 2]].is_live = true;
    return 0;
  }
  bool is_connective = node->width == 1 && (node->op == OP_AND || node->op == OP_OR);
  if (is_connective && is_undecided(graph, a) && is_undecided(graph, node->arg[1])) return a;
  mark_operands(graph, node);
  return 0;
}

/* The undecided condition that is nearest to the atoms, or 0. Functions of one byte are not split,
 * since propagation solves them. */
static label_t next_condition(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  clear_marks(problem);
  VEC_EACH (atom, &problem->atoms)
    graph->infos[atom->label].is_live = true;
  for (label_t label = problem->size; --label;) {
    if (!graph->infos[label].is_live || graph->infos[label].variable != MANY_VARIABLES) continue;
    label_t condition = condition_to_split(graph, label);
    if (condition) return condition;
  }
  return 0;
}

/* What an assumption changes. */
struct saved {
  struct byte_variable *variables;
  struct abstract_value *abstract;
  size_t atom_count;
};

static struct saved save(const struct problem *problem) {
  struct saved saved = {
      xmemdup(problem->variables.items, problem->variables.count * sizeof *saved.variables),
      xrealloc(NULL, problem->size, sizeof *saved.abstract), problem->atoms.count};
  for (label_t label = 0; label < problem->size; label++)
    saved.abstract[label] = problem->graph.infos[label].abstract;
  return saved;
}

/* The variables keep their values, which may be a solution. */
static void restore(struct problem *problem, struct saved saved) {
  memcpy(problem->variables.items, saved.variables,
         problem->variables.count * sizeof *saved.variables);
  for (label_t label = 0; label < problem->size; label++)
    problem->graph.infos[label].abstract = saved.abstract[label];
  problem->atoms.count = saved.atom_count;
  problem->contradictory = false;
  problem->work += (uint64_t)SOLVER_WORK_PER_CASE_NODE * problem->size;
  free(saved.variables);
  free(saved.abstract);
}

static enum sat_result split(struct problem *problem, label_t condition, unsigned depth,
                             uint64_t deadline);

static enum sat_result try_case(struct problem *problem, unsigned depth, uint64_t deadline) {
  if (problem->work >= deadline) return RESULT_UNKNOWN;
  enum sat_result result = stage_propagate(problem);
  if (result != RESULT_UNKNOWN || problem->work >= deadline) return result;
  label_t condition = depth < SOLVER_MAX_CASE_DEPTH ? next_condition(problem) : 0;
  if (!condition) return invert_greedily(problem);
  return split(problem, condition, depth + 1, deadline);
}

/* The case that holds now comes first, as it changes fewer bytes. */
static enum sat_result split(struct problem *problem, label_t condition, unsigned depth,
                             uint64_t deadline) {
  enum sat_result result = RESULT_UNSAT;
  bool now = problem->graph.nodes[condition].value;
  for (int turn = 0; turn < 2 && result != RESULT_SAT; turn++) {
    struct saved saved = save(problem);
    VEC_PUSH(&problem->atoms, (struct atom){.label = condition, .truth = now ^ turn});
    enum sat_result own = try_case(problem, depth, deadline);
    if (own != RESULT_UNSAT) result = own;
    restore(problem, saved);
  }
  return result;
}

enum sat_result stage_case_split(struct problem *problem) {
  label_t condition = next_condition(problem);
  if (!condition) return RESULT_UNKNOWN;
  return split(problem, condition, 1, problem_deadline(problem, SOLVER_CASE_SPLIT_BUDGET));
}

/* Marks the variables of the atoms over several bytes that the original input satisfies. */
static bool mark_satisfied(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  for (size_t i = 0; i < problem->variables.count; i++)
    problem_set(problem, i, problem->variables.items[i].original);
  problem_evaluate(problem);
  clear_marks(problem);
  bool any = false;
  VEC_EACH (atom, &problem->atoms)
    if (!atom->in_domain && atom_holds(problem, atom))
      any = graph->infos[atom->label].is_live = true;
  for (label_t label = problem->size; --label;)
    if (graph->infos[label].is_live) mark_operands(graph, &graph->nodes[label]);
  return any;
}

enum sat_result stage_keep_satisfied(struct problem *problem) {
  if (!mark_satisfied(problem)) return RESULT_UNKNOWN;
  struct saved saved = save(problem);
  VEC_EACH (variable, &problem->variables)
    if (problem->graph.infos[variable->label].is_live)
      byte_set_restrict(&variable->domain, variable->original, 0xff);
  enum sat_result result =
      try_case(problem, 0, problem_deadline(problem, SOLVER_CASE_SPLIT_BUDGET));
  restore(problem, saved);
  return result == RESULT_SAT ? result : RESULT_UNKNOWN;
}
