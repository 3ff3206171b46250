/* Turns a sanitizer's stack into source lines, each with its role, and a stack into a finding. */
#pragma once

#include "engine/debuginfo/signature.h"
#include "engine/triage/options.h"
#include "model/observation.h"

struct stack_frame {
  const struct symbol *symbol;
  enum role role; /* ROLE_SYSTEM for code that we did not build */
  const struct code_address *address;
  size_t depth; /* how many functions are inlined in this one at that address */
};

typedef VEC(struct stack_frame) frames_t; /* innermost first */

/* The frames point into `addresses`. */
frames_t stack_resolve(const struct triage_options *options, const code_addresses_t *addresses);

/* The owner is the innermost frame that is not system code. Returns its index, or the count. */
size_t stack_owner(const frames_t *stack);

bool stack_has_role(const frames_t *stack, enum role role);

/* The library's outermost frame, or null. */
const struct stack_frame *stack_entered(const frames_t *stack);

/* Its innermost that is not named like an allocator, or else that outermost one. */
const struct stack_frame *stack_past_allocators(const frames_t *stack);

struct signature stack_signature(const struct stack_frame *frame);

/* Whether the owner called, through system code, a function whose name starts with this. */
bool stack_passes(const frames_t *stack, const char *function);

/* Whether the library's outermost function has, before the line that it is at, an assertion that
 * the build leaves out. Unless it `may_have_null` for a parameter, an assertion that only rules
 * that out does not count. */
bool stack_skips_assertion(const struct triage_options *options, const frames_t *stack,
                           bool may_have_null);

/* The same for the function of any frame. */
bool stack_frame_skips_assertion(const struct triage_options *options, const struct symbol *frame,
                                 bool may_have_null);

/* From the system function that the project called, out to the project's outermost frame. */
frame_list_t stack_shown(const struct triage_options *options, const frames_t *stack);

/* Cuts such a list after the library's outermost frame. */
void stack_drop_callers(const frames_t *stack, frame_list_t *shown);

/* A finding at `place`. Its id comes from the kind, the function and the text of the line, so
 * it survives edits elsewhere; with `whole_function`, the line plays no part. */
struct finding stack_finding(const struct triage_options *options, const frames_t *stack,
                             const struct symbol *place, const char *kind, bool whole_function);

/* Whether the id of a finding of this kind at this line is suppressed. */
bool stack_is_suppressed(const struct triage_options *options, const struct symbol *place,
                         const char *kind);
