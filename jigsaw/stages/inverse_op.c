/* The inverse of each operation. Where bits of the result come from different operands, the goal is
 * shared out among them; otherwise one operand is chosen, and the others stay as they are. */
#include "jigsaw/stages/inverse_op.h"

#include "jigsaw/core/bit_moves.h"
#include "jigsaw/core/transfer_backward.h"
#include "jigsaw/stages/goal_stack.h"
#include "jigsaw/stages/inverse_estimate.h"
#include "jigsaw/stages/inverse_modular.h"
#include "jigsaw/stages/inverse_sum.h"
#include "support/tuning.h"

#include <math.h>

struct inversion {
  struct problem *problem;
  const struct graph *graph;
  const struct node *node;
  struct goal goal;
  bool greedy;
};

static const struct node *operand(const struct inversion *step, unsigned side) {
  return &step->graph->nodes[step->node->arg[side]];
}

static const struct node_info *info_of(const struct inversion *step, unsigned side) {
  return &step->graph->infos[step->node->arg[side]];
}

static uint64_t random_below(const struct inversion *step, uint64_t limit) {
  return rng_below(&step->problem->rng, limit);
}

/* At most `limit`, and as likely to be small as large. */
static uint64_t random_magnitude(const struct inversion *step, uint64_t limit) {
  uint64_t value =
      rng_next(&step->problem->rng) & width_mask(random_below(step, bit_length(limit) + 1));
  return MIN(value, limit);
}

static void push_goal(const struct inversion *step, unsigned side, uint64_t value, int slack) {
  goal_push(step->problem, step->node->arg[side], value, UINT64_MAX, slack);
}

/* The bits of an operand that may change: those that are unknown, or known but wrong now. */
static uint64_t open_bits(const struct inversion *step, unsigned side) {
  const struct abstract_value *abstract = &info_of(step, side)->abstract;
  const struct node *node = operand(step, side);
  return (~abstract_known_bits(abstract) | (node->value ^ abstract->ones)) &
         width_mask(node->width);
}

static bool can_change(const struct inversion *step, unsigned side) {
  return open_bits(step, side);
}

/* Of two operands, the one to try first. */
static unsigned preferred_side(const struct inversion *step) {
  if (op_table[step->node->op].operands < 2 || !can_change(step, 1)) return 0;
  if (!can_change(step, 0)) return 1;
  const struct node_info *a = info_of(step, 0), *b = info_of(step, 1);
  if (a->is_free != b->is_free && (step->greedy || random_below(step, 4))) return b->is_free;
  return step->greedy ? b->tree_size < a->tree_size : random_below(step, 2);
}

/* The node's value if operand `side` had this one. */
static uint64_t result_with(const struct inversion *step, unsigned side, uint64_t value) {
  uint64_t values[3] = {0};
  for (unsigned i = 0; i < op_table[step->node->op].operands && i < 3; i++)
    values[i] = i == side ? value & width_mask(operand(step, i)->width) : operand(step, i)->value;
  step->problem->work += SOLVER_WORK_PER_TRIED_OPERAND;
  return node_apply(step->node, operand(step, 0)->width, values[0], values[1], values[2],
                    step->graph->tables);
}

/* Gives an operand some other value, in the hope that a later move fares better. */
static void perturb(const struct inversion *step, unsigned side) {
  const struct abstract_value *abstract = &info_of(step, side)->abstract;
  uint64_t distance = random_magnitude(step, abstract->span);
  bool up = random_below(step, 4);
  push_goal(step, side, up ? abstract->low + distance : abstract->low + abstract->span - distance,
            up ? 1 : -1);
}

static void invert_bit_move(const struct inversion *step) {
  const struct node *node = step->node;
  struct goal goal = step->goal;
  unsigned from = operand(step, 0)->width;
  uint64_t amount = op_is_shift(node->op) ? operand(step, 1)->value : 0;
  for (unsigned side = 0; side <= (node->op == OP_CONCAT); side++)
    goal_push(step->problem, node->arg[side],
              source_bits(node, from, side, amount, goal.value & goal.mask),
              source_bits(node, from, side, amount, goal.mask), goal.slack);
}

/* Inverts x ^ (x >> k) or x ^ (x << k), which many hashes use. Each pass gets k more bits right. */
static bool invert_xorshift(const struct inversion *step) {
  unsigned side = operand(step, 0)->arg[0] == step->node->arg[1];
  const struct node *shift = operand(step, !side);
  if (!op_is_shift(shift->op) || shift->arg[0] != step->node->arg[side]) return false;
  uint64_t amount = step->graph->nodes[shift->arg[1]].value, x = step->goal.value;
  for (uint64_t right = 0; amount && right < shift->width; right += amount)
    x = step->goal.value ^ node_apply(shift, shift->width, x, amount, 0, NULL);
  push_goal(step, side, x, 0);
  return true;
}

static void invert_bitwise(const struct inversion *step) {
  enum op op = step->node->op;
  if (op == OP_XOR && invert_xorshift(step)) return;
  struct goal goal = step->goal;
  uint64_t wrong = (goal.value ^ step->node->value) & goal.mask;
  uint64_t forced = op == OP_AND ? goal.value : op == OP_OR ? ~goal.value : 0;
  unsigned first = preferred_side(step);
  uint64_t open = wrong & ~forced; /* wrong bits that either operand could correct */
  for (unsigned turn = 0; turn < 2; turn++) {
    unsigned side = first ^ turn;
    const struct abstract_value *other = &info_of(step, !side)->abstract;
    uint64_t mine = open & open_bits(step, side);
    uint64_t now = operand(step, side)->value;
    uint64_t value =
        op == OP_XOR ? now ^ mine : bits_blend(mine | (wrong & forced), goal.value, now);
    uint64_t masked = op == OP_AND ? other->zeros : op == OP_OR ? other->ones : 0;
    open &= ~mine;
    if (value != now)
      goal_push(step->problem, step->node->arg[side], value, (goal.mask & ~masked) | (value ^ now),
                op == OP_XOR ? 0 : goal.slack);
  }
}

static void invert_select(const struct inversion *step) {
  struct goal goal = step->goal;
  unsigned arm = operand(step, 0)->value ? 1 : 2, other = 3 - arm;
  bool can_stay =
      can_change(step, arm) && goal_is_possible(step->graph, step->node->arg[arm], goal);
  bool can_switch = can_change(step, 0) &&
                    (goal.slack || goal_is_possible(step->graph, step->node->arg[other], goal));
  /* An arm that shares its bytes with the condition would not keep its value. */
  bool other_fits = !((operand(step, other)->value ^ goal.value) & goal.mask) &&
                    info_of(step, other)->variable != info_of(step, 0)->variable;
  if (can_switch && (!can_stay || (step->greedy ? other_fits : random_below(step, 2)))) arm = other;
  goal_push(step->problem, step->node->arg[arm], goal.value, goal.mask, goal.slack);
  push_goal(step, 0, arm == 1, 0);
}

/* How far a result is from the goal: 0 if it meets it, and UINT64_MAX if it will not do. */
static uint64_t distance_to_goal(const struct inversion *step, uint64_t result) {
  struct goal goal = step->goal;
  if (!((result ^ goal.value) & goal.mask)) return 0;
  int64_t beyond = sign_extend(goal.slack * (result - goal.value), step->node->width);
  return beyond > 0 ? (uint64_t)beyond : UINT64_MAX;
}

/* Tries `count` values of an operand from `first`, and takes the one that meets the goal with the
 * least change to the result's other bits. */
static bool scan(const struct inversion *step, unsigned side, uint64_t first, uint64_t count) {
  unsigned width = operand(step, side)->width;
  uint64_t start = step->greedy && !step->problem->guesses ? 0 : random_below(step, count),
           best = 0, lowest = UINT64_MAX;
  for (uint64_t i = 0; i < count && lowest; i++) {
    uint64_t value = (first + (start + i) % count) & width_mask(width);
    if (!abstract_contains(&info_of(step, side)->abstract, value, width)) continue;
    uint64_t result = result_with(step, side, value), cost = distance_to_goal(step, result);
    if (cost == UINT64_MAX) continue;
    cost = cost ? 64 + MIN(cost, INT64_MAX)
                : (uint64_t)__builtin_popcountll(result ^ step->goal.value);
    if (cost < lowest) lowest = cost, best = value;
  }
  if (lowest != UINT64_MAX) push_goal(step, side, best, 0);
  return lowest != UINT64_MAX;
}

static void invert_lookup(const struct inversion *step) {
  const struct abstract_value *abstract = &info_of(step, 0)->abstract;
  uint64_t count = MIN(step->node->arg[2] + UINT64_C(1), SOLVER_MAX_TABLE_SCAN);
  if (!(abstract->span < count ? scan(step, 0, abstract->low, abstract->span + 1)
                               : scan(step, 0, 0, count)))
    perturb(step, 0);
}

static void invert_shift(const struct inversion *step) {
  struct goal goal = step->goal;
  const struct node *node = step->node;
  uint64_t source =
      source_bits(node, node->width, 0, operand(step, 1)->value, goal.value & goal.mask);
  bool by_value = can_change(step, 0) && distance_to_goal(step, result_with(step, 0, source)) == 0;
  bool by_amount = can_change(step, 1) && (!by_value || preferred_side(step) == 1);
  if (by_amount && scan(step, 1, 0, node->width + 1)) return;
  if (by_amount && !by_value && !goal.slack)
    push_goal(step, 1, random_below(step, node->width), 0);
  else
    invert_bit_move(step);
}

static void invert_count(const struct inversion *step) {
  unsigned width = step->node->width;
  uint64_t count = MIN(step->goal.value, width), value = operand(step, 0)->value;
  label_t label = step->node->arg[0];
  if (step->node->op == OP_CTTZ) {
    goal_push(step->problem, label, shift_left(1, count), width_mask(count + 1), 0);
  } else if (step->node->op == OP_CTLZ) {
    uint64_t top = shift_right(sign_bit(width), count);
    goal_push(step->problem, label, top, top ? -top : UINT64_MAX, 0);
  } else {
    bool adds = count > step->node->value;
    uint64_t open = (adds ? ~value : value) & open_bits(step, 0);
    while (open && (uint64_t)__builtin_popcountll(value) != count) {
      uint64_t later = step->greedy ? open : open & ~width_mask(random_below(step, width));
      uint64_t bit = later ? later & -later : open & -open;
      open ^= bit;
      value ^= bit;
    }
    push_goal(step, 0, value, 0);
  }
}

/* Pushes the best of an estimate and its neighbours. If none meets the goal it returns false, or
 * with `force` pushes the estimate anyway. */
static bool try_estimate(const struct inversion *step, unsigned side, bool force) {
  const struct abstract_value *abstract = &info_of(step, side)->abstract;
  unsigned width = operand(step, side)->width;
  uint64_t estimate = inverse_estimate(step->graph, step->node, side, step->goal.value);
  uint64_t best = estimate, lowest = UINT64_MAX;
  int direction = step->greedy || random_below(step, 2) ? 1 : -1;
  if (!step->greedy) estimate += random_below(step, 3) - 1;
  for (int i = 0; i <= 2 * SOLVER_ESTIMATE_NEIGHBOURS && lowest; i++) {
    uint64_t value =
        (estimate + (uint64_t)(direction * (i % 2 ? (i + 1) / 2 : -i / 2))) & width_mask(width);
    uint64_t cost = abstract_contains(abstract, value, width)
                        ? distance_to_goal(step, result_with(step, side, value))
                        : UINT64_MAX;
    if (cost < lowest) lowest = cost, best = value;
  }
  if (lowest == UINT64_MAX && !force) return false;
  int64_t slope = sign_extend(result_with(step, side, best + 1) - result_with(step, side, best - 1),
                              step->node->width);
  push_goal(step, side, best, slope < 0 ? -step->goal.slack : step->goal.slack);
  return true;
}

static void invert_arithmetic(const struct inversion *step) {
  unsigned first = preferred_side(step);
  bool has_choice = op_table[step->node->op].operands > 1 && can_change(step, !first);
  for (unsigned turn = 0; turn <= has_choice; turn++) {
    unsigned side = first ^ turn;
    const struct abstract_value *abstract = &info_of(step, side)->abstract;
    if (abstract->span < SOLVER_SMALL_RANGE ? scan(step, side, abstract->low, abstract->span + 1)
                                            : try_estimate(step, side, false))
      return;
  }
  bool may_factor = step->node->op == OP_MUL && step->node->arg[0] != step->node->arg[1];
  if (!has_choice)
    try_estimate(step, first, true);
  else if (!may_factor || !inverse_by_factoring(step->problem, step->goal))
    perturb(step, random_below(step, 2));
}

/* Sometimes divides the change between both operands. With conditions on both x + y and x - y,
 * changing one operand at a time circles around the solution, whereas this converges. */
static void invert_float_sum(const struct inversion *step) {
  unsigned width = step->node->width;
  double half =
      (float_number(step->goal.value, width) - float_number(step->node->value, width)) / 2;
  if (step->greedy || !isfinite(half) || !can_change(step, 0) || !can_change(step, 1) ||
      !random_below(step, 8)) {
    invert_arithmetic(step);
    return;
  }
  for (unsigned side = 0; side < 2; side++) {
    double now = float_number(operand(step, side)->value, width);
    push_goal(step, side,
              float_bits(side && step->node->op == OP_FSUB ? now - half : now + half, width), 0);
  }
}

static void invert_wide_division(const struct inversion *step) {
  uint128 product = (uint128)step->goal.value * operand(step, 2)->value;
  if (!operand(step, 2)->value ||
      (!step->greedy && can_change(step, 2) && !random_below(step, 4))) {
    perturb(step, 2);
    return;
  }
  push_goal(step, 0, product >> step->node->width, 0);
  push_goal(step, 1, product, 0);
}

/* Moves one side into the range that the other allows: to its nearer end, if greedy. */
static bool move_into_range(const struct inversion *step, unsigned side) {
  unsigned width = operand(step, side)->width;
  struct abstract_value allowed = info_of(step, side)->abstract;
  struct abstract_value other = abstract_constant(operand(step, !side)->value, width);
  if (!transfer_comparison(&allowed, step->node->op, step->goal.value, side, &other, width))
    return false;
  uint64_t now = operand(step, side)->value, last = allowed.low + allowed.span;
  bool up = ((allowed.low - now) & width_mask(width)) <= ((now - last) & width_mask(width));
  if (!step->greedy && !random_below(step, 4)) up = !up;
  uint64_t inward = step->greedy ? 0 : random_magnitude(step, allowed.span);
  push_goal(step, side, up ? allowed.low + inward : last - inward, !allowed.span ? 0 : up ? 1 : -1);
  return true;
}

static void invert_comparison(const struct inversion *step) {
  unsigned side = preferred_side(step), width = operand(step, 0)->width;
  enum op op = step->node->op;
  if (op == (step->goal.value ? OP_NE : OP_EQ)) {
    uint64_t open = open_bits(step, side);
    uint64_t later = open & ~width_mask(trailing_zeros(open) + random_magnitude(step, width));
    uint64_t bit = later ? later & -later : open & -open;
    goal_push(step->problem, step->node->arg[side], ~operand(step, side)->value, bit, 0);
  } else if (!move_into_range(step, side) && !move_into_range(step, !side)) {
    perturb(step, side);
  }
}

static void invert_float_comparison(const struct inversion *step) {
  unsigned side = preferred_side(step), width = operand(step, 0)->width;
  uint64_t other = operand(step, !side)->value;
  double limit = float_number(other, width);
  if (isnan(limit)) {
    push_goal(step, !side, float_bits(1, width), 0);
    return;
  }
  if (step->node->op == OP_FEQ && step->goal.value) {
    push_goal(step, side, other, 0);
    return;
  }
  bool rises = step->node->op == OP_FEQ ? random_below(step, 2) : (side == 0) != step->goal.value;
  uint64_t ulps = 1 + (step->greedy ? 0 : random_magnitude(step, sign_bit(width) >> 6));
  if (step->node->op == (step->goal.value ? OP_FLE : OP_FLT)) ulps--;
  if (limit == 0) { /* the smallest floats would not survive any arithmetic */
    push_goal(step, side, float_bits(!ulps ? 0 : rises ? 1 : -1, width), 0);
    return;
  }
  int slack = rises == (limit > 0) ? 1 : -1;
  push_goal(step, side, other + slack * ulps, slack);
}

void inverse_step(struct problem *problem, struct goal goal, bool greedy) {
  const struct node *node = &problem->graph.nodes[goal.label];
  const struct inversion step = {problem, &problem->graph, node, goal, greedy};
  // clang-format off
  switch (node->op) {
  case OP_ZEXT: case OP_SEXT: case OP_EXTRACT: case OP_CONCAT: invert_bit_move(&step); break;
  case OP_AND: case OP_OR: case OP_XOR: invert_bitwise(&step); break;
  case OP_SHL: case OP_LSHR: case OP_ASHR: invert_shift(&step); break;
  case OP_SELECT: invert_select(&step); break;
  case OP_LOOKUP: invert_lookup(&step); break;
  case OP_CTPOP: case OP_CTLZ: case OP_CTTZ: invert_count(&step); break;
  case OP_UDIVW: invert_wide_division(&step); break;
  case OP_FEQ: case OP_FLT: case OP_FLE: invert_float_comparison(&step); break;
  case OP_EQ: case OP_NE: case OP_ULT: case OP_ULE: case OP_SLT: case OP_SLE:
    invert_comparison(&step);
    break;
  case OP_ADD: case OP_SUB: case OP_MUL:
    if (!inverse_of_sum(problem, goal, greedy)) invert_arithmetic(&step);
    break;
  case OP_UREM:
    if (!inverse_of_remainder(problem, goal, greedy)) invert_arithmetic(&step);
    break;
  case OP_FADD: case OP_FSUB: invert_float_sum(&step); break;
  default: invert_arithmetic(&step); break;
  }
  // clang-format on
}
