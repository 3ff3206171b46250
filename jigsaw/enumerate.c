/* Tries every combination of the variables' domains, when they are few. Unlike the other searches
 * it is complete, so it refutes too. The variable with the largest domain runs across the lanes. */
#include "jigsaw/stages.h"

enum { BUDGET = 60000, WORK_PER_BATCH = 40 };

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

enum verdict stage_enumerate(struct problem *problem) {
  uint64_t deadline = problem_deadline(problem, BUDGET), candidates = 1;
  size_t across = 0;
  unsigned widest = 0;
  for (size_t i = 0; i < problem->variables.count; i++) {
    unsigned count = byte_set_count(&problem->variables.items[i].domain);
    if (count > widest) widest = count, across = i;
    candidates *= count;
    if (candidates / LANES * (WORK_PER_BATCH + problem->size) > deadline - problem->work)
      return VERDICT_UNKNOWN;
  }
  if (problem_restart(problem)) return VERDICT_SOLVED;
  if (candidates == 1) return VERDICT_UNSATISFIABLE;

  problem_spread(problem);
  uint8_t *column = kernels_column(&problem->kernels, across);
  byte_set_list(&problem->variables.items[across].domain, column);
  while (!try_batch(problem, lanes_for(widest))) {
    if (!advance(problem, across)) return VERDICT_UNSATISFIABLE;
    if (problem->work > deadline + 3 * (problem_deadline(problem, BUDGET) - problem->work))
      return VERDICT_UNKNOWN;
  }
  problem_set(problem, across, column[kernels_find_score(&problem->kernels, 0)]);
  return VERDICT_SOLVED;
}
