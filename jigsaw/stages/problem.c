/* Builds and evaluates problems. Splitting a requirement replaces it only by an equivalent
 * conjunction, so the atoms have exactly the solutions of what was required. */
#include "jigsaw/stages/problem.h"

#include "jigsaw/core/bit_moves.h"
#include "support/tuning.h"

void problem_reset(struct problem *problem, const uint8_t *tables) {
  graph_reset(&problem->graph, tables);
  kernels_reset(&problem->kernels, tables);
  problem->variables.count = problem->atoms.count = 0;
  problem->pass = 2;
  problem->last_change = 0;
  problem->contradictory = false;
  problem->exact = true;
}

void problem_free(struct problem *problem) {
  graph_free(&problem->graph);
  kernels_free(&problem->kernels);
  VEC_FREE(&problem->variables);
  VEC_FREE(&problem->atoms);
  VEC_FREE(&problem->goals);
}

label_t problem_add_variable(struct problem *problem, struct byte_variable variable) {
  memset(&variable.domain, 0xff, sizeof variable.domain);
  uint8_t known = ~variable.relevant, ones = variable.start & known;
  byte_set_restrict(&variable.domain, ones, known);
  struct abstract_value abstract = {known ^ ones, ones, ones, variable.relevant};
  variable.label =
      graph_variable(&problem->graph, problem->variables.count, variable.start, &abstract);
  VEC_PUSH(&problem->variables, variable);
  return variable.label;
}

static bool may_meet(const struct graph *graph, label_t label, struct goal goal) {
  const struct abstract_value *abstract = &graph->infos[label].abstract;
  unsigned width = graph->nodes[label].width;
  return goal.mask == width_mask(width) ? abstract_contains(abstract, goal.value & goal.mask, width)
                                        : abstract_allows_bits(abstract, goal.value, goal.mask);
}

bool goal_is_possible(const struct graph *graph, label_t label, struct goal goal) {
  for (unsigned depth = 0; may_meet(graph, label, goal); depth++) {
    const struct node *node = &graph->nodes[label];
    if (node->op != OP_SELECT || depth == SOLVER_MAX_SELECT_CHAIN ||
        may_meet(graph, node->arg[1], goal))
      return true;
    label = node->arg[2];
  }
  return false;
}

static void push(struct problem *problem, label_t label, uint64_t value, uint64_t mask) {
  if (mask) VEC_PUSH(&problem->goals, (struct goal){.label = label, .value = value, .mask = mask});
}

static void split_bit_move(struct problem *problem, const struct node *node, struct goal goal) {
  const struct node *nodes = problem->graph.nodes;
  unsigned from = nodes[node->arg[0]].width;
  uint64_t amount = nodes[node->arg[1]].value;
  for (unsigned side = 0; side <= (node->op == OP_CONCAT); side++) {
    uint64_t ones = source_bits(node, from, side, amount, goal.value & goal.mask);
    uint64_t zeros = source_bits(node, from, side, amount, ~goal.value & goal.mask);
    if (ones & zeros) problem->contradictory = true;
    push(problem, node->arg[side], ones, ones | zeros);
  }
}

/* Passes on the bits that determine an operand's bit, as a 1 in the result of AND does. Returns the
 * others. */
static uint64_t split_bitwise(struct problem *problem, const struct node *node, struct goal goal) {
  uint64_t forced = node->op == OP_AND ? goal.value : node->op == OP_OR ? ~goal.value : 0;
  uint64_t passed = 0;
  for (unsigned side = 0; side < 2; side++) {
    const struct abstract_value *other = &problem->graph.infos[node->arg[!side]].abstract;
    uint64_t mine = goal.mask & (forced | abstract_known_bits(other));
    push(problem, node->arg[side], node->op == OP_XOR ? goal.value ^ other->ones : goal.value,
         mine);
    passed |= mine;
  }
  return goal.mask & ~passed;
}

/* Pushes goals on a node's operands, and returns the bits of the goal that these do not settle. */
static uint64_t split(struct problem *problem, struct goal goal) {
  const struct graph *graph = &problem->graph;
  const struct node *node = &graph->nodes[goal.label];
  bool by_constant = op_table[node->op].operands == 2 && graph_is_constant(graph, node->arg[1]);
  if (op_is_bit_move(node->op) || (op_is_shift(node->op) && by_constant)) {
    split_bit_move(problem, node, goal);
    return 0;
  }
  if (node->op == OP_AND || node->op == OP_OR || node->op == OP_XOR)
    return split_bitwise(problem, node, goal);
  if (by_constant && node->op == (goal.value ? OP_EQ : OP_NE)) {
    const struct node *constant = &graph->nodes[node->arg[1]];
    push(problem, node->arg[0], constant->value, width_mask(constant->width));
    return 0;
  }
  for (unsigned arm = 1; node->op == OP_SELECT && arm <= 2; arm++) {
    if (goal_is_possible(graph, node->arg[3 - arm], goal)) continue;
    push(problem, node->arg[0], arm == 1, 1);
    push(problem, node->arg[arm], goal.value, goal.mask);
    return 0;
  }
  return goal.mask;
}

void problem_require(struct problem *problem, label_t label, uint64_t value) {
  const struct graph *graph = &problem->graph;
  push(problem, label, value, width_mask(graph->nodes[label].width));
  while (problem->goals.count) {
    struct goal goal = problem->goals.items[--problem->goals.count];
    struct node_info *info = &graph->infos[goal.label];
    problem->work += SOLVER_WORK_PER_REQUIREMENT;
    if (!goal_is_possible(graph, goal.label, goal) ||
        (goal.value ^ info->required) & goal.mask & info->required_mask)
      problem->contradictory = true;
    goal.mask &= ~abstract_known_bits(&info->abstract) & ~info->required_mask;
    if (!goal.mask || problem->contradictory) continue;
    info->required |= goal.value & goal.mask;
    info->required_mask |= goal.mask;
    if (!split(problem, goal) || info->is_atom) continue;
    info->is_atom = true;
    VEC_PUSH(&problem->atoms, (struct atom){.label = goal.label});
  }
}

void problem_finish(struct problem *problem) {
  struct graph *graph = &problem->graph;
  VEC_EACH (atom, &problem->atoms) {
    const struct node_info *info = &graph->infos[atom->label];
    const struct node *node = &graph->nodes[atom->label];
    uint64_t value = info->required | info->abstract.ones;
    uint64_t mask = info->required_mask | abstract_known_bits(&info->abstract);
    atom->in_domain = node->op == OP_INPUT;
    if (atom->in_domain)
      byte_set_restrict(&problem->variables.items[node->arg[0]].domain, value, mask);
    atom->truth = node->width > 1 || value;
    if (node->width == 1) continue;
    atom->bits = __builtin_popcountll(info->required_mask);
    label_t masked = graph_with_constant(graph, OP_AND, atom->label, mask);
    atom->label = graph_with_constant(graph, OP_EQ, masked, value);
  }
  problem->size = graph->count;
}

uint32_t problem_kernel(struct problem *problem, label_t label) {
  struct node_info *info = &problem->graph.infos[label];
  if (!info->kernel)
    info->kernel = 1 + kernels_add(&problem->kernels, problem->graph.nodes, label, &problem->work);
  return info->kernel - 1;
}

void problem_tabulate(struct problem *problem, label_t label, struct tabulation *table) {
  struct graph *graph = &problem->graph;
  struct kernels *kernels = &problem->kernels;
  size_t variable = graph->infos[label].variable;
  table->count = byte_set_list(&problem->variables.items[variable].domain, table->bytes);
  uint32_t lanes = lanes_for(table->count);
  kernels_reserve_columns(kernels, problem->variables.count);
  memset(table->bytes + table->count, 0, lanes - table->count);
  memcpy(kernels_column(kernels, variable), table->bytes, lanes);
  for (unsigned low = 0; low < graph->nodes[label].width && lanes; low += 32) {
    uint32_t kernel = problem_kernel(problem, graph_half(graph, label, low));
    kernels_clear_scores(kernels, lanes);
    kernels_run(kernels, kernel, lanes, 0, &problem->work);
    for (unsigned i = 0; i < table->count; i++)
      table->values[i] =
          low ? (uint64_t)kernels->scores[i] << low | table->values[i] : kernels->scores[i];
  }
  problem->work += SOLVER_WORK_PER_TABULATION + 2 * table->count;
}

void problem_broadcast(struct problem *problem) {
  kernels_reserve_columns(&problem->kernels, problem->variables.count);
  for (size_t i = 0; i < problem->variables.count; i++)
    memset(kernels_column(&problem->kernels, i), problem_get(problem, i), LANES);
  problem->work += SOLVER_WORK_PER_EVALUATED_NODE * problem->variables.count;
}

bool problem_update(struct problem *problem, uint64_t changed) {
  struct graph *graph = &problem->graph;
  for (label_t label = 1; label < problem->size; label++) {
    struct node *node = &graph->nodes[label];
    if (graph->infos[label].reads & changed && node->op != OP_INPUT)
      node->value = graph_evaluate(graph, node);
  }
  problem->work += (uint64_t)SOLVER_WORK_PER_EVALUATED_NODE * problem->size;
  VEC_EACH (atom, &problem->atoms)
    if (!atom_holds(problem, atom)) return false;
  return true;
}

bool problem_restart(struct problem *problem) {
  for (size_t i = 0; i < problem->variables.count; i++)
    problem_set(problem, i, problem->variables.items[i].start);
  return problem_evaluate(problem);
}

void problem_minimise(struct problem *problem) {
  struct byte_variable *variables = problem->variables.items;
  size_t changed = 0;
  for (size_t i = 0; i < problem->variables.count; i++) {
    problem_set(problem, i,
                bits_blend(variables[i].relevant, problem_get(problem, i), variables[i].start));
    changed += problem_get(problem, i) != variables[i].original;
  }
  uint64_t deadline = problem_deadline(problem, SOLVER_MINIMISE_BUDGET);
  for (size_t i = 0; i < problem->variables.count && changed > 1 && problem->work < deadline; i++) {
    uint8_t value = problem_get(problem, i), original = variables[i].original;
    if (value == original || !byte_set_has(&variables[i].domain, original)) continue;
    problem_set(problem, i, original);
    if (problem_evaluate(problem))
      changed--;
    else
      problem_set(problem, i, value);
  }
}
