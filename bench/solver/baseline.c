/* One context serves a whole trace, so each node is translated once, and only if a query needs it.
 * A nested query gets just the constraints that it depends on. On these queries Z3's plain solver,
 * with push and pop, is faster than its strategy for QF_BV. */
#include "bench/solver/baseline.h"

#include "jigsaw/core/smt_encoding.h"

enum { TIMEOUT_MS = 50 };

struct translation {
  Z3_context z;
  const struct path *path;
  Z3_ast *terms, length;
  numbers_t stack;
};

/* The formula that says that a node has its recorded value. */
static Z3_ast as_recorded(struct translation *translation, label_t root) {
  const struct exprs *exprs = &translation->path->exprs;
  Z3_context z = translation->z;
  numbers_t *stack = &translation->stack;
  VEC_PUSH(stack, root);
  while (stack->count) {
    size_t depth = stack->count;
    label_t label = stack->items[depth - 1];
    const struct node *node = &exprs->nodes[label];
    for (unsigned i = 0; i < op_table[node->op].operands; i++)
      if (!translation->terms[node->arg[i]]) VEC_PUSH(stack, node->arg[i]);
    if (stack->count > depth) continue;
    stack->count--;
    if (translation->terms[label]) continue;
    translation->terms[label] =
        node->op == OP_LENGTH ? translation->length
                              : smt_term(z, exprs->nodes, exprs->tables, label, translation->terms);
  }
  return smt_equals(z, translation->terms[root], exprs->nodes[root].value);
}

/* Any number up to `most`. It needs no assertion, which queries without it would pay for. */
static Z3_ast bounded_length(Z3_context z, size_t most) {
  Z3_sort sort = Z3_mk_bv_sort(z, 32);
  Z3_ast any = Z3_mk_fresh_const(z, "length", sort), limit = Z3_mk_unsigned_int64(z, most, sort);
  return Z3_mk_zero_ext(z, 32, Z3_mk_ite(z, Z3_mk_bvule(z, any, limit), any, limit));
}

void baseline_solve(const struct recording *recording, enum mode mode, struct answer *answers) {
  if (!recording->queries[mode].count) return;
  Z3_context z = smt_context();
  struct translation translation = {z,
                                    &recording->path,
                                    xcalloc(recording->path.exprs.count, sizeof(Z3_ast)),
                                    bounded_length(z, recording->path.max_length),
                                    {0}};
  Z3_solver solver = Z3_mk_simple_solver(z);
  Z3_solver_inc_ref(z, solver);
  Z3_params settings = Z3_mk_params(z);
  Z3_params_inc_ref(z, settings);
  Z3_params_set_uint(z, settings, Z3_mk_string_symbol(z, "timeout"), TIMEOUT_MS);
  Z3_solver_set_params(z, solver, settings);
  for (size_t i = 0; i < recording->queries[mode].count; i++) {
    Z3_solver_push(z, solver);
    label_t label = recording->queries[mode].items[i].label;
    Z3_solver_assert(z, solver, Z3_mk_not(z, as_recorded(&translation, label)));
    if (mode == MODE_NESTED)
      VEC_EACH (constraint, &recording->dependents.items[i])
        Z3_solver_assert(z, solver, as_recorded(&translation, *constraint));
    Z3_lbool result = Z3_solver_check(z, solver);
    if (result == Z3_L_TRUE) Z3_solver_get_model(z, solver);
    answers[i].status = result == Z3_L_TRUE    ? ANSWER_SOLVED
                        : result == Z3_L_FALSE ? ANSWER_UNSATISFIABLE
                                               : ANSWER_UNKNOWN;
    Z3_solver_pop(z, solver, 1);
  }
  Z3_params_dec_ref(z, settings);
  Z3_solver_dec_ref(z, solver);
  Z3_del_context(z);
  VEC_FREE(&translation.stack);
  free(translation.terms);
}
