/* One round's problem, as the stages of the chain see it: variables, and atoms that must all hold.
 * The values in the graph are the current candidate. */
#pragma once

#include "jigsaw/graph.h"
#include "jigsaw/kernel.h"
#include "support/rng.h"

enum verdict { VERDICT_UNKNOWN, VERDICT_UNSATISFIABLE, VERDICT_SOLVED };

struct variable {
  label_t label;
  uint32_t offset;        /* in the input */
  uint8_t original;       /* its value in the path's input */
  uint8_t start;          /* and where the stages begin */
  uint8_t relevant;       /* the bits that any atom depends on */
  struct byte_set domain; /* no answer needs another value */
};

/* A node of one bit, and the value that it must have. */
struct atom {
  label_t label;
  bool truth;
  uint8_t bits;   /* how many it fixes, where it compares a number with a constant; else 0 */
  bool in_domain; /* it holds for every value in the domain of its only variable */
};

/* Asks that a node agree with `value` within `mask`. */
struct goal {
  label_t label;
  int lean; /* 1 or -1 if a value a little higher or lower would do as well */
  uint64_t value, mask;
};

struct problem {
  struct kernels kernels;
  struct graph graph;
  uint32_t size; /* the nodes below this label are the problem; stages may add others */
  VEC(struct variable) variables;
  VEC(struct atom) atoms;
  VEC(struct goal) goals;     /* a stack, empty between uses */
  uint32_t pass, last_change; /* counts passes of narrowing; the last to change any facts */
  bool contradictory;
  bool exact;             /* no part of an expression was left out, so a refutation counts */
  struct _Z3_context *z3; /* null until this query needs one */
  struct rng rng;
  unsigned effort;
  uint64_t work; /* so far for this query */
};

/* Empties the problem, but keeps its generator, effort and work. */
void problem_reset(struct problem *problem, const uint8_t *tables);
void problem_free(struct problem *problem);

/* Adds a variable, and returns its label. Its bits outside `relevant` keep their start value. */
label_t problem_add_variable(struct problem *problem, struct variable variable);

/* Demands this value of a node, split into as many atoms as will say the same. */
void problem_require(struct problem *problem, label_t label, uint64_t value);
/* Makes the atoms, after the last requirement. */
void problem_seal(struct problem *problem);

/* False if facts rule out this goal's value for a node, or for every arm of a chain of choices. */
bool goal_is_possible(const struct graph *graph, label_t label, struct goal goal);

/* The kernel of a node of at most 32 bits. */
uint32_t problem_kernel(struct problem *problem, label_t label);
/* The values of a node that has one variable, for each member of that variable's domain. */
struct tabulation {
  unsigned count;
  uint8_t members[LANES];
  uint64_t values[LANES];
};

void problem_tabulate(struct problem *problem, label_t label, struct tabulation *table);

/* Puts the current candidate into every lane. */
void problem_spread(struct problem *problem);

static inline uint8_t problem_get(const struct problem *problem, size_t variable) {
  return problem->graph.nodes[problem->variables.items[variable].label].value;
}

/* Takes effect on other nodes at the next problem_evaluate. */
static inline void problem_set(struct problem *problem, size_t variable, uint8_t value) {
  problem->graph.nodes[problem->variables.items[variable].label].value = value;
}

static inline bool atom_holds(const struct problem *problem, const struct atom *atom) {
  return problem->graph.nodes[atom->label].value == atom->truth;
}

/* Whether it asks that two numbers be equal, and is not already met by a domain. */
static inline bool atom_is_equality(const struct problem *problem, const struct atom *atom) {
  return !atom->in_domain && problem->graph.nodes[atom->label].op == (atom->truth ? OP_EQ : OP_NE);
}

/* Brings all values up to date, given the variable_bit of each variable that has changed since they
 * last were. Returns whether every atom holds. */
bool problem_update(struct problem *problem, uint64_t changed);

static inline bool problem_evaluate(struct problem *problem) {
  return problem_update(problem, UINT64_MAX);
}

/* Gives each variable its start value, and evaluates. */
bool problem_restart(struct problem *problem);

/* Gives back its original value to each variable that a solution can spare. */
void problem_minimise(struct problem *problem);

/* The work at which to give up something that may cost `base` at the least effort. */
static inline uint64_t problem_deadline(const struct problem *problem, uint64_t base) {
  return problem->work + (base << 2 * problem->effort);
}
