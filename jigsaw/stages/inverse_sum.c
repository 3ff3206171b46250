/* One term makes the whole change if it can, by modular division. Otherwise the terms share it,
 * largest factor first: each moves as little as it can while the later ones can still make up the
 * rest. */
#include "jigsaw/stages/inverse_sum.h"

#include "jigsaw/stages/goal_stack.h"
#include "support/tuning.h"

struct term {
  label_t label;
  uint64_t factor;
  int128 fall, rise; /* how far the term can go down, and up */
};

struct sum {
  struct problem *problem;
  struct goal goal;
  unsigned width; /* the bits of the sum that matter */
  unsigned count;
  struct term terms[SOLVER_MAX_SUM_TERMS];
};

static void add_term(struct sum *sum, label_t label, uint64_t factor) {
  if (graph_is_constant(&sum->problem->graph, label)) return;
  unsigned at = 0;
  while (at < sum->count && sum->terms[at].label != label)
    at++;
  if (at == sum->count) sum->terms[sum->count++] = (struct term){.label = label};
  sum->terms[at].factor += factor;
}

/* Replaces a term by its operands, if it is a sum or a multiple. A product of two unknowns is a
 * multiple of the one named by `side`, but only at the top. */
static bool expand(struct sum *sum, unsigned at, int side) {
  const struct graph *graph = &sum->problem->graph;
  struct term term = sum->terms[at];
  const struct node *node = &graph->nodes[term.label];
  if (op_table[node->op].operands != 2 || sum->count == SOLVER_MAX_SUM_TERMS) return false;
  uint64_t factors[2] = {1, 1}, second = graph->nodes[node->arg[1]].value;
  bool by_constant = graph_is_constant(graph, node->arg[1]);
  if (node->op == OP_SUB) {
    factors[1] = -1;
  } else if (node->op == OP_MUL && (by_constant || side >= 0)) {
    unsigned free_side = !by_constant && side;
    factors[free_side] = graph->nodes[node->arg[!free_side]].value;
    factors[!free_side] = 0;
  } else if (node->op == OP_SHL && by_constant) {
    factors[0] = shift_left(1, second);
  } else if (node->op != OP_ADD) {
    return false;
  }
  sum->terms[at] = sum->terms[--sum->count];
  add_term(sum, node->arg[0], term.factor * factors[0]);
  add_term(sum, node->arg[1], term.factor * factors[1]);
  return true;
}

/* Expands the latest term first, so that each is expanded once, with its whole factor. */
static void flatten(struct sum *sum, int side) {
  add_term(sum, sum->goal.label, 1);
  label_t done = sum->goal.label + 1;
  for (unsigned expansions = 0; expansions < SOLVER_MAX_SUM_EXPANSIONS; expansions++) {
    int latest = -1;
    for (unsigned i = 0; i < sum->count; i++) {
      label_t label = sum->terms[i].label;
      if (label < done && (latest < 0 || label > sum->terms[latest].label)) latest = (int)i;
    }
    if (latest < 0) break;
    done = sum->terms[latest].label;
    expand(sum, latest, expansions ? -1 : side);
    sum->problem->work += SOLVER_WORK_PER_SUM_TERM + sum->count;
  }
}

/* Works out how far each term can move. Drops those that cannot, and with `only_free` those that
 * are not free. */
static void find_movable_terms(struct sum *sum, bool only_free) {
  const struct graph *graph = &sum->problem->graph;
  unsigned kept = 0;
  for (unsigned i = 0; i < sum->count; i++) {
    struct term term = sum->terms[i];
    const struct node_info *info = &graph->infos[term.label];
    const struct node *node = &graph->nodes[term.label];
    term.factor &= width_mask(sum->width);
    term.fall = (node->value - info->abstract.low) & width_mask(node->width);
    if (term.fall > info->abstract.span) term.fall = sign_extend(term.fall, node->width);
    term.rise = info->abstract.span - term.fall;
    if (term.factor && (term.fall || term.rise) && (info->is_free || !only_free))
      sum->terms[kept++] = term;
  }
  sum->count = kept;
}

static void move_term(const struct sum *sum, const struct term *term, uint64_t by, uint64_t mask,
                      int slack) {
  uint64_t now = sum->problem->graph.nodes[term->label].value;
  goal_push(sum->problem, term->label, now + by, mask, slack);
}

static bool solve_by_one(const struct sum *sum, uint64_t change, bool greedy) {
  const struct graph *graph = &sum->problem->graph;
  unsigned start = greedy ? 0 : rng_below(&sum->problem->rng, sum->count);
  for (unsigned i = 0; i < sum->count; i++) {
    const struct term *term = &sum->terms[(start + i) % sum->count];
    unsigned twos = trailing_zeros(term->factor);
    if (trailing_zeros(change) < twos) continue;
    uint64_t by = divide_modular(change, term->factor, sum->width);
    uint64_t now = graph->nodes[term->label].value, mask = width_mask(sum->width - twos);
    const struct abstract_value *abstract = &graph->infos[term->label].abstract;
    uint64_t above_low = (now + by - abstract->low) & mask;
    if (above_low > abstract->span || !abstract_allows_bits(abstract, now + by, mask)) continue;
    /* A term that is bounded needs its high bits set too, to stay within its range. */
    if (abstract->span <= mask)
      move_term(sum, term, abstract->low + above_low - now, UINT64_MAX, 0);
    else
      move_term(sum, term, by, mask, 0);
    return true;
  }
  return false;
}

static int128 signed_factor(const struct sum *sum, const struct term *term) {
  return sign_extend(term->factor, sum->width);
}

/* The absolute value of a term's factor, which is never zero. */
static uint64_t magnitude(const struct sum *sum, const struct term *term) {
  int128 factor = signed_factor(sum, term);
  return MAX(factor < 0 ? -factor : factor, 1);
}

static void sort_by_factor(struct sum *sum) {
  for (unsigned i = 1; i < sum->count; i++) {
    struct term term = sum->terms[i];
    unsigned at = i;
    for (; at && magnitude(sum, &sum->terms[at - 1]) < magnitude(sum, &term); at--)
      sum->terms[at] = sum->terms[at - 1];
    sum->terms[at] = term;
  }
}

/* How far a term can move the sum in one direction. Capped, so that totals cannot overflow. */
static int128 reach(const struct sum *sum, const struct term *term, bool upward) {
  int128 steps = (signed_factor(sum, term) > 0) == upward ? term->rise : term->fall;
  return MAX(MIN(steps * magnitude(sum, term), (int128)1 << 100), -((int128)1 << 100));
}

static bool solve_by_all(const struct sum *sum, int128 change) {
  int128 moves[SOLVER_MAX_SUM_TERMS], down = 0, up = 0;
  for (unsigned i = 0; i < sum->count; i++) {
    down += reach(sum, &sum->terms[i], false);
    up += reach(sum, &sum->terms[i], true);
  }
  if (change < -down || change > up) return false;
  for (unsigned i = 0; i < sum->count; i++) {
    const struct term *term = &sum->terms[i];
    int128 size = magnitude(sum, term), own_down = reach(sum, term, false);
    int128 own_up = reach(sum, term, true);
    down -= own_down;
    up -= own_up;
    int128 least = -divide_down(up - change, size), most = divide_down(change + down, size);
    int128 steps = least > most ? (sum->goal.slack > 0 ? least : most) : MIN(MAX(0, least), most);
    steps = MIN(MAX(steps, -own_down / size), own_up / size);
    change -= steps * size;
    moves[i] = steps;
  }
  if (change != 0 && change * sum->goal.slack >= 0) return false;
  for (unsigned i = 0; i < sum->count; i++) {
    int sign = signed_factor(sum, &sum->terms[i]) > 0 ? 1 : -1;
    if (moves[i])
      move_term(sum, &sum->terms[i], sign * moves[i], UINT64_MAX, sign * sum->goal.slack);
  }
  return true;
}

static bool solve(struct sum sum, bool only_free, bool greedy) {
  const struct node *node = &sum.problem->graph.nodes[sum.goal.label];
  uint64_t change = (sum.goal.value - node->value) & width_mask(sum.width);
  find_movable_terms(&sum, only_free);
  sum.problem->work += (uint64_t)SOLVER_WORK_PER_SUM_TERM * sum.count;
  sort_by_factor(&sum);
  /* Modular division tends to give a distant value, so a goal with slack tries it last. */
  if (!sum.goal.slack && solve_by_one(&sum, change, greedy)) return true;
  int128 nearer = sign_extend(change, sum.width), period = (int128)1 << sum.width;
  return solve_by_all(&sum, nearer) ||
         solve_by_all(&sum, nearer < 0 ? nearer + period : nearer - period) ||
         (sum.goal.slack && solve_by_one(&sum, change, greedy));
}

bool inverse_of_sum(struct problem *problem, struct goal goal, bool greedy) {
  const struct graph *graph = &problem->graph;
  const struct node *node = &graph->nodes[goal.label];
  if (!goal.mask) return false;
  struct sum sum;
  sum.problem = problem;
  sum.goal = goal;
  sum.width = bit_length(goal.mask);
  sum.count = 0;
  flatten(&sum, greedy ? !graph->infos[node->arg[0]].is_free : (int)rng_below(&problem->rng, 2));
  return ((greedy || !rng_one_in(&problem->rng, 4)) && solve(sum, true, greedy)) ||
         solve(sum, false, greedy);
}
