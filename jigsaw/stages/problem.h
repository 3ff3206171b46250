/* What the stages solve: variables, each one byte of the input, and atoms that must all hold. The
 * values in the graph are the current candidate. */
#pragma once

#include "jigsaw/core/expr_graph.h"
#include "jigsaw/jit/kernel.h"
#include "support/rng.h"

enum sat_result { RESULT_UNKNOWN, RESULT_UNSAT, RESULT_SAT };

struct byte_variable {
  label_t label;
  uint32_t offset;        /* in the input */
  uint8_t original;       /* its value in the path's input */
  uint8_t start;          /* the value from which the stages begin */
  uint8_t relevant;       /* the bits that any atom depends on */
  struct byte_set domain; /* the values that are still worth trying */
};

/* A node of one bit, and the value that it must have. */
struct atom {
  label_t label;
  bool truth;
  uint8_t bits;   /* for an equality with a constant, how many bits it fixes; else 0 */
  bool in_domain; /* it holds for every value in the domain of its only variable */
};

/* Asks that a node agree with `value` within `mask`. */
struct goal {
  label_t label;
  int slack; /* 1 if a slightly higher value would also do, -1 if a lower one, else 0 */
  uint64_t value, mask;
};

struct problem {
  struct kernels kernels;
  struct graph graph;
  uint32_t size; /* the nodes below this label are the problem; stages may add others */
  VEC(struct byte_variable) variables;
  VEC(struct atom) atoms;
  VEC(struct goal) goals;     /* a stack, empty between uses */
  uint32_t pass, last_change; /* passes of propagation, and the last to change anything */
  bool contradictory;
  bool exact;             /* no part of an expression was left out, so a refutation counts */
  bool guesses;           /* it lacks the path, so of a table's equal values any may be right */
  struct _Z3_context *z3; /* null until this query needs one */
  struct rng rng;
  unsigned effort;
  uint64_t work; /* so far for this query */
};

/* Empties the problem, but keeps its generator, effort and work. */
void problem_reset(struct problem *problem, const uint8_t *tables);
void problem_free(struct problem *problem);

/* Adds a variable, and returns its label. Its bits outside `relevant` keep their start value. */
label_t problem_add_variable(struct problem *problem, struct byte_variable variable);

/* Requires a node to have this value. The requirement is split where that loses nothing: a && b
 * becomes two atoms. */
void problem_require(struct problem *problem, label_t label, uint64_t value);
/* Makes the atoms, after the last requirement. */
void problem_finish(struct problem *problem);

/* False if abstract values rule out the goal for a node, or for every arm of a chain of selects. */
bool goal_is_possible(const struct graph *graph, label_t label, struct goal goal);

/* The kernel of a node of at most 32 bits. */
uint32_t problem_kernel(struct problem *problem, label_t label);
/* The values of a node that depends on one variable, for each byte in that variable's domain. */
struct tabulation {
  unsigned count;
  uint8_t bytes[LANES];
  uint64_t values[LANES];
};

void problem_tabulate(struct problem *problem, label_t label, struct tabulation *table);

/* Puts the current candidate into every lane. */
void problem_broadcast(struct problem *problem);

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

/* Resets each variable to its original value, if the solution holds without that change. */
void problem_minimise(struct problem *problem);

/* The value of `work` at which to give up a step whose budget at effort 0 is `base`. */
static inline uint64_t problem_deadline(const struct problem *problem, uint64_t base) {
  return problem->work + (base << 2 * problem->effort);
}
