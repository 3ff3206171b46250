/* Turns one run of a statement into steps. An assertion gives only the calls in it. */
#pragma once

#include "engine/export/recorded/source/steps.h"

struct visit {
  struct route *route;
  /* It has the statement, and its calls. The steps take those that they have the code of. */
  struct route_step whole;
  bool is_cut; /* the draft ends within it, or has the checked call there */
};

/* For a statement's head, if it has children. */
void visit_add_steps(struct visit *visit);

/* For a statement with children, none of which is known to have run. */
void visit_add_whole(struct visit *visit);

/* Adds a step for a part of the statement. It holds until the next is added. */
struct route_step *visit_add_step(struct visit *visit, enum step_kind kind, struct token_span code,
                                  struct local *target);

/* Whether a macro or function of this name checks something. */
bool name_asserts(const char *name);
