/* Narrowing and refutation. An atom over one byte is tried for all its values, which leaves that
 * byte's exact domain. The others narrow ranges, down to the bytes and up again. From here on a
 * node's facts hold for every solution, and no longer for every input. */
#include "jigsaw/stages.h"

enum { WORK_PER_NODE = 50, TURNS = 5, TURNS_PER_EFFORT = 24, CASES_BUDGET = 30000 };

static void sweep(struct problem *problem, const struct atom *atom, struct byte_set *domain) {
  struct tabulation table;
  problem_tabulate(problem, atom->label, &table);
  for (unsigned i = 0; i < table.count; i++)
    domain->words[table.members[i] / 64] ^= (table.values[i] ^ atom->truth)
                                            << table.members[i] % 64;
}

/* Returns whether any atom has several variables. */
static bool narrow_domains(struct problem *problem) {
  bool joint = false;
  VEC_EACH (atom, &problem->atoms) {
    int32_t variable = problem->graph.notes[atom->label].variable;
    if (variable < 0) {
      joint = true;
    } else if (!atom->in_domain) {
      sweep(problem, atom, &problem->variables.items[variable].domain);
      atom->in_domain = true;
    }
  }
  return joint;
}

static void settle(struct problem *problem, label_t label, const struct facts *narrowed) {
  struct note *note = &problem->graph.notes[label];
  if (!memcmp(&note->facts, narrowed, sizeof *narrowed)) return;
  note->facts = *narrowed;
  note->changed_in = problem->last_change = problem->pass;
}

static void learn(struct problem *problem, label_t label, struct facts more) {
  struct facts facts = problem->graph.notes[label].facts;
  if (facts_meet(&facts, &more, problem->graph.nodes[label].width))
    settle(problem, label, &facts);
  else
    problem->contradictory = true;
}

static void narrow_comparison(struct problem *problem, const struct node *node, bool truth) {
  const struct graph *graph = &problem->graph;
  for (unsigned side = 0; side < 2; side++) {
    struct facts facts = graph->notes[node->arg[side]].facts;
    if (facts_compare(&facts, node->op, truth, side, &graph->notes[node->arg[!side]].facts,
                      graph->nodes[node->arg[0]].width))
      settle(problem, node->arg[side], &facts);
    else
      problem->contradictory = true;
  }
}

static void narrow_choice(struct problem *problem, const struct node *node,
                          const struct facts *result) {
  const struct note *notes = problem->graph.notes;
  for (unsigned arm = 1; arm <= 2; arm++) {
    struct facts both = *result;
    if (!facts_meet(&both, &notes[node->arg[arm]].facts, node->width))
      learn(problem, node->arg[0], facts_exactly(arm != 1, 1));
  }
  const struct facts *condition = &notes[node->arg[0]].facts;
  if (!condition->span) learn(problem, node->arg[condition->low ? 1 : 2], *result);
}

static void narrow_operands(struct problem *problem, label_t label) {
  const struct graph *graph = &problem->graph;
  const struct node *node = &graph->nodes[label];
  const struct facts *result = &graph->notes[label].facts;
  if (op_table[node->op].properties & FLOATS || node->op == OP_LOOKUP || node->op == OP_UDIVW)
    return;
  if (node->op == OP_SELECT) {
    narrow_choice(problem, node, result);
  } else if (op_table[node->op].properties & COMPARES) {
    if (!result->span) narrow_comparison(problem, node, result->low);
  } else {
    const struct facts *operands[] = {&graph->notes[node->arg[0]].facts,
                                      &graph->notes[node->arg[1]].facts};
    for (unsigned side = 0; side < op_table[node->op].operands && side < 2; side++)
      if (operands[side]->span)
        learn(problem, node->arg[side],
              facts_invert(node, graph->nodes[node->arg[0]].width, side, result, operands));
  }
}

/* In this pass or a later one. */
static bool has_changed(const struct problem *problem, label_t label, uint32_t pass) {
  return problem->graph.notes[label].changed_in >= pass;
}

static bool operands_changed(const struct problem *problem, const struct node *node,
                             uint32_t pass) {
  bool changed = false;
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    changed |= has_changed(problem, node->arg[i], pass);
  return changed;
}

/* A node passes on what it learnt from its users, again whenever an operand has changed. */
static void narrow_backward(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  uint32_t pass = problem->pass;
  for (label_t label = problem->size; --label && !problem->contradictory;) {
    const struct node *node = &graph->nodes[label];
    struct note *note = &graph->notes[label];
    note->is_demanded |= has_changed(problem, label, pass);
    if (!note->is_demanded || !op_table[node->op].operands) continue;
    if (!has_changed(problem, label, pass - 1) && !operands_changed(problem, node, pass - 2))
      continue;
    narrow_operands(problem, label);
    problem->work += WORK_PER_NODE;
  }
}

/* Makes a variable's domain and facts agree. */
static void narrow_variable(struct problem *problem, struct variable *variable) {
  const struct facts *facts = &problem->graph.notes[variable->label].facts;
  byte_set_restrict(&variable->domain, facts->ones, facts_known(facts));
  byte_set_bound(&variable->domain, facts->low, facts->span);
  if (byte_set_is_empty(&variable->domain))
    problem->contradictory = true;
  else
    learn(problem, variable->label, facts_of_set(&variable->domain));
}

/* Where a function of one byte meets other bytes, as a digit's value does, finds its exact facts.
 */
static void narrow_cases(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  uint64_t deadline = problem_deadline(problem, CASES_BUDGET);
  for (label_t label = 1; label < problem->size && problem->work < deadline; label++) {
    if (graph->notes[label].variable != MANY_VARIABLES) continue;
    for (unsigned i = 0; i < op_table[graph->nodes[label].op].operands; i++) {
      label_t operand = graph->nodes[label].arg[i];
      if (graph->notes[operand].variable < 0 || !graph->notes[operand].has_cases) continue;
      struct tabulation table;
      problem_tabulate(problem, operand, &table);
      if (table.count)
        learn(problem, operand,
              facts_of_values(table.values, table.count, graph->nodes[operand].width));
    }
  }
}

static void narrow_forward(struct problem *problem, bool all_variables) {
  const struct graph *graph = &problem->graph;
  uint32_t since = problem->pass - 1;
  for (label_t label = 1; label < problem->size && !problem->contradictory; label++) {
    const struct node *node = &graph->nodes[label];
    if (node->op == OP_INPUT && (all_variables || has_changed(problem, label, since)))
      narrow_variable(problem, &problem->variables.items[node->arg[0]]);
    else if (operands_changed(problem, node, since))
      learn(problem, label, graph_derive(graph, node));
    else
      continue;
    problem->work += WORK_PER_NODE;
  }
}

static void narrow_ranges(struct problem *problem) {
  problem->pass++;
  narrow_cases(problem);
  VEC_EACH (atom, &problem->atoms)
    learn(problem, atom->label, facts_exactly(atom->truth, 1));
  /* Each turn can undo a round of a cipher. */
  unsigned turns = TURNS + TURNS_PER_EFFORT * problem->effort;
  for (unsigned turn = 0; turn < turns && !problem->contradictory; turn++) {
    narrow_backward(problem);
    if (turn && problem->last_change < problem->pass) break;
    problem->pass++;
    narrow_forward(problem, turn == 0);
    if (problem->last_change < problem->pass++) break;
  }
}

enum verdict stage_narrow(struct problem *problem) {
  problem->graph.is_narrowed = true;
  bool joint = !problem->contradictory && narrow_domains(problem);
  if (joint) narrow_ranges(problem);
  VEC_EACH (variable, &problem->variables) {
    if (problem->contradictory || byte_set_is_empty(&variable->domain))
      return VERDICT_UNSATISFIABLE;
    if (byte_set_has(&variable->domain, variable->start)) continue;
    /* The nearest value is the likeliest to keep the rest of the path; others add variety. */
    uint8_t near =
        !joint && rng_one_in(&problem->rng, 4) ? rng_next(&problem->rng) : variable->original;
    variable->start = byte_set_nearest(&variable->domain, near);
  }
  if (problem->contradictory) return VERDICT_UNSATISFIABLE;
  return problem_restart(problem) ? VERDICT_SOLVED : VERDICT_UNKNOWN;
}
