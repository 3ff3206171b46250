/* Newton's method over single bits. Each lane flips one bit of the input, which shows the bits of
 * the equalities that it changes. Gaussian elimination then finds the flips that would correct them
 * all, if their effects combined by XOR.
 *
 * For a CRC they do, and one step is enough. In sums and products, a bit affects no lower bit. Low
 * bits are corrected first, so each step gets at least one more right. */
#include "jigsaw/stages/gaussian_elimination.h"

#include "jigsaw/core/bit_moves.h"
#include "support/tuning.h"

enum { MAX_ROWS = 64 * SOLVER_MAX_EQUATION_WORDS, MAX_FLIPS = LANES - 1 };

/* Up to 32 bits of the difference between the sides of an equality. */
struct part {
  uint32_t kernel;
  unsigned low;
};

struct flip {
  uint32_t variable;
  uint8_t bit;
};

/* Some flips, and the bits of each part that they change. */
struct effect {
  uint32_t parts[SOLVER_MAX_EQUATION_WORDS];
  uint64_t flips[LANES / 64];
};

struct system {
  struct problem *problem;
  struct part parts[SOLVER_MAX_EQUATION_WORDS];
  struct flip flips[MAX_FLIPS];
  unsigned part_count, flip_count;
  struct effect effects[LANES]; /* by lane; lane 0 has what is wrong now */
  uint8_t pivots[MAX_ROWS];     /* by row, the lane whose effect begins there; 0 for none */
};

static void find_parts(struct system *system) {
  struct problem *problem = system->problem;
  struct graph *graph = &problem->graph;
  VEC_EACH (atom, &problem->atoms) {
    struct node node = graph->nodes[atom->label];
    if (!atom_is_equality(problem, atom)) continue;
    label_t apart = graph_binary(graph, OP_XOR, node.arg[0], node.arg[1]);
    unsigned width = graph->nodes[apart].width;
    for (unsigned low = 0; low < width && system->part_count < SOLVER_MAX_EQUATION_WORDS;
         low += 32) {
      system->parts[system->part_count++] =
          (struct part){problem_kernel(problem, graph_half(graph, apart, low)), low};
    }
  }
}

/* Lists the bits that may be flipped. If there are too many, takes those of consecutive variables
 * from a random one. */
static void find_flips(struct system *system) {
  struct problem *problem = system->problem;
  size_t count = problem->variables.count, start = rng_below(&problem->rng, count);
  system->flip_count = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t number = (start + i) % count;
    const struct abstract_value *abstract =
        &problem->graph.infos[problem->variables.items[number].label].abstract;
    for (unsigned bit = 1; bit < 256 && system->flip_count < MAX_FLIPS; bit *= 2)
      if (!(abstract_known_bits(abstract) & bit))
        system->flips[system->flip_count++] = (struct flip){number, bit};
  }
}

static void measure_effects(struct system *system) {
  struct problem *problem = system->problem;
  struct kernels *kernels = &problem->kernels;
  uint32_t lanes = lanes_for(system->flip_count + 1);
  problem_broadcast(problem);
  memset(system->effects, 0, (system->flip_count + 1) * sizeof *system->effects);
  for (unsigned i = 0; i < system->flip_count; i++) {
    kernels_column(kernels, system->flips[i].variable)[i + 1] ^= system->flips[i].bit;
    system->effects[i + 1].flips[i / 64] = UINT64_C(1) << i % 64;
  }
  for (unsigned part = 0; part < system->part_count; part++) {
    kernels_clear_scores(kernels, lanes);
    kernels_run(kernels, system->parts[part].kernel, lanes, 0, &problem->work);
    system->effects[0].parts[part] = kernels->scores[0];
    for (unsigned lane = 1; lane <= system->flip_count; lane++)
      system->effects[lane].parts[part] = kernels->scores[lane] ^ kernels->scores[0];
  }
  problem->work += (uint64_t)SOLVER_WORK_PER_ROW_OPERATION * system->flip_count;
}

/* The first row that an effect changes, or MAX_ROWS if none. Rows are in order of their bit's
 * significance. */
static unsigned first_row(const struct system *system, const struct effect *effect) {
  unsigned first = MAX_ROWS;
  for (unsigned i = 0; i < system->part_count; i++) {
    unsigned row =
        (system->parts[i].low + trailing_zeros(effect->parts[i])) * SOLVER_MAX_EQUATION_WORDS + i;
    first = MIN(first, row);
  }
  return first;
}

/* Cancels the effect's rows while there are pivots for them, and returns the first that is left. */
static unsigned reduce(struct system *system, struct effect *effect) {
  for (;;) {
    unsigned row = first_row(system, effect);
    if (row == MAX_ROWS || !system->pivots[row]) return row;
    const struct effect *pivot = &system->effects[system->pivots[row]];
    for (unsigned i = 0; i < SOLVER_MAX_EQUATION_WORDS; i++)
      effect->parts[i] ^= pivot->parts[i];
    for (unsigned i = 0; i < COUNT_OF(effect->flips); i++)
      effect->flips[i] ^= pivot->flips[i];
    system->problem->work += SOLVER_WORK_PER_ROW_OPERATION + system->part_count;
  }
}

static int descending(const void *a, const void *b) {
  return (int)*(const uint32_t *)b - (int)*(const uint32_t *)a;
}

/* Flips whose effects begin at a high bit become pivots first. A high row is then corrected without
 * flipping low bits, whose effect on it is least certain. */
static void find_pivots(struct system *system) {
  uint32_t keys[MAX_FLIPS];
  for (unsigned i = 0; i < system->flip_count; i++)
    keys[i] =
        first_row(system, &system->effects[i + 1]) / SOLVER_MAX_EQUATION_WORDS * LANES + i + 1;
  qsort(keys, system->flip_count, sizeof *keys, descending);
  system->problem->work += (uint64_t)5 * SOLVER_WORK_PER_ROW_OPERATION * system->flip_count;
  memset(system->pivots, 0, sizeof system->pivots);
  for (unsigned i = 0; i < system->flip_count; i++) {
    unsigned lane = keys[i] % LANES, row = reduce(system, &system->effects[lane]);
    if (row < MAX_ROWS) system->pivots[row] = lane;
  }
}

static void apply(const struct system *system, const uint64_t flips[LANES / 64]) {
  for (unsigned i = 0; i < system->flip_count; i++) {
    struct flip flip = system->flips[i];
    if (flips[i / 64] >> i % 64 & 1)
      problem_set(system->problem, flip.variable,
                  problem_get(system->problem, flip.variable) ^ flip.bit);
  }
}

/* Takes steps while the first wrong row keeps rising. */
static bool iterate(struct system *system, uint64_t deadline) {
  struct problem *problem = system->problem;
  unsigned record = 0;
  for (unsigned stalls = 0; stalls < SOLVER_ELIMINATION_PATIENCE && problem->work < deadline;
       stalls++) {
    measure_effects(system);
    unsigned wrong = first_row(system, &system->effects[0]);
    if (wrong == MAX_ROWS) break;
    if (wrong > record) record = wrong, stalls = 0;
    find_pivots(system);
    if (reduce(system, &system->effects[0]) == wrong) break;
    apply(system, system->effects[0].flips);
    if (problem_evaluate(problem)) return true;
  }
  return false;
}

/* Whether a flip's effect is much the same wherever it is made. */
static bool is_nearly_linear(const struct problem *problem) {
  const struct graph *graph = &problem->graph;
  for (const struct node *node = graph->nodes + 1; node < graph->nodes + problem->size; node++) {
    bool scales = node->op == OP_MUL || op_is_shift(node->op);
    if (scales ? !graph_is_constant(graph, node->arg[1])
               : (node->op >= OP_UMULH && node->op <= OP_UDIVW) ||
                     op_table[node->op].properties & FLOATS)
      return false;
  }
  return true;
}

enum sat_result stage_gaussian_elimination(struct problem *problem) {
  bool is_promising = is_nearly_linear(problem);
  if (!problem->effort && !is_promising) return RESULT_UNKNOWN;
  uint64_t deadline =
      problem_deadline(problem, problem->effort && is_promising ? 4 * SOLVER_ELIMINATION_BUDGET
                                                                : SOLVER_ELIMINATION_BUDGET);
  struct system system;
  system.problem = problem;
  system.part_count = 0;
  find_flips(&system);
  if (system.flip_count < SOLVER_MIN_ELIMINATION_BITS || problem_restart(problem))
    return RESULT_UNKNOWN;
  bool needed = false;
  VEC_EACH (atom, &problem->atoms)
    needed |= !atom_holds(problem, atom) && atom_is_equality(problem, atom);
  if (needed) find_parts(&system);
  while (system.part_count && problem->work < deadline) {
    if (iterate(&system, deadline)) return RESULT_SAT;
    find_flips(&system);
    uint64_t flips[LANES / 64];
    for (unsigned i = 0; i < COUNT_OF(flips); i++)
      flips[i] = rng_next(&problem->rng);
    apply(&system, flips);
  }
  return RESULT_UNKNOWN;
}
