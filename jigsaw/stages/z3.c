/* Each query gets a new context, so that no answer depends on an earlier one. Z3's resource limit
 * bounds its search, but hardly its bit-blasting. So a problem whose circuit would be too large is
 * never given to Z3, which also bounds its memory. */
#include "jigsaw/stages/z3.h"

#include "jigsaw/core/smt_encoding.h"
#include "support/tuning.h"

static uint64_t gates_of(const struct graph *graph, const struct node *node) {
  if (!op_table[node->op].operands) return 0;
  uint64_t width = MAX(node->width, graph->nodes[node->arg[0]].width);
  bool by_constant = op_table[node->op].operands == 2 && graph_is_constant(graph, node->arg[1]);
  uint64_t rows = by_constant ? __builtin_popcountll(graph->nodes[node->arg[1]].value) : width;
  // clang-format off
  switch (node->op) {
  case OP_ZEXT: case OP_SEXT: case OP_EXTRACT: case OP_CONCAT: return 1;
  case OP_SHL: case OP_LSHR: case OP_ASHR: return by_constant ? 1 : 6 * width;
  case OP_ADD: case OP_SUB: case OP_CTPOP: case OP_CTLZ: case OP_CTTZ: return 4 * width;
  case OP_MUL: return 2 * width * rows;
  case OP_UMULH: case OP_SMULH: return 6 * width * rows;
  case OP_UDIV: case OP_SDIV: case OP_UREM: case OP_SREM: case OP_FMUL: return 5 * width * width;
  case OP_UDIVW: case OP_FDIV: case OP_FSQRT: return 20 * width * width;
  case OP_LOOKUP: return (uint64_t)node->arg[2] * (1 + node->width / 4);
  default:
    return op_table[node->op].properties == FLOATS || node->op == OP_FADD ? 100 * width : width;
  }
  // clang-format on
}

static uint64_t count_gates(const struct graph *graph, uint32_t size) {
  uint64_t gates = 0;
  for (label_t label = 1; label < size; label++)
    gates += gates_of(graph, &graph->nodes[label]);
  return gates;
}

/* A solver that bit-blasts at once. Z3's general strategies cost more than they save here, and some
 * depend on the clock. */
static Z3_solver create_solver(Z3_context z, unsigned resources) {
  static const char *const steps[] = {"simplify", "fpa2bv", "simplify", "bit-blast", "sat"};
  Z3_tactic strategy = Z3_mk_tactic(z, steps[0]);
  Z3_tactic_inc_ref(z, strategy);
  for (size_t i = 1; i < COUNT_OF(steps); i++) {
    Z3_tactic step = Z3_mk_tactic(z, steps[i]);
    Z3_tactic_inc_ref(z, step);
    Z3_tactic longer = Z3_tactic_and_then(z, strategy, step);
    Z3_tactic_inc_ref(z, longer);
    Z3_tactic_dec_ref(z, step);
    Z3_tactic_dec_ref(z, strategy);
    strategy = longer;
  }
  Z3_solver solver = Z3_mk_solver_from_tactic(z, strategy);
  Z3_solver_inc_ref(z, solver);
  Z3_tactic_dec_ref(z, strategy);
  Z3_params settings = Z3_mk_params(z);
  Z3_params_inc_ref(z, settings);
  Z3_params_set_uint(z, settings, Z3_mk_string_symbol(z, "rlimit"), resources);
  Z3_params_set_bool(z, settings, Z3_mk_string_symbol(z, "ctrl_c"),
                     false); /* symtest handles SIGINT */
  Z3_solver_set_params(z, solver, settings);
  Z3_params_dec_ref(z, settings);
  return solver;
}

static void assert_atoms(Z3_context z, Z3_solver solver, const struct problem *problem) {
  const struct graph *graph = &problem->graph;
  Z3_ast *terms = xcalloc(problem->size, sizeof *terms);
  for (label_t label = 1; label < problem->size; label++)
    terms[label] = smt_term(z, graph->nodes, graph->tables, label, terms);
  VEC_EACH (atom, &problem->atoms)
    Z3_solver_assert(z, solver, smt_equals(z, terms[atom->label], atom->truth));
  VEC_EACH (variable, &problem->variables) {
    const struct abstract_value *abstract = &graph->infos[variable->label].abstract;
    for (unsigned bit = 0; bit < 8; bit++)
      if (abstract_known_bits(abstract) >> bit & 1)
        Z3_solver_assert(z, solver,
                         smt_equals(z, Z3_mk_extract(z, bit, bit, terms[variable->label]),
                                    abstract->ones >> bit & 1));
  }
  free(terms);
}

static bool read_model(Z3_context z, Z3_solver solver, struct problem *problem) {
  Z3_model model = Z3_solver_get_model(z, solver);
  if (!model) return false;
  Z3_model_inc_ref(z, model);
  for (size_t i = 0; i < problem->variables.count; i++) {
    Z3_ast term = NULL;
    unsigned value = problem->variables.items[i].start;
    if (Z3_model_eval(z, model, smt_byte(z, i), false, &term) && Z3_is_numeral_ast(z, term))
      Z3_get_numeral_uint(z, term, &value);
    problem_set(problem, i, value);
  }
  Z3_model_dec_ref(z, model);
  return problem_evaluate(problem);
}

/* The resources that the whole context has used so far. */
static uint32_t resources_used(Z3_context z, Z3_solver solver) {
  Z3_stats stats = Z3_solver_get_statistics(z, solver);
  if (!stats) return 0;
  Z3_stats_inc_ref(z, stats);
  uint32_t used = 0;
  for (unsigned i = 0; i < Z3_stats_size(z, stats); i++)
    if (!strcmp(Z3_stats_get_key(z, stats, i), "rlimit count") && Z3_stats_is_uint(z, stats, i))
      used = Z3_stats_get_uint_value(z, stats, i);
  Z3_stats_dec_ref(z, stats);
  return used;
}

enum sat_result stage_z3(struct problem *problem) {
  uint64_t gates = count_gates(&problem->graph, problem->size);
  if (problem->size > SOLVER_Z3_MAX_NODES ||
      gates > (uint64_t)SOLVER_Z3_MAX_GATES << 2 * MIN(problem->effort, SOLVER_Z3_MAX_GATE_EFFORT))
    return RESULT_UNKNOWN;
  if (!problem->z3) {
    problem->z3 = smt_context();
    problem->work += SOLVER_WORK_PER_Z3_CONTEXT;
  }
  Z3_context z = problem->z3;
  Z3_solver solver =
      create_solver(z, MIN((uint64_t)SOLVER_Z3_RLIMIT << 2 * problem->effort, INT32_MAX));
  assert_atoms(z, solver, problem);
  uint32_t before = resources_used(z, solver);
  Z3_lbool status = Z3_solver_check(z, solver);
  enum sat_result result = status == Z3_L_FALSE ? RESULT_UNSAT : RESULT_UNKNOWN;
  if (status == Z3_L_TRUE && read_model(z, solver, problem)) result = RESULT_SAT;
  problem->work += SOLVER_WORK_PER_Z3_CHECK + SOLVER_WORK_PER_Z3_GATE * gates +
                   (uint64_t)SOLVER_WORK_PER_Z3_RLIMIT * (resources_used(z, solver) - before);
  Z3_solver_dec_ref(z, solver);
  return result;
}

void stage_z3_finish(struct problem *problem) {
  if (problem->z3) Z3_del_context(problem->z3);
  problem->z3 = NULL;
}
