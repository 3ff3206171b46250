/* Inversion as a walk. A move takes a false atom, follows it down to the bytes and sets them. That
 * may falsify other atoms, which later moves repair, by preference with bytes that no move has set:
 * so a stored checksum follows its payload, and not the other way round. The first walk is careful,
 * and later ones choose at random. */
#include "jigsaw/inverse.h"
#include "jigsaw/stages.h"

enum { WORK_PER_STEP = 60, BUDGET = 25000, MAX_LEAP = 256 };

static void set_variable(struct problem *problem, size_t number, const struct goal *goal) {
  const struct byte_set *domain = &problem->variables.items[number].domain;
  struct byte_set fitting = *domain;
  byte_set_restrict(&fitting, goal->value, goal->mask);
  problem_set(problem, number,
              byte_set_nearest(byte_set_is_empty(&fitting) ? domain : &fitting, goal->value));
}

/* For a function of one byte, takes the value that comes closest: first within the mask. */
static void set_by_table(struct problem *problem, const struct goal *goal, bool careful) {
  struct tabulation table;
  problem_tabulate(problem, goal->label, &table);
  unsigned width = problem->graph.nodes[goal->label].width;
  unsigned start = careful ? 0 : rng_below(&problem->rng, table.count);
  uint64_t lowest = UINT64_MAX;
  for (unsigned i = 0; i < table.count && lowest; i++) {
    unsigned at = start + i < table.count ? start + i : start + i - table.count;
    uint64_t apart = table.values[at] ^ goal->value, cost = apart != 0;
    if (apart & goal->mask) {
      uint64_t beyond = goal->lean * (table.values[at] - goal->value) & width_mask(width);
      cost = 2 + (goal->lean ? beyond / 2 : (uint64_t)__builtin_popcountll(apart & goal->mask));
    }
    if (cost >= lowest) continue;
    lowest = cost;
    problem_set(problem, problem->graph.notes[goal->label].variable, table.members[at]);
  }
}

/* Whether another goal depends on this byte, and so may want other bits of it. */
static bool is_pending(const struct problem *problem, int32_t variable) {
  VEC_EACH (goal, &problem->goals)
    if (problem->graph.notes[goal->label].variable == variable) return true;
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
      is_free |= graph->notes[node->arg[i]].is_free;
    graph->notes[label].is_free = is_free;
  }
}

/* Follows the goals on the stack, and returns whether that solves the problem. */
static bool move(struct problem *problem, bool careful) {
  struct graph *graph = &problem->graph;
  find_free_nodes(problem);
  while (problem->goals.count) {
    struct goal goal = problem->goals.items[--problem->goals.count];
    const struct node *node = &graph->nodes[goal.label];
    const struct note *note = &graph->notes[goal.label];
    goal.mask &= width_mask(node->width);
    goal.value = bits_blend(goal.mask, goal.value, node->value);
    if (goal.lean) goal.value = facts_round(&note->facts, goal.value, goal.lean, node->width);
    if (note->variable >= 0)
      graph->notes[problem->variables.items[note->variable].label].is_free = false;
    if (!((goal.value ^ node->value) & goal.mask) || node->op == OP_CONST) continue;
    if (node->op == OP_INPUT)
      set_variable(problem, node->arg[0], &goal);
    else if (note->variable >= 0 && note->has_cases && !is_pending(problem, note->variable))
      set_by_table(problem, &goal, careful);
    else
      inverse_step(problem, goal, careful);
    problem->work += WORK_PER_STEP;
  }
  return problem_evaluate(problem);
}

/* Pushes the goals of up to `most` false atoms, from the first or from a random one. */
static size_t aim(struct problem *problem, size_t most, bool careful) {
  size_t count = problem->atoms.count, start = careful ? 0 : rng_below(&problem->rng, count);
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
    struct note *note = &problem->graph.notes[variable->label];
    note->is_free = note->facts.span && variable->start == variable->original;
  }
}

static bool walk(struct problem *problem, bool careful, uint64_t deadline) {
  free_variables(problem);
  size_t moves = 2 + 2 * problem->atoms.count + problem->variables.count;
  do {
    aim(problem, 1, careful);
    if (move(problem, careful)) return true;
  } while (--moves && problem->work < deadline);
  return problem_restart(problem);
}

/* One move for all false atoms, which often ask for different bits of the same value. */
static bool leap(struct problem *problem) {
  free_variables(problem);
  if (aim(problem, MAX_LEAP, true) > 1) return move(problem, true) || problem_restart(problem);
  problem->goals.count = 0;
  return false;
}

static uint64_t deadline_of(const struct problem *problem) {
  return problem_deadline(problem, BUDGET + 50 * (uint64_t)problem->size);
}

enum verdict invert_once(struct problem *problem) {
  return leap(problem) || walk(problem, true, deadline_of(problem)) ? VERDICT_SOLVED
                                                                    : VERDICT_UNKNOWN;
}

enum verdict stage_invert(struct problem *problem) {
  uint64_t deadline = deadline_of(problem);
  if (invert_once(problem) == VERDICT_SOLVED) return VERDICT_SOLVED;
  do {
    if (walk(problem, false, deadline)) return VERDICT_SOLVED;
  } while (problem->work < deadline);
  return VERDICT_UNKNOWN;
}
