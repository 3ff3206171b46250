/* A move scores many neighbours of the current candidate, which is always in lane 0, and takes the
 * best if it is better. There are three kinds of move: along the gradient, every value of one byte,
 * and steps of each size on adjacent bytes as one number.
 *
 * Descents alternate between guarded, in which an atom that holds must stay true, and unguarded, on
 * the plain sum of distances. At a local minimum some bytes are perturbed, and the next descent
 * starts, sometimes with another metric. */
#include "jigsaw/stages/gradient_descent.h"

#include "jigsaw/stages/distance.h"
#include "support/tuning.h"

enum {
  MAX_WORD = 8,                   /* bytes that are stepped as one number */
  WORD_LANES = 16 * MAX_WORD,     /* a step up and a step down for each bit */
  MAX_GRADIENT = (LANES - 1) / 2, /* variables whose slopes one kernel run can measure */
};

#define FORBIDDEN UINT32_MAX /* as a penalty */

/* An atom's distance, and what the search needs to know of it now. */
struct atom_distance {
  uint32_t kernel, penalty;
  uint64_t reads;
};

struct descent {
  struct problem *problem;
  struct kernels *kernels;
  uint32_t *by_metric[METRIC_COUNT]; /* by atom, its kernel; null until it is needed */
  uint32_t *distances;               /* the one in use */
  struct atom_distance *atoms;       /* those of false atoms first */
  size_t false_count;
  uint32_t *order; /* the variables that can change, by offset */
  size_t count;    /* of those */
  uint64_t wanted; /* the variable_bit of each variable that a false atom reads */
  uint64_t deadline;
  bool guarded, solved;
  uint8_t steps[MAX_WORD][WORD_LANES]; /* the bytes of each lane's step */
};

static bool is_over(const struct descent *descent) {
  return descent->solved || descent->problem->work >= descent->deadline;
}

/* Evaluates the atoms again, and puts the false ones first. `changed` has the variable_bit of each
 * variable that has changed. */
static void update_distances(struct descent *descent, uint64_t changed) {
  struct problem *problem = descent->problem;
  descent->solved = problem_update(problem, changed);
  descent->wanted = descent->false_count = 0;
  for (size_t i = 0, last = problem->atoms.count; i < problem->atoms.count; i++) {
    const struct atom *atom = &problem->atoms.items[i];
    struct atom_distance distance = {descent->distances[i], 0,
                                     problem->graph.infos[atom->label].reads};
    if (atom_holds(problem, atom)) {
      if (descent->guarded || atom->in_domain) distance.penalty = FORBIDDEN;
      descent->atoms[--last] = distance;
    } else {
      descent->wanted |= distance.reads;
      descent->atoms[descent->false_count++] = distance;
    }
  }
}

/* Scores the lanes by the atoms that read any of `varied`. Returns the best lane, or 0 as soon as
 * none can beat that one. */
static uint32_t best_lane(const struct descent *descent, uint64_t varied, uint32_t lanes) {
  struct problem *problem = descent->problem;
  struct kernels *kernels = descent->kernels;
  uint32_t lowest = 0;
  kernels_clear_scores(kernels, lanes);
  problem->work += SOLVER_WORK_PER_DESCENT_MOVE;
  for (size_t i = 0; i < problem->atoms.count; i++) {
    const struct atom_distance *distance = &descent->atoms[i];
    if (i >= descent->false_count && lowest == kernels->scores[0]) return 0;
    if (distance->reads & varied)
      lowest = kernels_run(kernels, distance->kernel, lanes, distance->penalty, &problem->work);
  }
  return kernels_find_score(kernels, lowest);
}

/* Moves these variables to the best lane of their columns. Returns whether that was progress. */
static bool choose(struct descent *descent, const uint32_t *variables, size_t count,
                   uint32_t lanes) {
  uint64_t varied = 0;
  for (size_t i = 0; i < count; i++)
    varied |= variable_bit(variables[i]);
  uint32_t lane = best_lane(descent, varied, lanes);
  for (size_t i = 0; i < count; i++) {
    uint8_t *column = kernels_column(descent->kernels, variables[i]);
    problem_set(descent->problem, variables[i], column[lane]);
    memset(column, column[lane], LANES);
  }
  if (lane) update_distances(descent, varied);
  return lane;
}

static bool sweep(struct descent *descent, uint32_t variable) {
  uint8_t *column = kernels_column(descent->kernels, variable), now = column[0];
  const struct byte_set *domain = &descent->problem->variables.items[variable].domain;
  if (byte_set_count(domain) < LANES / 2)
    return choose(descent, &variable, 1, lanes_for(1 + byte_set_list(domain, column + 1)));
  for (unsigned i = 0; i < LANES; i++)
    column[i] = now ^ (uint8_t)i;
  return choose(descent, &variable, 1, LANES);
}

/* Lane 2k + 1 adds 2^k, and lane 2k + 2 takes it away. */
static void prepare_steps(struct descent *descent) {
  for (unsigned lane = 1; lane < WORD_LANES; lane++) {
    uint64_t size = UINT64_C(1) << (lane - 1) / 2, step = lane % 2 ? size : -size;
    for (unsigned i = 0; i < MAX_WORD; i++)
      descent->steps[i][lane] = step >> 8 * i;
  }
}

/* One byte of a long addition, in the first lanes. */
static void add_with_carry(uint8_t *restrict column, const uint8_t *restrict steps,
                           uint8_t *restrict carries, size_t blocks) {
  uint8_t now = column[0];
  for (size_t lane = 0; lane < 16 * blocks; lane++) {
    uint8_t partial = now + steps[lane], sum = partial + carries[lane];
    carries[lane] = (partial < now) | (sum < partial);
    column[lane] = sum;
  }
}

/* Takes steps of every size on the number that these bytes make. */
static bool step_word(struct descent *descent, const uint32_t *bytes, size_t size,
                      bool big_endian) {
  uint8_t carries[WORD_LANES] = {0};
  for (size_t i = 0; i < size; i++)
    add_with_carry(kernels_column(descent->kernels, bytes[big_endian ? size - 1 - i : i]),
                   descent->steps[i], carries,
                   MIN(i + 2, MAX_WORD)); /* larger steps leave this byte alone */
  descent->problem->work += SOLVER_WORK_PER_WORD_BYTE * size;
  return choose(descent, bytes, size, lanes_for(16 * size));
}

/* Measures the slope of each byte, then tries many lengths of step down all of them at once. */
static bool follow_gradient(struct descent *descent) {
  struct kernels *kernels = descent->kernels;
  size_t count = MIN(descent->count, MAX_GRADIENT);
  const uint32_t *variables =
      descent->order + rng_below(&descent->problem->rng, descent->count - count + 1);
  for (size_t i = 0; i < count; i++) {
    uint8_t *column = kernels_column(kernels, variables[i]);
    column[2 * i + 1] += column[0] < 255;
    column[2 * i + 2] -= column[0] > 0;
  }
  uint32_t best = best_lane(descent, UINT64_MAX, lanes_for(2 * count + 1));
  int64_t steepest = (int64_t)kernels->scores[0] - kernels->scores[best];
  for (size_t i = 0; i < count; i++) {
    uint8_t *column = kernels_column(kernels, variables[i]), now = column[0];
    int64_t up = (int64_t)kernels->scores[0] - kernels->scores[2 * i + 1];
    int64_t down = (int64_t)kernels->scores[0] - kernels->scores[2 * i + 2];
    int slope = best && MAX(up, down) > 0 ? (int)(256 * (up > down ? up : -down) / steepest) : 0;
    column[2 * i + 1] = column[2 * i + 2] = now;
    for (int lane = 1; lane < LANE_BLOCK && slope; lane++)
      column[lane] = MIN(MAX(now + slope * (lane * lane + 3) / 1024, 0), 255);
  }
  descent->problem->work += (uint64_t)LANE_BLOCK * count;
  return best && choose(descent, variables, count, LANE_BLOCK);
}

/* How many variables from this place in `order` are neighbours in the input. */
static size_t run_length(const struct descent *descent, size_t first) {
  const struct byte_variable *variables = descent->problem->variables.items;
  size_t size = 1;
  while (size < MAX_WORD && first + size < descent->count &&
         variables[descent->order[first + size]].offset ==
             variables[descent->order[first]].offset + size)
    size++;
  return size;
}

static bool improve_run(struct descent *descent, const uint32_t *bytes, size_t size) {
  bool progress = false;
  uint64_t varied = 0;
  bool backward = rng_one_in(&descent->problem->rng, 2);
  for (size_t i = 0; i < size && !is_over(descent); i++) {
    uint32_t variable = bytes[backward ? size - 1 - i : i];
    varied |= variable_bit(variable);
    if (descent->wanted & variable_bit(variable)) progress |= sweep(descent, variable);
  }
  for (int big_endian = 0; big_endian < 2 && size > 1; big_endian++)
    while (!is_over(descent) && descent->wanted & varied &&
           step_word(descent, bytes, size, big_endian))
      progress = true;
  return progress;
}

/* One pass over all variables, from a random one. */
static bool improve(struct descent *descent) {
  bool progress = descent->count > 2 && follow_gradient(descent);
  size_t at = descent->count > MAX_WORD ? rng_below(&descent->problem->rng, descent->count) : 0;
  for (size_t seen = 0; seen < descent->count && !is_over(descent);) {
    size_t size = run_length(descent, at);
    progress |= improve_run(descent, descent->order + at, size);
    seen += size;
    at = (at + size) % descent->count;
  }
  return progress;
}

static void perturb(struct descent *descent) {
  struct problem *problem = descent->problem;
  struct rng *rng = &problem->rng;
  size_t changes = 1 + rng_below(rng, rng_one_in(rng, 2) ? descent->count : 2);
  for (size_t tries = 0; changes && tries < 4 * descent->count; tries++) {
    uint32_t variable = descent->order[rng_below(rng, descent->count)];
    if (!(descent->wanted & variable_bit(variable))) continue;
    static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
    uint8_t value = rng_one_in(rng, 3) ? edges[rng_below(rng, sizeof edges)] : rng_next(rng);
    value = byte_set_nearest(&problem->variables.items[variable].domain, value);
    problem_set(problem, variable, value);
    memset(kernels_column(descent->kernels, variable), value, LANES);
    changes--;
  }
}

static void choose_metric(struct descent *descent, enum metric metric) {
  struct problem *problem = descent->problem;
  descent->distances = descent->by_metric[metric];
  if (descent->distances) return;
  descent->distances = descent->by_metric[metric] = xcalloc(problem->atoms.count, sizeof(uint32_t));
  for (size_t i = 0; i < problem->atoms.count; i++)
    descent->distances[i] =
        problem_kernel(problem, distance_of(&problem->graph, problem->atoms.items[i], metric));
  problem->work += (uint64_t)4 * SOLVER_WORK_PER_DESCENT_MOVE * problem->atoms.count;
}

static int by_offset(const void *a, const void *b, void *context) {
  const struct byte_variable *variables = context;
  uint32_t x = variables[*(const uint32_t *)a].offset, y = variables[*(const uint32_t *)b].offset;
  return (x > y) - (x < y);
}

enum sat_result stage_gradient_descent(struct problem *problem) {
  struct descent descent = {.problem = problem,
                            .kernels = &problem->kernels,

                            .atoms = xcalloc(problem->atoms.count, sizeof(struct atom_distance)),
                            .order = xcalloc(problem->variables.count, sizeof(uint32_t)),
                            .deadline = problem_deadline(problem, SOLVER_DESCENT_BUDGET)};
  for (size_t i = 0; i < problem->variables.count; i++) {
    problem_set(problem, i, problem->variables.items[i].start);
    if (problem->graph.infos[problem->variables.items[i].label].abstract.span)
      descent.order[descent.count++] = i;
  }
  qsort_r(descent.order, descent.count, sizeof *descent.order, by_offset, problem->variables.items);
  problem_broadcast(problem);
  prepare_steps(&descent);
  for (unsigned turn = 0; descent.count && !is_over(&descent); turn++) {
    choose_metric(&descent, turn / 2 % 3 == 1 ? METRIC_BITS : METRIC_DIFFERENCE);
    if (turn > 1) perturb(&descent);
    descent.guarded = turn % 2 == 0;
    update_distances(&descent, UINT64_MAX);
    while (!is_over(&descent) && improve(&descent)) {
    }
  }
  for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
    free(descent.by_metric[metric]);
  free(descent.atoms);
  free(descent.order);
  return descent.solved ? RESULT_SAT : RESULT_UNKNOWN;
}
