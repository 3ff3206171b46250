/* The stack of goals that inversion has yet to meet. */
#pragma once

#include "jigsaw/stages/problem.h"

/* Keeps the stack in order of label, and merges goals on the same node. A node is then inverted
 * once, after all its users, with everything that they need of it. */
static inline void goal_push(struct problem *problem, label_t label, uint64_t value, uint64_t mask,
                             int slack) {
  if (!mask) return;
  VEC_RESERVE(&problem->goals, problem->goals.count + 1);
  struct goal *end = problem->goals.items + problem->goals.count, *place = end;
  while (place > problem->goals.items && place[-1].label > label)
    place--;
  if (place > problem->goals.items && place[-1].label == label) {
    /* Where the two goals disagree, the one that asks for a change wins. */
    uint64_t now = problem->graph.nodes[label].value;
    uint64_t changes = ((place[-1].value ^ now) & place[-1].mask) | ((value ^ now) & mask);
    place[-1] = (struct goal){label, slack, now ^ changes, place[-1].mask | mask};
    return;
  }
  memmove(place + 1, place, (end - place) * sizeof *place);
  *place = (struct goal){label, slack, value, mask};
  problem->goals.count++;
}
