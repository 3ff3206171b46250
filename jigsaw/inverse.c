/* The inverse of each operation. Where bits of the result come from different operands, the goal is
 * shared out among them; otherwise one operand is chosen, and the others stay as they are. */
#include "jigsaw/inverse.h"

#include "jigsaw/wiring.h"

#include <math.h>

enum { MAX_SCAN = 1 << 16, SMALL_RANGE = 64, NEIGHBOURS = 2, WORK_PER_TRY = 6 };

struct step {
  struct problem *problem;
  const struct graph *graph;
  const struct node *node;
  struct goal goal;
  bool careful;
};

void goal_push(struct problem *problem, label_t label, uint64_t value, uint64_t mask, int lean) {
  if (!mask) return;
  VEC_RESERVE(&problem->goals, problem->goals.count + 1);
  struct goal *end = problem->goals.items + problem->goals.count, *place = end;
  while (place > problem->goals.items && place[-1].label > label)
    place--;
  if (place > problem->goals.items && place[-1].label == label) {
    /* Where the two disagree, the one that asks for a change wins. */
    uint64_t now = problem->graph.nodes[label].value;
    uint64_t changes = ((place[-1].value ^ now) & place[-1].mask) | ((value ^ now) & mask);
    place[-1] = (struct goal){label, lean, now ^ changes, place[-1].mask | mask};
    return;
  }
  memmove(place + 1, place, (end - place) * sizeof *place);
  *place = (struct goal){label, lean, value, mask};
  problem->goals.count++;
}

static const struct node *operand(const struct step *step, unsigned side) {
  return &step->graph->nodes[step->node->arg[side]];
}

static const struct note *note_of(const struct step *step, unsigned side) {
  return &step->graph->notes[step->node->arg[side]];
}

static uint64_t random_below(const struct step *step, uint64_t limit) {
  return rng_below(&step->problem->rng, limit);
}

/* At most `limit`, and as likely to be small as large. */
static uint64_t random_magnitude(const struct step *step, uint64_t limit) {
  uint64_t value =
      rng_next(&step->problem->rng) & width_mask(random_below(step, bit_length(limit) + 1));
  return MIN(value, limit);
}

static void want(const struct step *step, unsigned side, uint64_t value, int lean) {
  goal_push(step->problem, step->node->arg[side], value, UINT64_MAX, lean);
}

/* The bits of an operand that are not known to be as they are now. */
static uint64_t open_bits(const struct step *step, unsigned side) {
  const struct facts *facts = &note_of(step, side)->facts;
  const struct node *node = operand(step, side);
  return (~facts_known(facts) | (node->value ^ facts->ones)) & width_mask(node->width);
}

static bool can_change(const struct step *step, unsigned side) { return open_bits(step, side); }

/* Of two operands, the one to try first. */
static unsigned preferred_side(const struct step *step) {
  if (op_table[step->node->op].operands < 2 || !can_change(step, 1)) return 0;
  if (!can_change(step, 0)) return 1;
  const struct note *a = note_of(step, 0), *b = note_of(step, 1);
  if (a->is_free != b->is_free && (step->careful || random_below(step, 4))) return b->is_free;
  return step->careful ? b->weight < a->weight : random_below(step, 2);
}

/* The node's value if operand `side` had this one. */
static uint64_t result_with(const struct step *step, unsigned side, uint64_t value) {
  uint64_t values[3] = {0};
  for (unsigned i = 0; i < op_table[step->node->op].operands && i < 3; i++)
    values[i] = i == side ? value & width_mask(operand(step, i)->width) : operand(step, i)->value;
  step->problem->work += WORK_PER_TRY;
  return node_apply(step->node, operand(step, 0)->width, values[0], values[1], values[2],
                    step->graph->tables);
}

/* Gives an operand some other value, in the hope that a later move fares better. */
static void shake(const struct step *step, unsigned side) {
  const struct facts *facts = &note_of(step, side)->facts;
  uint64_t distance = random_magnitude(step, facts->span);
  bool up = random_below(step, 4);
  want(step, side, up ? facts->low + distance : facts->low + facts->span - distance, up ? 1 : -1);
}

static void invert_wiring(const struct step *step) {
  const struct node *node = step->node;
  struct goal goal = step->goal;
  unsigned from = operand(step, 0)->width;
  uint64_t amount = op_is_shift(node->op) ? operand(step, 1)->value : 0;
  for (unsigned side = 0; side <= (node->op == OP_CONCAT); side++)
    goal_push(step->problem, node->arg[side],
              wiring_sources(node, from, side, amount, goal.value & goal.mask),
              wiring_sources(node, from, side, amount, goal.mask), goal.lean);
}

/* x ^ (x shifted), the heart of many hashes: each pass gets as many more bits right as the shift.
 */
static bool invert_xorshift(const struct step *step) {
  unsigned side = operand(step, 0)->arg[0] == step->node->arg[1];
  const struct node *shift = operand(step, !side);
  if (!op_is_shift(shift->op) || shift->arg[0] != step->node->arg[side]) return false;
  uint64_t amount = step->graph->nodes[shift->arg[1]].value, x = step->goal.value;
  for (uint64_t right = 0; amount && right < shift->width; right += amount)
    x = step->goal.value ^ node_apply(shift, shift->width, x, amount, 0, NULL);
  want(step, side, x, 0);
  return true;
}

static void invert_bitwise(const struct step *step) {
  enum op op = step->node->op;
  if (op == OP_XOR && invert_xorshift(step)) return;
  struct goal goal = step->goal;
  uint64_t wrong = (goal.value ^ step->node->value) & goal.mask;
  uint64_t forced = op == OP_AND ? goal.value : op == OP_OR ? ~goal.value : 0;
  unsigned first = preferred_side(step);
  uint64_t open = wrong & ~forced; /* bits that either operand could mend */
  for (unsigned turn = 0; turn < 2; turn++) {
    unsigned side = first ^ turn;
    const struct facts *other = &note_of(step, !side)->facts;
    uint64_t mine = open & open_bits(step, side);
    uint64_t now = operand(step, side)->value;
    uint64_t value =
        op == OP_XOR ? now ^ mine : bits_blend(mine | (wrong & forced), goal.value, now);
    uint64_t masked = op == OP_AND ? other->zeros : op == OP_OR ? other->ones : 0;
    open &= ~mine;
    if (value != now)
      goal_push(step->problem, step->node->arg[side], value, (goal.mask & ~masked) | (value ^ now),
                op == OP_XOR ? 0 : goal.lean);
  }
}

static void invert_select(const struct step *step) {
  struct goal goal = step->goal;
  unsigned arm = operand(step, 0)->value ? 1 : 2, other = 3 - arm;
  bool can_stay =
      can_change(step, arm) && goal_is_possible(step->graph, step->node->arg[arm], goal);
  bool can_switch = can_change(step, 0) &&
                    (goal.lean || goal_is_possible(step->graph, step->node->arg[other], goal));
  /* An arm that shares its bytes with the condition would not keep its value. */
  bool other_fits = !((operand(step, other)->value ^ goal.value) & goal.mask) &&
                    note_of(step, other)->variable != note_of(step, 0)->variable;
  if (can_switch && (!can_stay || (step->careful ? other_fits : random_below(step, 2))))
    arm = other;
  goal_push(step->problem, step->node->arg[arm], goal.value, goal.mask, goal.lean);
  want(step, 0, arm == 1, 0);
}

/* How far a result is from the goal: 0 if it meets it, and UINT64_MAX if it will not do. */
static uint64_t miss(const struct step *step, uint64_t result) {
  struct goal goal = step->goal;
  if (!((result ^ goal.value) & goal.mask)) return 0;
  int64_t beyond = sign_extend(goal.lean * (result - goal.value), step->node->width);
  return beyond > 0 ? (uint64_t)beyond : UINT64_MAX;
}

/* Tries `count` values of an operand from `first`, and takes the one that meets the goal with the
 * least change to the result's other bits. */
static bool scan(const struct step *step, unsigned side, uint64_t first, uint64_t count) {
  unsigned width = operand(step, side)->width;
  uint64_t start = step->careful ? 0 : random_below(step, count), best = 0, lowest = UINT64_MAX;
  for (uint64_t i = 0; i < count && lowest; i++) {
    uint64_t value = (first + (start + i) % count) & width_mask(width);
    if (!facts_admit(&note_of(step, side)->facts, value, width)) continue;
    uint64_t result = result_with(step, side, value), cost = miss(step, result);
    if (cost == UINT64_MAX) continue;
    cost = cost ? 64 + MIN(cost, INT64_MAX)
                : (uint64_t)__builtin_popcountll(result ^ step->goal.value);
    if (cost < lowest) lowest = cost, best = value;
  }
  if (lowest != UINT64_MAX) want(step, side, best, 0);
  return lowest != UINT64_MAX;
}

static void invert_lookup(const struct step *step) {
  const struct facts *facts = &note_of(step, 0)->facts;
  uint64_t count = MIN(step->node->arg[2] + UINT64_C(1), MAX_SCAN);
  if (!(facts->span < count ? scan(step, 0, facts->low, facts->span + 1) : scan(step, 0, 0, count)))
    shake(step, 0);
}

static void invert_shift(const struct step *step) {
  struct goal goal = step->goal;
  const struct node *node = step->node;
  uint64_t source =
      wiring_sources(node, node->width, 0, operand(step, 1)->value, goal.value & goal.mask);
  bool by_value = can_change(step, 0) && miss(step, result_with(step, 0, source)) == 0;
  bool by_amount = can_change(step, 1) && (!by_value || preferred_side(step) == 1);
  if (by_amount && scan(step, 1, 0, node->width + 1)) return;
  if (by_amount && !by_value && !goal.lean)
    want(step, 1, random_below(step, node->width), 0);
  else
    invert_wiring(step);
}

static void invert_count(const struct step *step) {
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
      uint64_t later = step->careful ? open : open & ~width_mask(random_below(step, width));
      uint64_t bit = later ? later & -later : open & -open;
      open ^= bit;
      value ^= bit;
    }
    want(step, 0, value, 0);
  }
}

/* Takes the best of a guess and its neighbours. Returns whether it will do. */
static bool try_guess(const struct step *step, unsigned side, bool insist) {
  const struct facts *facts = &note_of(step, side)->facts;
  unsigned width = operand(step, side)->width;
  uint64_t guess = inverse_guess(step->graph, step->node, side, step->goal.value);
  uint64_t best = guess, lowest = UINT64_MAX;
  int direction = step->careful || random_below(step, 2) ? 1 : -1;
  if (!step->careful) guess += random_below(step, 3) - 1;
  for (int i = 0; i <= 2 * NEIGHBOURS && lowest; i++) {
    uint64_t value =
        (guess + (uint64_t)(direction * (i % 2 ? (i + 1) / 2 : -i / 2))) & width_mask(width);
    uint64_t cost =
        facts_admit(facts, value, width) ? miss(step, result_with(step, side, value)) : UINT64_MAX;
    if (cost < lowest) lowest = cost, best = value;
  }
  if (lowest == UINT64_MAX && !insist) return false;
  int64_t slope = sign_extend(result_with(step, side, best + 1) - result_with(step, side, best - 1),
                              step->node->width);
  want(step, side, best, slope < 0 ? -step->goal.lean : step->goal.lean);
  return true;
}

static void invert_arithmetic(const struct step *step) {
  unsigned first = preferred_side(step);
  bool has_choice = op_table[step->node->op].operands > 1 && can_change(step, !first);
  for (unsigned turn = 0; turn <= has_choice; turn++) {
    unsigned side = first ^ turn;
    const struct facts *facts = &note_of(step, side)->facts;
    if (facts->span < SMALL_RANGE ? scan(step, side, facts->low, facts->span + 1)
                                  : try_guess(step, side, false))
      return;
  }
  bool may_factor = step->node->op == OP_MUL && step->node->arg[0] != step->node->arg[1];
  if (!has_choice)
    try_guess(step, first, true);
  else if (!may_factor || !inverse_by_factoring(step->problem, step->goal))
    shake(step, random_below(step, 2));
}

/* Sometimes shares the change between both operands. Changing one at a time circles around the
 * solution of simultaneous conditions; this closes in on it. */
static void invert_float_sum(const struct step *step) {
  unsigned width = step->node->width;
  double half =
      (float_number(step->goal.value, width) - float_number(step->node->value, width)) / 2;
  if (step->careful || !isfinite(half) || !can_change(step, 0) || !can_change(step, 1) ||
      !random_below(step, 8)) {
    invert_arithmetic(step);
    return;
  }
  for (unsigned side = 0; side < 2; side++) {
    double now = float_number(operand(step, side)->value, width);
    want(step, side, float_bits(side && step->node->op == OP_FSUB ? now - half : now + half, width),
         0);
  }
}

static void invert_wide_division(const struct step *step) {
  uint128 product = (uint128)step->goal.value * operand(step, 2)->value;
  if (!operand(step, 2)->value ||
      (!step->careful && can_change(step, 2) && !random_below(step, 4))) {
    shake(step, 2);
    return;
  }
  want(step, 0, product >> step->node->width, 0);
  want(step, 1, product, 0);
}

/* Moves one side into the range that the other allows: to its nearer end, if careful. */
static bool move_into_range(const struct step *step, unsigned side) {
  unsigned width = operand(step, side)->width;
  struct facts allowed = note_of(step, side)->facts;
  struct facts other = facts_exactly(operand(step, !side)->value, width);
  if (!facts_compare(&allowed, step->node->op, step->goal.value, side, &other, width)) return false;
  uint64_t now = operand(step, side)->value, last = allowed.low + allowed.span;
  bool up = ((allowed.low - now) & width_mask(width)) <= ((now - last) & width_mask(width));
  if (!step->careful && !random_below(step, 4)) up = !up;
  uint64_t inward = step->careful ? 0 : random_magnitude(step, allowed.span);
  want(step, side, up ? allowed.low + inward : last - inward, !allowed.span ? 0 : up ? 1 : -1);
  return true;
}

static void invert_comparison(const struct step *step) {
  unsigned side = preferred_side(step), width = operand(step, 0)->width;
  enum op op = step->node->op;
  if (op == (step->goal.value ? OP_NE : OP_EQ)) {
    uint64_t open = open_bits(step, side);
    uint64_t later = open & ~width_mask(trailing_zeros(open) + random_magnitude(step, width));
    uint64_t bit = later ? later & -later : open & -open;
    goal_push(step->problem, step->node->arg[side], ~operand(step, side)->value, bit, 0);
  } else if (!move_into_range(step, side) && !move_into_range(step, !side)) {
    shake(step, side);
  }
}

static void invert_float_comparison(const struct step *step) {
  unsigned side = preferred_side(step), width = operand(step, 0)->width;
  uint64_t other = operand(step, !side)->value;
  double limit = float_number(other, width);
  if (isnan(limit)) {
    want(step, !side, float_bits(1, width), 0);
    return;
  }
  if (step->node->op == OP_FEQ && step->goal.value) {
    want(step, side, other, 0);
    return;
  }
  bool rises = step->node->op == OP_FEQ ? random_below(step, 2) : (side == 0) != step->goal.value;
  uint64_t ulps = 1 + (step->careful ? 0 : random_magnitude(step, sign_bit(width) >> 6));
  if (step->node->op == (step->goal.value ? OP_FLE : OP_FLT)) ulps--;
  if (limit == 0) { /* the smallest floats would not survive any arithmetic */
    want(step, side, float_bits(!ulps ? 0 : rises ? 1 : -1, width), 0);
    return;
  }
  int lean = rises == (limit > 0) ? 1 : -1;
  want(step, side, other + lean * ulps, lean);
}

void inverse_step(struct problem *problem, struct goal goal, bool careful) {
  const struct node *node = &problem->graph.nodes[goal.label];
  const struct step step = {problem, &problem->graph, node, goal, careful};
  // clang-format off
  switch (node->op) {
  case OP_ZEXT: case OP_SEXT: case OP_EXTRACT: case OP_CONCAT: invert_wiring(&step); break;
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
    if (!inverse_of_sum(problem, goal, careful)) invert_arithmetic(&step);
    break;
  case OP_UREM:
    if (!inverse_of_remainder(problem, goal, careful)) invert_arithmetic(&step);
    break;
  case OP_FADD: case OP_FSUB: invert_float_sum(&step); break;
  default: invert_arithmetic(&step); break;
  }
  // clang-format on
}
