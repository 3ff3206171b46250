/* The engine shares the log, so nothing read from it is trusted as an index. */
#include "runtime/boundary/properties.h"

#include "runtime/boundary/expectations.h"
#include "runtime/boundary/library_functions.h"
#include "runtime/boundary/sides.h"
#include "runtime/boundary/state.h"

#include <string.h>

/* What the unchanged run's expectations hold under a relation's id. */
enum { HAS_HELD = 1, HAS_BROKEN = 2, WAS_ZERO = 4, WAS_NONZERO = 8 };

EXPORTED THREAD_LOCAL const struct throw_site *__symsan_throw_site;

static THREAD_LOCAL struct watch {
  const struct relation *asserted; /* the list of the helper that is being called */
  const struct relation *relation; /* that waits for a function's result */
  const struct compare_site *comparison;
  struct side sides[2];
  bool mirrors;      /* the next call gives a side of a symmetry */
  uint32_t off_call; /* a call whose new kind of result has been put up with so far */
} watch;

static uint32_t times_decided; /* of the relation that is examined */

void properties_begin_run(void) {
  /* A literal may first be used between __symsan_assert and the comparison. */
  watch = (struct watch){.asserted = watch.asserted};
  times_decided = 0;
  __symsan_throw_site = NULL;
}

static void copy_name(char to[PROPERTY_NAME_BYTES], const char *name) {
  size_t size = strnlen(name, PROPERTY_NAME_BYTES - 1);
  memcpy(to, name, size);
  to[size] = 0;
}

static void note_place(struct property_log *log, enum property_state state, uint32_t id,
                       const char *file, const char *function, uint32_t line) {
  log->state = state;
  log->id = id;
  log->line = line;
  copy_name(log->file, file);
  copy_name(log->function, function);
}

static void examine(struct property_log *log, const struct relation *relation, bool holds) {
  if (log->wanted ? log->wanted != relation->id : holds) return;
  uint32_t earlier = times_decided++;
  if (holds && earlier > log->occurrence) return;
  note_place(log, holds ? PROPERTY_HELD : PROPERTY_BROKEN, relation->id, relation->file,
             relation->function, relation->line);
  log->decided = earlier;
  log->room = relation->room;
  log->kind = relation->kind;
  log->flags = relation->flags;
  sides_describe(watch.sides, log);
  if (!holds) boundary_end_run();
}

static void decide(const struct relation *relation, bool holds) {
  struct call_log *log = boundary.log;
  if (log->rules.mode == CALLS_LEARN) {
    expectations_have(log, relation->id, holds ? HAS_HELD : HAS_BROKEN);
    if (holds && !log->summary.relation && relation->kind != RELATION_UNKNOWN)
      log->summary.relation = relation->id;
    return;
  }
  if ((holds && !log->properties.examines) || log->summary.went_wrong ||
      !expectations_have(log, relation->id, HAS_HELD) ||
      expectations_have(log, relation->id, HAS_BROKEN))
    return;
  if (!holds && !log->summary.breach) log->summary.breach = relation->id;
  if (log->properties.examines) examine(&log->properties, relation, holds);
}

static void end_comparison(void) {
  uint32_t off_call = watch.off_call;
  watch = (struct watch){.asserted = watch.asserted};
  if (off_call) boundary_go_wrong(off_call);
}

static const struct relation *relation_of(const struct compare_site *comparison) {
  const struct relation *relation = comparison->relation;
  for (const struct relation *other = watch.asserted; !relation && other && other->id; other++)
    if (other->comparison == comparison->id) relation = other;
  bool counts = relation && library_has(relation->callees[0], NULL) &&
                library_has(relation->callees[1], NULL);
  return counts ? relation : NULL;
}

/* The test's own comparisons keep the unchanged literal. False if the candidate cannot stand in. */
static bool respell(struct side *side) {
  const struct literal *literal = boundary.input_literal;
  if (!literal || side->value != (uintptr_t)literal->bytes || side->form == SIDE_NUMBER)
    return true;
  size_t size = boundary.input.size;
  if (side->form == SIDE_OBJECT || memchr(boundary.input.bytes, 0, size)) return false;
  if (side->form == SIDE_BYTES && side->size > size + 1) return false;
  /* A candidate is followed by zeros. */
  side->value = (uintptr_t)boundary.input.bytes;
  return true;
}

EXPORTED void __symsan_compare(const struct compare_site *comparison, uint64_t left,
                               uint64_t left_size, uint64_t right, uint64_t right_size) {
  /* A function that the library calls back compares for its own ends. */
  if (!boundary.log || boundary_call_frame || watch.relation) return;
  const struct relation *relation = relation_of(comparison);
  if (!relation) return;
  watch.sides[0] = (struct side){comparison->forms[0], left, left_size};
  watch.sides[1] = (struct side){comparison->forms[1], right, right_size};
  const struct literal *literal = boundary.input_literal;
  bool is_sound = !comparison->has_fixed_size || !literal || boundary.input.size >= literal->size;
  for (struct side *side = watch.sides; side < watch.sides + 2; side++)
    is_sound =
        is_sound && (!(relation->flags & RELATION_RESPELLS) || respell(side)) && side_open(side);
  if (is_sound && comparison->equality != EQUAL_BY_VALUE) {
    watch.relation = relation;
    watch.comparison = comparison;
    return;
  }
  if (is_sound) decide(relation, sides_are_equal(watch.sides));
  end_comparison();
}

EXPORTED void __symsan_compared(uint64_t result) {
  const struct relation *relation = watch.relation;
  if (!relation || boundary_call_frame) return;
  enum equality equality = watch.comparison->equality;
  decide(relation,
         equality == EQUAL_AS_UNCHANGED
             ? expectations_have(boundary.log, relation->id, result ? WAS_NONZERO : WAS_ZERO)
             : (equality == EQUAL_IF_ZERO) == !result);
  end_comparison();
}

EXPORTED void __symsan_assert(const struct relation *relations) { watch.asserted = relations; }

EXPORTED void __symsan_mirror(void) { watch.mirrors = boundary.log && !boundary_call_frame; }

static bool reports_own_errors(const struct call_site *site, const void *target) {
  uint64_t callee = target ? (uintptr_t)target : site->short_callee;
  return library_has_trait(callee, TRAIT_REPORTS_ERRORS) &&
         !library_has_trait(callee, TRAIT_MEANT_TO_THROW);
}

static void note_escape(const struct throw_site *thrower) {
  struct call_log *log = boundary.log;
  struct property_log *examined = &log->properties;
  if (log->summary.went_wrong) return;
  if (!log->summary.breach) log->summary.breach = thrower->id;
  if (!examined->examines || (examined->wanted && examined->wanted != thrower->id)) return;
  note_place(examined, PROPERTY_THREW, thrower->id, thrower->file, thrower->function,
             thrower->line);
  copy_name(examined->callee, thrower->callee);
}

bool properties_end_call(const struct call_site *site, const void *target, uint32_t kind,
                         uint64_t result, bool is_expected) {
  const struct throw_site *thrower = __symsan_throw_site;
  bool mirrors = watch.mirrors;
  __symsan_throw_site = NULL;
  watch.mirrors = false;
  if (kind == RESULT_UNWOUND) {
    if (!is_expected && thrower && reports_own_errors(site, target)) note_escape(thrower);
    watch = (struct watch){0};
    return is_expected;
  }
  /* An order is -1, 0 or 1. Anything lower may be an error code. */
  if (!watch.relation && (!mirrors || (kind == RESULT_NEGATIVE && (int64_t)result < -1)))
    return is_expected && !watch.off_call;
  if (!is_expected && !watch.off_call) watch.off_call = __symsan_call_count;
  return true;
}

uint32_t properties_breach(void) {
  const struct call_log *log = boundary.log;
  if (!log) return 0;
  const struct throw_site *thrower = __symsan_throw_site;
  bool is_uncaught = thrower && boundary_call_frame && !log->summary.went_wrong;
  return log->summary.breach ? log->summary.breach : is_uncaught ? thrower->id : 0;
}
