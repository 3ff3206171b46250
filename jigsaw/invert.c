/* Inversion as a walk. A move takes a false atom, follows it down to the bytes and sets them. That
 * may falsify other atoms, which later moves repair, by preference with bytes that no move has set:
 * so a stored checksum follows its payload, and not the other way round. The first walk is careful,
 * and later ones choose at random. */
#include "jigsaw/inverse.h"
#include "jigsaw/stages.h"

enum { WORK_PER_STEP = 40, BUDGET = 20000, MIN_WALKS = 2 };

static void set_variable(struct problem *problem, const struct goal *goal) {
  size_t number = problem->graph.nodes[goal->label].arg[0];
  const struct byte_set *domain = &problem->variables.items[number].domain;
  struct byte_set fitting = *domain;
  byte_set_restrict(&fitting, goal->value, goal->mask);
  problem_set(problem, number,
              byte_set_nearest(byte_set_is_empty(&fitting) ? domain : &fitting, goal->value));
}

static void move(struct problem *problem, const struct atom *atom, bool careful) {
  struct graph *graph = &problem->graph;
  goal_push(problem, atom->label, atom->truth, 1, 0);
  for (size_t fuel = 2 * (size_t)problem->size; problem->goals.count && fuel; fuel--) {
    struct goal goal = problem->goals.items[--problem->goals.count];
    const struct node *node = &graph->nodes[goal.label];
    struct note *note = &graph->notes[goal.label];
    goal.mask &= width_mask(node->width);
    goal.value = bits_blend(goal.mask, goal.value, node->value);
    if (goal.lean) goal.value = facts_round(&note->facts, goal.value, goal.lean, node->width);
    if (node->op == OP_INPUT && goal.mask) note->is_free = false;
    if (!((goal.value ^ node->value) & goal.mask) || node->op == OP_CONST) continue;
    if (node->op == OP_INPUT)
      set_variable(problem, &goal);
    else
      inverse_step(problem, goal, careful);
    problem->work += WORK_PER_STEP;
  }
  problem->goals.count = 0;
}

/* A node is free if it can change by way of a byte that has not been set. */
static void find_free_nodes(const struct problem *problem) {
  const struct graph *graph = &problem->graph;
  for (label_t label = 1; label < problem->size; label++) {
    const struct node *node = &graph->nodes[label];
    if (!op_table[node->op].operands) continue;
    bool is_free = false;
    for (unsigned i = 0; i < op_table[node->op].operands; i++)
      is_free |= graph->notes[node->arg[i]].is_free;
    graph->notes[label].is_free = is_free;
  }
}

static const struct atom *false_atom(struct problem *problem, bool careful) {
  size_t count = problem->atoms.count, at = careful ? 0 : rng_below(&problem->rng, count);
  while (atom_holds(problem, &problem->atoms.items[at]))
    at = (at + 1) % count;
  return &problem->atoms.items[at];
}

static bool walk(struct problem *problem, bool careful, uint64_t deadline) {
  if (problem_restart(problem)) return true;
  VEC_EACH (variable, &problem->variables) {
    struct note *note = &problem->graph.notes[variable->label];
    note->is_free = note->facts.span && variable->start == variable->original;
  }
  size_t moves = 2 + 2 * problem->atoms.count + problem->variables.count / 2;
  do {
    find_free_nodes(problem);
    move(problem, false_atom(problem, careful), careful);
    if (problem_evaluate(problem)) return true;
  } while (--moves && problem->work < deadline);
  return false;
}

enum verdict stage_invert(struct problem *problem) {
  uint64_t deadline = problem_deadline(problem, BUDGET + 40 * (uint64_t)problem->size);
  for (unsigned walks = 0; walks < MIN_WALKS || problem->work < deadline; walks++)
    if (walk(problem, walks == 0, deadline)) return VERDICT_SOLVED;
  return VERDICT_UNKNOWN;
}
