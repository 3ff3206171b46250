/* Newton's method over single bits, for equalities that no descent can follow. One batch flips each
 * bit of the input in turn, which shows the bits of the equalities that it flips. Gaussian
 * elimination then finds the flips that would mend them all, if their effects simply added up.
 *
 * For a CRC and its kin they do, and one step is enough. In sums and products a bit affects only
 * bits as high as itself; low bits go first here, so each step mends at least one more. */
#include "jigsaw/stages.h"
#include "jigsaw/wiring.h"

enum {
  MAX_PARTS = 16,
  MAX_ROWS = 64 * MAX_PARTS,
  MAX_FLIPS = LANES - 1,
  MIN_FLIPS = 12,
  PATIENCE = 4, /* steps without progress before it starts elsewhere */
  BUDGET = 200000,
  WORK_PER_REDUCTION = 8,
};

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
  uint32_t parts[MAX_PARTS];
  uint64_t flips[LANES / 64];
};

struct system {
  struct problem *problem;
  struct part parts[MAX_PARTS];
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
    for (unsigned low = 0; low < width && system->part_count < MAX_PARTS; low += 32) {
      system->parts[system->part_count++] =
          (struct part){problem_kernel(problem, graph_half(graph, apart, low)), low};
    }
  }
}

/* Where there are too many, those of a run of variables from a random one. */
static void find_flips(struct system *system) {
  struct problem *problem = system->problem;
  size_t count = problem->variables.count, start = rng_below(&problem->rng, count);
  system->flip_count = 0;
  for (size_t i = 0; i < count; i++) {
    uint32_t number = (start + i) % count;
    const struct facts *facts = &problem->graph.notes[problem->variables.items[number].label].facts;
    for (unsigned bit = 1; bit < 256 && system->flip_count < MAX_FLIPS; bit *= 2)
      if (!(facts_known(facts) & bit))
        system->flips[system->flip_count++] = (struct flip){number, bit};
  }
}

static void measure_effects(struct system *system) {
  struct problem *problem = system->problem;
  struct kernels *kernels = &problem->kernels;
  uint32_t lanes = lanes_for(system->flip_count + 1);
  problem_spread(problem);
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
  problem->work += (uint64_t)WORK_PER_REDUCTION * system->flip_count;
}

/* Rows are in order of their bit's significance. MAX_ROWS for an effect that changes nothing. */
static unsigned first_row(const struct system *system, const struct effect *effect) {
  unsigned first = MAX_ROWS;
  for (unsigned i = 0; i < system->part_count; i++) {
    unsigned row = (system->parts[i].low + trailing_zeros(effect->parts[i])) * MAX_PARTS + i;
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
    for (unsigned i = 0; i < MAX_PARTS; i++)
      effect->parts[i] ^= pivot->parts[i];
    for (unsigned i = 0; i < COUNT_OF(effect->flips); i++)
      effect->flips[i] ^= pivot->flips[i];
    system->problem->work += WORK_PER_REDUCTION + system->part_count;
  }
}

static int descending(const void *a, const void *b) {
  return (int)*(const uint32_t *)b - (int)*(const uint32_t *)a;
}

/* Flips whose effects begin high go first, so that a high row is mended without the low bits, whose
 * effect on it is least certain. */
static void find_pivots(struct system *system) {
  uint32_t keys[MAX_FLIPS];
  for (unsigned i = 0; i < system->flip_count; i++)
    keys[i] = first_row(system, &system->effects[i + 1]) / MAX_PARTS * LANES + i + 1;
  qsort(keys, system->flip_count, sizeof *keys, descending);
  system->problem->work += (uint64_t)5 * WORK_PER_REDUCTION * system->flip_count;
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
  for (unsigned stalls = 0; stalls < PATIENCE && problem->work < deadline; stalls++) {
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

enum verdict stage_eliminate(struct problem *problem) {
  bool is_promising = is_nearly_linear(problem);
  if (!problem->effort && !is_promising) return VERDICT_UNKNOWN;
  uint64_t deadline =
      problem_deadline(problem, problem->effort && is_promising ? 4 * BUDGET : BUDGET);
  struct system system;
  system.problem = problem;
  system.part_count = 0;
  find_flips(&system);
  if (system.flip_count < MIN_FLIPS || problem_restart(problem)) return VERDICT_UNKNOWN;
  bool needed = false;
  VEC_EACH (atom, &problem->atoms)
    needed |= !atom_holds(problem, atom) && atom_is_equality(problem, atom);
  if (needed) find_parts(&system);
  while (system.part_count && problem->work < deadline) {
    if (iterate(&system, deadline)) return VERDICT_SOLVED;
    find_flips(&system);
    uint64_t flips[LANES / 64];
    for (unsigned i = 0; i < COUNT_OF(flips); i++)
      flips[i] = rng_next(&problem->rng);
    apply(&system, flips);
  }
  return VERDICT_UNKNOWN;
}
