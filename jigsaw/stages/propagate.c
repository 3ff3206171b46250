/* An atom over one byte is evaluated for all 256 values, which gives that byte's exact domain. The
 * other atoms narrow abstract values, backward to the bytes and forward again. From then on, a
 * node's abstract value holds for every solution, but no longer for every input. */
#include "jigsaw/stages/propagate.h"

#include "jigsaw/core/transfer_backward.h"
#include "support/tuning.h"

static void sweep(struct problem *problem, const struct atom *atom, struct byte_set *domain) {
  struct tabulation table;
  problem_tabulate(problem, atom->label, &table);
  for (unsigned i = 0; i < table.count; i++)
    domain->words[table.bytes[i] / 64] ^= (table.values[i] ^ atom->truth) << table.bytes[i] % 64;
}

/* Returns whether any atom has several variables. */
static bool narrow_domains(struct problem *problem) {
  bool multi_byte = false;
  VEC_EACH (atom, &problem->atoms) {
    int32_t variable = problem->graph.infos[atom->label].variable;
    if (variable < 0) {
      multi_byte = true;
    } else if (!atom->in_domain) {
      sweep(problem, atom, &problem->variables.items[variable].domain);
      atom->in_domain = true;
    }
  }
  return multi_byte;
}

static void set_abstract(struct problem *problem, label_t label,
                         const struct abstract_value *narrowed) {
  struct node_info *info = &problem->graph.infos[label];
  if (!memcmp(&info->abstract, narrowed, sizeof *narrowed)) return;
  info->abstract = *narrowed;
  info->changed_in = problem->last_change = problem->pass;
}

static void narrow_to(struct problem *problem, label_t label, struct abstract_value more) {
  struct abstract_value abstract = problem->graph.infos[label].abstract;
  if (abstract_meet(&abstract, &more, problem->graph.nodes[label].width))
    set_abstract(problem, label, &abstract);
  else
    problem->contradictory = true;
}

static void narrow_comparison(struct problem *problem, const struct node *node, bool truth) {
  const struct graph *graph = &problem->graph;
  for (unsigned side = 0; side < 2; side++) {
    struct abstract_value abstract = graph->infos[node->arg[side]].abstract;
    if (transfer_comparison(&abstract, node->op, truth, side,
                            &graph->infos[node->arg[!side]].abstract,
                            graph->nodes[node->arg[0]].width))
      set_abstract(problem, node->arg[side], &abstract);
    else
      problem->contradictory = true;
  }
}

static void narrow_select(struct problem *problem, const struct node *node,
                          const struct abstract_value *result) {
  const struct node_info *infos = problem->graph.infos;
  for (unsigned arm = 1; arm <= 2; arm++) {
    struct abstract_value both = *result;
    if (!abstract_meet(&both, &infos[node->arg[arm]].abstract, node->width))
      narrow_to(problem, node->arg[0], abstract_constant(arm != 1, 1));
  }
  const struct abstract_value *condition = &infos[node->arg[0]].abstract;
  if (!condition->span) narrow_to(problem, node->arg[condition->low ? 1 : 2], *result);
}

static void narrow_operands(struct problem *problem, label_t label) {
  const struct graph *graph = &problem->graph;
  const struct node *node = &graph->nodes[label];
  const struct abstract_value *result = &graph->infos[label].abstract;
  if (op_table[node->op].properties & FLOATS || node->op == OP_LOOKUP || node->op == OP_UDIVW)
    return;
  if (node->op == OP_SELECT) {
    narrow_select(problem, node, result);
  } else if (op_table[node->op].properties & COMPARES) {
    if (!result->span) narrow_comparison(problem, node, result->low);
  } else {
    const struct abstract_value *operands[] = {&graph->infos[node->arg[0]].abstract,
                                               &graph->infos[node->arg[1]].abstract};
    for (unsigned side = 0; side < op_table[node->op].operands && side < 2; side++)
      if (operands[side]->span)
        narrow_to(
            problem, node->arg[side],
            transfer_backward(node, graph->nodes[node->arg[0]].width, side, result, operands));
  }
}

/* Whether the node was narrowed in this pass or a later one. */
static bool has_changed(const struct problem *problem, label_t label, uint32_t pass) {
  return problem->graph.infos[label].changed_in >= pass;
}

static bool operands_changed(const struct problem *problem, const struct node *node,
                             uint32_t pass) {
  bool changed = false;
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    changed |= has_changed(problem, node->arg[i], pass);
  return changed;
}

/* Narrows the operands of each node that its users have narrowed, and again when an operand has
 * changed. */
static void narrow_backward(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  uint32_t pass = problem->pass;
  for (label_t label = problem->size; --label && !problem->contradictory;) {
    const struct node *node = &graph->nodes[label];
    struct node_info *info = &graph->infos[label];
    info->is_demanded |= has_changed(problem, label, pass);
    if (!info->is_demanded || !op_table[node->op].operands) continue;
    if (!has_changed(problem, label, pass - 1) && !operands_changed(problem, node, pass - 2))
      continue;
    narrow_operands(problem, label);
    problem->work += SOLVER_WORK_PER_PROPAGATED_NODE;
  }
}

/* Makes a variable's domain and abstract value agree. */
static void narrow_variable(struct problem *problem, struct byte_variable *variable) {
  const struct abstract_value *abstract = &problem->graph.infos[variable->label].abstract;
  byte_set_restrict(&variable->domain, abstract->ones, abstract_known_bits(abstract));
  byte_set_bound(&variable->domain, abstract->low, abstract->span);
  if (byte_set_is_empty(&variable->domain))
    problem->contradictory = true;
  else
    narrow_to(problem, variable->label, abstract_of_set(&variable->domain));
}

/* Finds the exact range of each piecewise function of one byte, such as the value of a hex digit,
 * that is combined with other bytes. */
static void narrow_piecewise(struct problem *problem) {
  const struct graph *graph = &problem->graph;
  uint64_t deadline = problem_deadline(problem, SOLVER_TABULATION_BUDGET);
  for (label_t label = 1; label < problem->size && problem->work < deadline; label++) {
    if (graph->infos[label].variable != MANY_VARIABLES) continue;
    for (unsigned i = 0; i < op_table[graph->nodes[label].op].operands; i++) {
      label_t operand = graph->nodes[label].arg[i];
      if (graph->infos[operand].variable < 0 || !graph->infos[operand].is_piecewise) continue;
      struct tabulation table;
      problem_tabulate(problem, operand, &table);
      if (table.count)
        narrow_to(problem, operand,
                  abstract_of_values(table.values, table.count, graph->nodes[operand].width));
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
      narrow_to(problem, label, graph_transfer(graph, node));
    else
      continue;
    problem->work += SOLVER_WORK_PER_PROPAGATED_NODE;
  }
}

static void narrow_ranges(struct problem *problem) {
  problem->pass++;
  narrow_piecewise(problem);
  VEC_EACH (atom, &problem->atoms)
    narrow_to(problem, atom->label, abstract_constant(atom->truth, 1));
  unsigned turns = SOLVER_PROPAGATION_TURNS + SOLVER_PROPAGATION_TURNS_PER_EFFORT * problem->effort;
  for (unsigned turn = 0; turn < turns && !problem->contradictory; turn++) {
    narrow_backward(problem);
    if (turn && problem->last_change < problem->pass) break;
    problem->pass++;
    narrow_forward(problem, turn == 0);
    if (problem->last_change < problem->pass++) break;
  }
}

enum sat_result stage_propagate(struct problem *problem) {
  problem->graph.is_narrowed = true;
  bool multi_byte = !problem->contradictory && narrow_domains(problem);
  if (multi_byte) narrow_ranges(problem);
  VEC_EACH (variable, &problem->variables) {
    if (problem->contradictory || byte_set_is_empty(&variable->domain)) return RESULT_UNSAT;
    if (byte_set_has(&variable->domain, variable->start)) continue;
    /* The nearest value is the likeliest to keep the rest of the path; a random one adds variety.
     */
    uint8_t near =
        !multi_byte && rng_one_in(&problem->rng, 4) ? rng_next(&problem->rng) : variable->original;
    variable->start = byte_set_nearest(&variable->domain, near);
  }
  if (problem->contradictory) return RESULT_UNSAT;
  return problem_restart(problem) ? RESULT_SAT : RESULT_UNKNOWN;
}
