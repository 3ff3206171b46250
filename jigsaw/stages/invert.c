/* A walk is a series of moves. A move takes a false atom, follows it down to the bytes and sets
 * them. That may falsify other atoms, which later moves repair. They prefer bytes that no move has
 * set, so a stored checksum is changed to match its data, and not the other way round. */
#include "jigsaw/stages/invert.h"

#include "jigsaw/stages/goal_stack.h"
#include "jigsaw/stages/inverse_op.h"
#include "support/tuning.h"

static void set_variable(struct problem *problem, size_t number, const struct goal *goal) {
  const struct byte_set *domain = &problem->variables.items[number].domain;
  struct byte_set fitting = *domain;
  byte_set_restrict(&fitting, goal->value, goal->mask);
  problem_set(problem, number,
              byte_set_nearest(byte_set_is_empty(&fitting) ? domain : &fitting, goal->value));
}

/* For a function of one byte, tries every value of the byte and takes the closest result. Bits
 * within the goal's mask count most. */
static void set_by_table(struct problem *problem, const struct goal *goal, bool greedy) {
  struct tabulation table;
  problem_tabulate(problem, goal->label, &table);
  unsigned width = problem->graph.nodes[goal->label].width;
  unsigned start = greedy && !problem->guesses ? 0 : rng_below(&problem->rng, table.count);
  uint64_t lowest = UINT64_MAX;
  for (unsigned i = 0; i < table.count && lowest; i++) {
    unsigned at = start + i < table.count ? start + i : start + i - table.count;
    uint64_t apart = table.values[at] ^ goal->value, cost = apart != 0;
    if (apart & goal->mask) {
      uint64_t beyond = goal->slack * (table.values[at] - goal->value) & width_mask(width);
      cost = 2 + (goal->slack ? beyond / 2 : (uint64_t)__builtin_popcountll(apart & goal->mask));
    }
    if (cost >= lowest) continue;
    lowest = cost;
    problem_set(problem, problem->graph.infos[goal->label].variable, table.bytes[at]);
  }
}

/* Whether another goal depends on this byte, and so may want other bits of it. */
static bool is_pending(const struct problem *problem, int32_t variable) {
  VEC_EACH (goal, &problem->goals)
    if (problem->graph.infos[goal->label].variable == variable) return true;
  return false;
}

/* A node is free if it can change by way of a byte that has not been set. */
static void find_free_nodes(const struct problem *problem) {
  const struct graph *graph = &problem->graph;
  for (label_t label = 1; label < problem->size; label++) {
    const struct node *node = &graph->nodes[label];
    if (!op_table[node->op].operands) continue;
    bool is_free = false;
    for (unsigned i = 0; i < op_table[node->op].operands; i++)
      is_free |= graph->infos[node->arg[i]].is_free;
    graph->infos[label].is_free = is_free;
  }
}

/* Follows the goals on the stack, and returns whether that solves the problem. */
static bool move(struct problem *problem, bool greedy) {
  struct graph *graph = &problem->graph;
  find_free_nodes(problem);
  while (problem->goals.count) {
    struct goal goal = problem->goals.items[--problem->goals.count];
    const struct node *node = &graph->nodes[goal.label];
    const struct node_info *info = &graph->infos[goal.label];
    goal.mask &= width_mask(node->width);
    goal.value = bits_blend(goal.mask, goal.value, node->value);
    if (goal.slack)
      goal.value = abstract_round(&info->abstract, goal.value, goal.slack, node->width);
    if (info->variable >= 0)
      graph->infos[problem->variables.items[info->variable].label].is_free = false;
    if (!((goal.value ^ node->value) & goal.mask) || node->op == OP_CONST) continue;
    if (node->op == OP_INPUT)
      set_variable(problem, node->arg[0], &goal);
    else if (info->variable >= 0 && info->is_piecewise && !is_pending(problem, info->variable))
      set_by_table(problem, &goal, greedy);
    else
      inverse_step(problem, goal, greedy);
    problem->work += SOLVER_WORK_PER_INVERSE_STEP;
  }
  return problem_evaluate(problem);
}

/* Pushes the goals of up to `most` false atoms, from the first or from a random one. */
static size_t push_false_atoms(struct problem *problem, size_t most, bool greedy) {
  size_t count = problem->atoms.count, start = greedy ? 0 : rng_below(&problem->rng, count);
  size_t pushed = 0;
  for (size_t i = 0; i < count && pushed < most; i++) {
    const struct atom *atom = &problem->atoms.items[(start + i) % count];
    if (atom_holds(problem, atom)) continue;
    goal_push(problem, atom->label, atom->truth, 1, 0);
    pushed++;
  }
  return pushed;
}

static void free_variables(struct problem *problem) {
  VEC_EACH (variable, &problem->variables) {
    struct node_info *info = &problem->graph.infos[variable->label];
    info->is_free = info->abstract.span && variable->start == variable->original;
  }
}

static bool walk(struct problem *problem, bool greedy, uint64_t deadline) {
  free_variables(problem);
  size_t moves = 2 + 2 * problem->atoms.count + problem->variables.count;
  do {
    push_false_atoms(problem, 1, greedy);
    if (move(problem, greedy)) return true;
  } while (--moves && problem->work < deadline);
  return problem_restart(problem);
}

/* One move for all false atoms, which often ask for different bits of the same value. */
static bool invert_all_atoms(struct problem *problem) {
  free_variables(problem);
  if (push_false_atoms(problem, SOLVER_MAX_ATOMS_PER_MOVE, true) > 1)
    return move(problem, true) || problem_restart(problem);
  problem->goals.count = 0;
  return false;
}

static uint64_t deadline_of(const struct problem *problem) {
  return problem_deadline(problem, SOLVER_INVERT_BUDGET +
                                       SOLVER_INVERT_BUDGET_PER_NODE * (uint64_t)problem->size);
}

enum sat_result invert_greedily(struct problem *problem) {
  return invert_all_atoms(problem) || walk(problem, true, deadline_of(problem)) ? RESULT_SAT
                                                                                : RESULT_UNKNOWN;
}

enum sat_result stage_invert(struct problem *problem) {
  uint64_t deadline = deadline_of(problem);
  if (invert_greedily(problem) == RESULT_SAT) return RESULT_SAT;
  do {
    if (walk(problem, false, deadline)) return RESULT_SAT;
  } while (problem->work < deadline);
  return RESULT_UNKNOWN;
}
