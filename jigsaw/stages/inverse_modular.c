#include "jigsaw/stages/inverse_modular.h"

#include "jigsaw/stages/goal_stack.h"
#include "support/tuning.h"

/* The least x for which factor * x leaves `rest` modulo `modulus`, by Euclid's algorithm. Further
 * ones lie `period` apart. */
static bool solve_congruence(uint64_t factor, uint64_t rest, uint64_t modulus, uint64_t *x,
                             uint64_t *period) {
  int128 a = modulus, b = factor % modulus, a_times = 0, b_times = 1;
  while (b) {
    int128 quotient = a / b, next = a - quotient * b, next_times = a_times - quotient * b_times;
    a = b, a_times = b_times;
    b = next, b_times = next_times;
  }
  *period = modulus / (uint64_t)a;
  uint128 inverse = (a_times % *period + *period) % *period;
  *x = inverse * (rest / (uint64_t)a) % *period;
  return rest % (uint64_t)a == 0;
}

static bool is_by_constant(const struct graph *graph, const struct node *node, enum op op) {
  return node->op == op && graph_is_constant(graph, node->arg[1]);
}

/* The amount by which a dividend can move without changing those of its remainders that are already
 * right. */
static uint64_t stride_of(struct problem *problem, label_t dividend) {
  const struct graph *graph = &problem->graph;
  uint64_t stride = 1;
  for (label_t label = dividend + 1; label < problem->size; label++) {
    const struct node *node = &graph->nodes[label];
    const struct abstract_value *abstract = &graph->infos[label].abstract;
    if (is_by_constant(graph, node, OP_UREM) && node->arg[0] == dividend && !abstract->span &&
        abstract->low == node->value)
      stride *= MAX(graph->nodes[node->arg[1]].value, 1);
  }
  problem->work += problem->size;
  return stride;
}

bool inverse_of_remainder(struct problem *problem, struct goal goal, bool greedy) {
  const struct graph *graph = &problem->graph;
  const struct node *node = &graph->nodes[goal.label], *inner = &graph->nodes[node->arg[0]];
  uint64_t modulus = graph->nodes[node->arg[1]].value, steps = 0, period = 0;
  if (goal.value >= modulus) return false;
  uint64_t stride = stride_of(problem, node->arg[0]);
  if (is_by_constant(graph, inner, OP_ADD)) inner = &graph->nodes[inner->arg[0]];
  if (stride == 1 && is_by_constant(graph, inner, OP_MUL))
    stride = graph->nodes[inner->arg[1]].value;
  if (stride <= 1) return false;

  /* Start from the lowest value in range that the stride can reach. */
  const struct abstract_value *abstract = &graph->infos[node->arg[0]].abstract;
  uint64_t mask = width_mask(node->width), now = graph->nodes[node->arg[0]].value;
  uint64_t low = abstract->span > mask - abstract->low ? 0 : abstract->low;
  uint128 first = low + ((uint128)now % stride + stride - low % stride) % stride;
  uint64_t rest = ((uint128)goal.value + modulus - first % modulus) % modulus;
  if (!solve_congruence(stride, rest, modulus, &steps, &period)) return false;
  uint128 value = first + (uint128)steps * stride, cycle = (uint128)period * stride;
  uint64_t high = low == abstract->low ? MIN((uint128)low + abstract->span, mask) : mask;
  if (value > high) return false;
  if (!greedy) value += cycle * rng_below(&problem->rng, (high - value) / cycle + 1);
  goal_push(problem, node->arg[0], value, UINT64_MAX, 0);
  return true;
}

bool inverse_by_factoring(struct problem *problem, struct goal goal) {
  const struct graph *graph = &problem->graph;
  const struct node *node = &graph->nodes[goal.label];
  uint64_t most =
      MIN((uint64_t)SOLVER_TRIAL_DIVISORS << 4 * problem->effort, SOLVER_MAX_TRIAL_DIVISORS);
  unsigned first = rng_below(&problem->rng, 2);
  for (uint64_t divisor = 1; divisor <= most && divisor * divisor <= goal.value; divisor++) {
    problem->work += SOLVER_WORK_PER_TRIAL_DIVISOR;
    for (unsigned turn = 0; turn < 2 && goal.value % divisor == 0; turn++) {
      label_t small = node->arg[first ^ turn], large = node->arg[!(first ^ turn)];
      if (!abstract_contains(&graph->infos[small].abstract, divisor, node->width) ||
          !abstract_contains(&graph->infos[large].abstract, goal.value / divisor, node->width) ||
          rng_one_in(&problem->rng, 4))
        continue;
      goal_push(problem, small, divisor, UINT64_MAX, 0);
      goal_push(problem, large, goal.value / divisor, UINT64_MAX, 0);
      return true;
    }
  }
  return false;
}
