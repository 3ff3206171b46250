/* Brute force. Enumeration tries every combination of the variables' domains, when they are few;
 * unlike the other searches it is complete, so it refutes too. Sampling tries random ones, which is
 * all that can be done about a good hash. */
#include "jigsaw/stages.h"

enum {
  BUDGET = 100000,
  WORK_PER_BATCH = 40,
  SAMPLE_BUDGET = 6000000,
  MAX_SAMPLED_BITS = 26,
  SAMPLED_TIMES = 8,
  MIN_SAMPLED_BITS = 18
};

/* Zero where the atom holds. */
static uint32_t kernel_of(struct problem *problem, const struct atom *atom) {
  return problem_kernel(problem,
                        graph_with_constant(&problem->graph, OP_XOR, atom->label, atom->truth));
}

/* The next member after `value`, wrapping around. */
static uint8_t next_member(const struct byte_set *domain, uint8_t value) {
  do
    value++;
  while (!byte_set_has(domain, value));
  return value;
}

/* Advances all variables but one like an odometer. Returns false once it is back at the start. */
static bool advance(struct problem *problem, size_t across) {
  for (size_t i = 0; i < problem->variables.count; i++) {
    const struct variable *variable = &problem->variables.items[i];
    if (i == across || !problem->graph.notes[variable->label].facts.span) continue;
    uint8_t value = next_member(&variable->domain, problem_get(problem, i));
    problem_set(problem, i, value);
    memset(kernels_column(&problem->kernels, i), value, LANES);
    if (value != variable->start) return true;
  }
  return false;
}

/* Whether some lane satisfies all atoms. The one that rules the last lanes out moves to the front,
 * as it is likely to do so again. */
static bool try_batch(struct problem *problem, uint32_t lanes) {
  struct atom *atoms = problem->atoms.items;
  kernels_clear_scores(&problem->kernels, lanes);
  problem->work += WORK_PER_BATCH;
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
enum verdict stage_enumerate(struct problem *problem) {
  uint64_t affordable = problem_deadline(problem, BUDGET) - problem->work, candidates = 1;
  uint64_t deadline = problem->work + 4 * affordable; /* the estimate below may be low */
  size_t across = 0;
  unsigned widest = 0;
  for (size_t i = 0; i < problem->variables.count; i++) {
    unsigned count = byte_set_count(&problem->variables.items[i].domain);
    if (count > widest) widest = count, across = i;
    candidates *= count;
    if (candidates / LANES * (WORK_PER_BATCH + 2 * problem->size) > affordable)
      return VERDICT_UNKNOWN;
  }
  if (problem_restart(problem)) return VERDICT_SOLVED;
  if (candidates == 1) return VERDICT_UNSATISFIABLE;

  problem_spread(problem);
  uint8_t *column = kernels_column(&problem->kernels, across);
  byte_set_list(&problem->variables.items[across].domain, column);
  while (!try_batch(problem, lanes_for(widest))) {
    if (!advance(problem, across)) return VERDICT_UNSATISFIABLE;
    if (problem->work > deadline) return VERDICT_UNKNOWN;
  }
  problem_set(problem, across, column[kernels_find_score(&problem->kernels, 0)]);
  return VERDICT_SOLVED;
}

/* Of the false equalities that chance can meet, the one with the smallest expression; or null. */
static const struct atom *lightest_equality(const struct problem *problem) {
  const struct note *notes = problem->graph.notes;
  const struct atom *best = NULL;
  VEC_EACH (atom, &problem->atoms)
    if (atom_is_equality(problem, atom) && atom->bits <= MAX_SAMPLED_BITS &&
        !atom_holds(problem, atom) &&
        (!best || notes[atom->label].weight < notes[best->label].weight))
      best = atom;
  return best;
}

static void shuffle_column(struct problem *problem, size_t variable) {
  const struct byte_set *domain = &problem->variables.items[variable].domain;
  uint8_t members[LANES], *column = kernels_column(&problem->kernels, variable);
  unsigned count = byte_set_count(domain);
  if (count < LANES) byte_set_list(domain, members);
  for (unsigned lane = 0; lane < LANES; lane += sizeof(uint64_t)) {
    uint64_t bytes = rng_next(&problem->rng);
    memcpy(column + lane, &bytes, sizeof bytes);
  }
  for (unsigned lane = 0; lane < LANES && count < LANES; lane++)
    column[lane] = members[column[lane] * count / LANES];
}

/* Moves to a lane that met the equality, and inverts the other atoms from there. */
static bool adopt_lane(struct problem *problem, uint32_t lane) {
  for (size_t i = 0; i < problem->variables.count; i++)
    problem->variables.items[i].start = kernels_column(&problem->kernels, i)[lane];
  return problem_restart(problem) || invert_once(problem) == VERDICT_SOLVED;
}

/* Each batch gives one variable, in turn, a new value in every lane. */
enum verdict stage_sample(struct problem *problem) {
  if (!problem->effort || problem_restart(problem)) return VERDICT_UNKNOWN;
  const struct atom *atom = lightest_equality(problem);
  if (!atom) return VERDICT_UNKNOWN;
  struct kernels *kernels = &problem->kernels;
  uint64_t deadline = problem_deadline(problem, SAMPLE_BUDGET);
  uint32_t kernel = kernel_of(problem, atom);
  /* After several times the batches that chance needs, there is probably no solution. */
  uint64_t batches = ((uint64_t)SAMPLED_TIMES << MAX(atom->bits, MIN_SAMPLED_BITS)) / LANES;
  problem_spread(problem);
  for (size_t i = 0; batches && problem->work < deadline; i = (i + 1) % problem->variables.count) {
    problem->work++;
    if (!(problem->graph.notes[atom->label].reads & variable_bit(i))) continue;
    batches--;
    shuffle_column(problem, i);
    kernels_clear_scores(kernels, LANES);
    problem->work += 2 * WORK_PER_BATCH;
    if (kernels_run(kernels, kernel, LANES, 0, &problem->work)) continue;
    if (adopt_lane(problem, kernels_find_score(kernels, 0))) return VERDICT_SOLVED;
    problem_spread(problem);
  }
  return VERDICT_UNKNOWN;
}
