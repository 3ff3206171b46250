/* Splits a problem into cases, and so visits the clauses of its disjunctive normal form one at a
 * time. A case assumes one side of a disjunction or one arm of a choice. Narrowing then refutes it,
 * or leaves ranges that are tight enough to invert: the digits of a number, say, once it is settled
 * how many there are. */
#include "jigsaw/stages.h"

enum { BUDGET = 90000, MAX_DEPTH = 48, WORK_PER_NODE = 6 };

static bool is_open(const struct graph *graph, label_t label) {
  return graph->notes[label].facts.span;
}

static void clear_marks(struct problem *problem) {
  for (label_t label = 1; label < problem->size; label++)
    problem->graph.notes[label].is_live = false;
  problem->work += (uint64_t)WORK_PER_NODE * problem->size;
}

static void mark_operands(const struct graph *graph, const struct node *node) {
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    graph->notes[node->arg[i]].is_live = true;
}

/* The condition that would settle this node, or 0. Marks the operands that still matter. */
static label_t examine(const struct graph *graph, label_t label) {
  const struct node *node = &graph->nodes[label];
  label_t a = node->arg[0];
  if (node->op == OP_SELECT) {
    if (is_open(graph, a)) return a;
    graph->notes[a].is_live = true;
    graph->notes[node->arg[graph->notes[a].facts.low ? 1 : 2]].is_live = true;
    return 0;
  }
  bool is_connective = node->width == 1 && (node->op == OP_AND || node->op == OP_OR);
  if (is_connective && is_open(graph, a) && is_open(graph, node->arg[1])) return a;
  mark_operands(graph, node);
  return 0;
}

/* The open condition that is nearest to the atoms, or 0. Functions of one byte need none. */
static label_t next_condition(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  clear_marks(problem);
  VEC_EACH (atom, &problem->atoms)
    graph->notes[atom->label].is_live = true;
  for (label_t label = problem->size; --label;) {
    if (!graph->notes[label].is_live || graph->notes[label].variable != MANY_VARIABLES) continue;
    label_t condition = examine(graph, label);
    if (condition) return condition;
  }
  return 0;
}

/* What an assumption changes. */
struct saved {
  struct variable *variables;
  struct facts *facts;
  size_t atom_count;
};

static struct saved save(const struct problem *problem) {
  struct saved saved = {
      xmemdup(problem->variables.items, problem->variables.count * sizeof *saved.variables),
      xrealloc(NULL, problem->size, sizeof *saved.facts), problem->atoms.count};
  for (label_t label = 0; label < problem->size; label++)
    saved.facts[label] = problem->graph.notes[label].facts;
  return saved;
}

/* The variables keep their values, which may be a solution. */
static void restore(struct problem *problem, struct saved saved) {
  memcpy(problem->variables.items, saved.variables,
         problem->variables.count * sizeof *saved.variables);
  for (label_t label = 0; label < problem->size; label++)
    problem->graph.notes[label].facts = saved.facts[label];
  problem->atoms.count = saved.atom_count;
  problem->contradictory = false;
  problem->work += (uint64_t)WORK_PER_NODE * problem->size;
  free(saved.variables);
  free(saved.facts);
}

static enum verdict split(struct problem *problem, label_t condition, unsigned depth,
                          uint64_t deadline);

static enum verdict try_case(struct problem *problem, unsigned depth, uint64_t deadline) {
  if (problem->work >= deadline) return VERDICT_UNKNOWN;
  enum verdict verdict = stage_narrow(problem);
  if (verdict != VERDICT_UNKNOWN || problem->work >= deadline) return verdict;
  label_t condition = depth < MAX_DEPTH ? next_condition(problem) : 0;
  if (!condition) return invert_once(problem);
  return split(problem, condition, depth + 1, deadline);
}

/* The case that holds now comes first, as it changes fewer bytes. */
static enum verdict split(struct problem *problem, label_t condition, unsigned depth,
                          uint64_t deadline) {
  enum verdict verdict = VERDICT_UNSATISFIABLE;
  bool now = problem->graph.nodes[condition].value;
  for (int turn = 0; turn < 2 && verdict != VERDICT_SOLVED; turn++) {
    struct saved saved = save(problem);
    VEC_PUSH(&problem->atoms, (struct atom){.label = condition, .truth = now ^ turn});
    enum verdict own = try_case(problem, depth, deadline);
    if (own != VERDICT_UNSATISFIABLE) verdict = own;
    restore(problem, saved);
  }
  return verdict;
}

enum verdict stage_cases(struct problem *problem) {
  label_t condition = next_condition(problem);
  if (!condition) return VERDICT_UNKNOWN;
  return split(problem, condition, 1, problem_deadline(problem, BUDGET));
}

/* Marks the variables of the joint atoms that the path's own input satisfies. */
static bool mark_satisfied(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  for (size_t i = 0; i < problem->variables.count; i++)
    problem_set(problem, i, problem->variables.items[i].original);
  problem_evaluate(problem);
  clear_marks(problem);
  bool any = false;
  VEC_EACH (atom, &problem->atoms)
    if (!atom->in_domain && atom_holds(problem, atom))
      any = graph->notes[atom->label].is_live = true;
  for (label_t label = problem->size; --label;)
    if (graph->notes[label].is_live) mark_operands(graph, &graph->nodes[label]);
  return any;
}

enum verdict stage_spare(struct problem *problem) {
  if (!mark_satisfied(problem)) return VERDICT_UNKNOWN;
  struct saved saved = save(problem);
  VEC_EACH (variable, &problem->variables)
    if (problem->graph.notes[variable->label].is_live)
      byte_set_restrict(&variable->domain, variable->original, 0xff);
  enum verdict verdict = try_case(problem, 0, problem_deadline(problem, BUDGET));
  restore(problem, saved);
  return verdict == VERDICT_SOLVED ? verdict : VERDICT_UNKNOWN;
}
