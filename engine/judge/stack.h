/* A sanitizer's stack as source lines, each with its role; and the finding that it makes. */
#pragma once

#include "engine/judge/sanitizer.h"
#include "engine/judge/symbolizer.h"
#include "engine/workspace.h"
#include "model/results.h"

struct stack_frame {
  const struct symbol *symbol;
  enum role role; /* ROLE_SYSTEM for code that we did not build */
};

typedef VEC(struct stack_frame) frames_t; /* innermost first */

frames_t stack_resolve(const struct workspace *workspace, const addresses_t *addresses);

/* The index of the innermost frame that is not system code, or the count. */
size_t stack_owner(const frames_t *stack);

bool stack_has_role(const frames_t *stack, enum role role);

/* Whether a frame inside the owner is a function whose name starts with this. */
bool stack_passes(const frames_t *stack, const char *function);

/* Whether the library's outermost function has, before the line that it is at, an assertion that
 * the build leaves out. */
bool stack_skips_assertion(const struct workspace *workspace, const frames_t *stack);

/* A finding at frame `place`. Its id comes from the kind, the function and the text of the line, so
 * it survives edits elsewhere; with `whole_function`, the line plays no part. */
struct finding stack_finding(const struct workspace *workspace, const frames_t *stack, size_t place,
                             const char *kind, bool whole_function);
