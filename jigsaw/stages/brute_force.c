#include "jigsaw/stages/brute_force.h"

#include "jigsaw/stages/invert.h"
#include "support/tuning.h"

/* A kernel that gives zero where the atom holds. */
static uint32_t kernel_of(struct problem *problem, const struct atom *atom) {
  return problem_kernel(problem,
                        graph_with_constant(&problem->graph, OP_XOR, atom->label, atom->truth));
}

/* The next value in the domain after `value`, wrapping around. */
static uint8_t next_in_domain(const struct byte_set *domain, uint8_t value) {
  do
    value++;
  while (!byte_set_has(domain, value));
  return value;
}

/* Advances all variables but one like an odometer. Returns false once it is back at the start. */
static bool advance(struct problem *problem, size_t across) {
  for (size_t i = 0; i < problem->variables.count; i++) {
    const struct byte_variable *variable = &problem->variables.items[i];
    if (i == across || !problem->graph.infos[variable->label].abstract.span) continue;
    uint8_t value = next_in_domain(&variable->domain, problem_get(problem, i));
    problem_set(problem, i, value);
    memset(kernels_column(&problem->kernels, i), value, LANES);
    if (value != variable->start) return true;
  }
  return false;
}

/* Whether some lane satisfies all atoms. The atom that rules out the last lanes moves to the front,
 * as it is likely to do so again. */
static bool try_lanes(struct problem *problem, uint32_t lanes) {
  struct atom *atoms = problem->atoms.items;
  kernels_clear_scores(&problem->kernels, lanes);
  problem->work += SOLVER_WORK_PER_BRUTE_FORCE_STEP;
  for (size_t i = 0; i < problem->atoms.count; i++) {
    struct atom atom = atoms[i];
    if (atom.in_domain ||
        !kernels_run(&problem->kernels, kernel_of(problem, &atom), lanes, 0, &problem->work))
      continue;
    atoms[i] = atoms[0];
    atoms[0] = atom;
    return false;
  }
  return true;
}

/* The variable with the largest domain runs across the lanes. */
enum sat_result stage_enumerate(struct problem *problem) {
  uint64_t affordable = problem_deadline(problem, SOLVER_ENUMERATE_BUDGET) - problem->work,
           candidates = 1;
  uint64_t deadline = problem->work + 4 * affordable; /* the estimate below may be low */
  size_t across = 0;
  unsigned widest = 0;
  for (size_t i = 0; i < problem->variables.count; i++) {
    unsigned count = byte_set_count(&problem->variables.items[i].domain);
    if (count > widest) widest = count, across = i;
    candidates *= count;
    if (candidates / LANES * (SOLVER_WORK_PER_BRUTE_FORCE_STEP + 2 * problem->size) > affordable)
      return RESULT_UNKNOWN;
  }
  if (problem_restart(problem)) return RESULT_SAT;
  if (candidates == 1) return RESULT_UNSAT;

  problem_broadcast(problem);
  uint8_t *column = kernels_column(&problem->kernels, across);
  byte_set_list(&problem->variables.items[across].domain, column);
  while (!try_lanes(problem, lanes_for(widest))) {
    if (!advance(problem, across)) return RESULT_UNSAT;
    if (problem->work > deadline) return RESULT_UNKNOWN;
  }
  problem_set(problem, across, column[kernels_find_score(&problem->kernels, 0)]);
  return RESULT_SAT;
}

/* Of the false equalities that chance can meet, the one with the smallest expression; or null. */
static const struct atom *smallest_equality(const struct problem *problem) {
  const struct node_info *infos = problem->graph.infos;
  const struct atom *best = NULL;
  VEC_EACH (atom, &problem->atoms)
    if (atom_is_equality(problem, atom) && atom->bits <= SOLVER_MAX_SAMPLED_BITS &&
        !atom_holds(problem, atom) &&
        (!best || infos[atom->label].tree_size < infos[best->label].tree_size))
      best = atom;
  return best;
}

static void randomise_column(struct problem *problem, size_t variable) {
  const struct byte_set *domain = &problem->variables.items[variable].domain;
  uint8_t allowed[LANES], *column = kernels_column(&problem->kernels, variable);
  unsigned count = byte_set_count(domain);
  if (count < LANES) byte_set_list(domain, allowed);
  for (unsigned lane = 0; lane < LANES; lane += sizeof(uint64_t)) {
    uint64_t bytes = rng_next(&problem->rng);
    memcpy(column + lane, &bytes, sizeof bytes);
  }
  for (unsigned lane = 0; lane < LANES && count < LANES; lane++)
    column[lane] = allowed[column[lane] * count / LANES];
}

/* Moves to a lane that met the equality, and inverts the other atoms from there. */
static bool adopt_lane(struct problem *problem, uint32_t lane) {
  for (size_t i = 0; i < problem->variables.count; i++)
    problem->variables.items[i].start = kernels_column(&problem->kernels, i)[lane];
  return problem_restart(problem) || invert_greedily(problem) == RESULT_SAT;
}

/* Each run of the kernel gives one variable, in turn, a random value in every lane. */
enum sat_result stage_sample(struct problem *problem) {
  if (!problem->effort || problem_restart(problem)) return RESULT_UNKNOWN;
  const struct atom *atom = smallest_equality(problem);
  if (!atom) return RESULT_UNKNOWN;
  struct kernels *kernels = &problem->kernels;
  uint64_t deadline = problem_deadline(problem, SOLVER_SAMPLE_BUDGET);
  uint32_t kernel = kernel_of(problem, atom);
  uint64_t runs =
      ((uint64_t)SOLVER_OVERSAMPLING << MAX(atom->bits, SOLVER_MIN_SAMPLED_BITS)) / LANES;
  problem_broadcast(problem);
  for (size_t i = 0; runs && problem->work < deadline; i = (i + 1) % problem->variables.count) {
    problem->work++;
    if (!(problem->graph.infos[atom->label].reads & variable_bit(i))) continue;
    runs--;
    randomise_column(problem, i);
    kernels_clear_scores(kernels, LANES);
    problem->work += 2 * SOLVER_WORK_PER_BRUTE_FORCE_STEP;
    if (kernels_run(kernels, kernel, LANES, 0, &problem->work)) continue;
    if (adopt_lane(problem, kernels_find_score(kernels, 0))) return RESULT_SAT;
    problem_broadcast(problem);
  }
  return RESULT_UNKNOWN;
}
