/* Narrowing and refutation. An atom over one byte is tried for all its values, which leaves that
 * byte's exact domain. The others narrow ranges, down to the bytes and up again. From here on a
 * node's facts hold for every solution, and no longer for every input. */
#include "jigsaw/stages.h"

enum { WORK_PER_NODE = 30, MAX_PASSES = 3, CASES_BUDGET = 30000 };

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
  note->is_narrowed = true;
}

static void learn(struct problem *problem, label_t label, struct facts more) {
  struct facts facts = problem->graph.notes[label].facts;
  if (facts_meet(&facts, &more, problem->graph.nodes[label].width))
    settle(problem, label, &facts);
  else
    problem->contradictory = true;
}

/* Learns that node `label` is `op` of values with these facts, the first of which has `from` bits.
 */
static void learn_as(struct problem *problem, label_t label, struct node op, unsigned from,
                     const struct facts *a, const struct facts *b) {
  op.width = problem->graph.nodes[label].width;
  learn(problem, label, facts_apply(&op, from, (const struct facts *const[]){a, b, NULL}));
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

static void narrow_bits(struct problem *problem, const struct node *node,
                        const struct facts *result) {
  for (unsigned side = 0; side < 2; side++) {
    const struct facts *other = &problem->graph.notes[node->arg[!side]].facts;
    struct facts mine = facts_none(node->width);
    mine.ones = result->ones & (node->op == OP_AND ? UINT64_MAX : other->zeros);
    mine.zeros = result->zeros & (node->op == OP_OR    ? UINT64_MAX
                                  : node->op == OP_AND ? other->ones
                                                       : other->zeros);
    if (node->op == OP_XOR) {
      mine.ones |= result->zeros & other->ones;
      mine.zeros |= result->ones & other->ones;
    }
    learn(problem, node->arg[side], mine);
  }
}

static void narrow_operands(struct problem *problem, label_t label) {
  const struct graph *graph = &problem->graph;
  const struct node *node = &graph->nodes[label];
  const struct facts *result = &graph->notes[label].facts;
  if (op_table[node->op].properties & FLOATS || node->op == OP_LOOKUP) return;
  label_t a = node->arg[0], b = node->arg[1];
  const struct facts *of_a = &graph->notes[a].facts, *of_b = &graph->notes[b].facts;
  unsigned width = node->width;
  const struct node sub = {.op = OP_SUB}, extract = {.op = OP_EXTRACT};
  if (op_table[node->op].properties & COMPARES) {
    if (!result->span) narrow_comparison(problem, node, result->low);
  } else if (node->op == OP_ZEXT || node->op == OP_SEXT) {
    learn_as(problem, a, extract, width, result, NULL);
  } else if (node->op == OP_CONCAT) {
    learn_as(problem, a, (struct node){.op = OP_EXTRACT, .low = graph->nodes[b].width}, width,
             result, NULL);
    learn_as(problem, b, extract, width, result, NULL);
  } else if (node->op == OP_SUB) {
    learn_as(problem, a, (struct node){.op = OP_ADD}, width, result, of_b);
    learn_as(problem, b, sub, width, of_a, result);
  } else if (node->op == OP_ADD ||
             (node->op == OP_OR && (of_a->zeros | of_b->zeros) == width_mask(width))) {
    learn_as(problem, a, sub, width, result, of_b);
    learn_as(problem, b, sub, width, result, of_a);
  } else if (node->op == OP_AND || node->op == OP_OR || node->op == OP_XOR) {
    narrow_bits(problem, node, result);
  } else if (node->op == OP_SELECT) {
    narrow_choice(problem, node, result);
  } else if (node->op == OP_SHL && !of_b->span && of_b->low < width &&
             bit_length(~of_a->zeros & width_mask(width)) + of_b->low <= width) {
    learn_as(problem, a, (struct node){.op = OP_LSHR}, width, result, of_b);
  }
}

static void narrow_backward(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  VEC_EACH (atom, &problem->atoms) {
    learn(problem, atom->label, facts_exactly(atom->truth, 1));
    graph->notes[atom->label].is_narrowed = true;
  }
  for (label_t label = problem->size; --label && !problem->contradictory;) {
    if (!graph->notes[label].is_narrowed || !op_table[graph->nodes[label].op].operands) continue;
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

/* Returns whether it learnt anything. */
static bool narrow_forward(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  bool learnt = false;
  for (label_t label = 1; label < problem->size && !problem->contradictory; label++) {
    const struct node *node = &graph->nodes[label];
    struct note *note = &graph->notes[label];
    if (node->op == OP_INPUT) narrow_variable(problem, &problem->variables.items[node->arg[0]]);
    bool stale = false;
    for (unsigned i = 0; i < op_table[node->op].operands; i++)
      stale |= graph->notes[node->arg[i]].is_narrowed;
    if (!stale) continue;
    struct facts before = note->facts;
    learn(problem, label, graph_derive(graph, node));
    learnt |= memcmp(&before, &note->facts, sizeof before) != 0;
    problem->work += WORK_PER_NODE;
  }
  return learnt;
}

enum verdict stage_narrow(struct problem *problem) {
  problem->graph.is_narrowed = true;
  bool joint = !problem->contradictory && narrow_domains(problem);
  if (joint) {
    narrow_cases(problem);
    for (int pass = 0; pass < MAX_PASSES && !problem->contradictory; pass++) {
      narrow_backward(problem);
      if (!narrow_forward(problem)) break;
    }
  }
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
