#include "runtime/failures/failures.h"

#include "runtime/boundary/state.h"
#include "runtime/failures/objects.h"
#include "runtime/failures/opened.h"
#include "runtime/failures/stack.h"
#include "runtime/failures/stand_ins.h"
#include "support/hash.h"

#include <stdlib.h>

/* std::uncaught_exceptions, and what tells of one that has just been caught. */
__attribute__((weak)) int _ZSt19uncaught_exceptionsv(void);
__attribute__((weak)) void *__cxa_current_exception_type(void);
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);

EXPORTED THREAD_LOCAL uint64_t __symsan_context;
bool failures_follow_calls = true;

static THREAD_LOCAL bool is_own_thread;

/* The fallible calls of each kind in the test's latest call, which may have begun before the run.
 */
static THREAD_LOCAL uint32_t calls_of_kind[OPERATION_CLOSE + 1];

static struct state {
  struct failure_log *log; /* null unless a run has a plan */
  struct failure_plan plan;
  uint32_t occurrences;
  uint32_t call; /* the number of the latest */
  bool in_call, initialises, is_release;
  bool has_happened, is_over, is_balanced;
  size_t heap_before;           /* the latest call */
  enum fallible_operation kind; /* that failed */
  bool resizes;
} state;

/* For a place, its index in the log plus 1. It is at most half full. */
static uint16_t place_index[2 * FAILURES_MAX_PLACES];
static uint32_t place_count;

void failures_begin_run(struct failure_log *log) {
  struct failure_plan plan = log->plan;
  failures_follow_calls = plan.place || plan.lists || plan.skipped_call;
  if (!failures_follow_calls) return;
  is_own_thread = true;
  /* The input may be reached inside a call, as when the library opens a file. That is call 1. */
  state = (struct state){log, plan, .call = state.in_call, .in_call = state.in_call,
                         .initialises = state.initialises};
  objects_begin_run(&log->guide, plan.lists);
}

static void list_place(uint64_t place, unsigned function) {
  struct failure_place *places = state.log->places;
  size_t slot = place % (sizeof place_index / sizeof *place_index);
  while (place_index[slot] && places[place_index[slot] - 1].place != place)
    slot = (slot + 1) % (sizeof place_index / sizeof *place_index);
  if (!place_index[slot] && place_count < FAILURES_MAX_PLACES) {
    places[place_count] = (struct failure_place){place, .function = function};
    state.log->place_count = place_index[slot] = ++place_count;
  }
  if (place_index[slot]) places[place_index[slot] - 1].count++;
}

static unsigned allocator_at(const void *function) {
  return function == (void *)malloc    ? FALLIBLE_malloc
         : function == (void *)calloc  ? FALLIBLE_calloc
         : function == (void *)realloc ? FALLIBLE_realloc
         : function == (void *)strdup  ? FALLIBLE_strdup
                                       : FALLIBLE_COUNT;
}

static enum fallible_operation kind_of(unsigned function) {
  enum fallible_operation operation = fallibles[function].operation;
  return operation == OPERATION_NEW ? OPERATION_ALLOCATE : operation;
}

/* The run ends with the failed call, or some calls after it. */
static void limit_run(void) {
  struct call_rules *rules = &boundary.log->rules;
  uint64_t last = (uint64_t)state.call + state.plan.later_calls;
  if (!state.plan.later_calls)
    rules->last_moment = 2 * state.call;
  else if (last < (rules->max_calls ? rules->max_calls : UINT32_MAX))
    rules->max_calls = last;
}

static void note_failure(uint32_t site, unsigned function, const void *caller) {
  state.has_happened = true;
  state.kind = kind_of(function);
  state.resizes = fallibles[function].traits & FALLIBLE_RESIZES;
  state.log->summary =
      (struct failure_summary){true,
                               function,
                               .initialises = state.initialises,
                               .site = site,
                               .caller = __symsan_context % (1U << 2 * CONTEXT_SITE_BITS),
                               .call = state.in_call ? state.call : 0,
                               .ordinal = calls_of_kind[state.kind]};
  struct stack stack;
  stack_capture(&stack, caller);
  stack_print(&stack, state.log->stack);
  if (state.in_call) limit_run();
}

static bool is_to_fail(uint32_t site, unsigned function, const void *caller) {
  if (state.has_happened) {
    bool is_later = !state.is_over && kind_of(function) == state.kind;
    state.log->summary.later_failures += is_later;
    return is_later && state.plan.persists;
  }
  uint64_t place = hash_number(__symsan_context, site) | 1;
  if (state.plan.lists) list_place(place, function);
  if (place != state.plan.place || ++state.occurrences != state.plan.occurrence) return false;
  note_failure(site, function, caller);
  return true;
}

EXPORTED void *__symsan_fallible(void *function, uint32_t site, uint32_t number) {
  if (!failures_follow_calls || !__symsan_context ||
      (__symsan_in_test && !(number & FALLIBLE_IN_HOOK)))
    return function;
  number = number == FALLIBLE_INDIRECT ? allocator_at(function) : number & ~FALLIBLE_IN_HOOK;
  if (number >= FALLIBLE_COUNT || !stand_in_exists(&fallibles[number])) return function;
  calls_of_kind[kind_of(number)]++;
  if (!is_own_thread) return function;
  const void *caller = __builtin_return_address(0);
  if (is_to_fail(site, number, caller))
    return stand_in_for(&fallibles[number], function, &state.plan);
  if (fallibles[number].operation == OPERATION_OPEN && !state.is_over)
    opened_add(site, state.call, caller);
  return function;
}

static size_t heap_size(void) {
  return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes() : 0;
}

static bool destroy_objects(uint32_t after_call, uintptr_t frame) {
  state.is_over = true;
  state.log->summary.is_destroying = true;
  return objects_destroy(after_call, frame);
}

bool failures_begin_call(const struct followed_call *call) {
  if (state.log && !is_own_thread) return false;
  for (unsigned kind = 0; kind <= OPERATION_CLOSE; kind++)
    calls_of_kind[kind] = 0;
  state.call = call->number;
  state.in_call = true;
  state.initialises = call->site->object_role == OBJECT_IS_INITIALISED;
  state.is_release = call->site->object_role == OBJECT_IS_RELEASED;
  if (state.plan.place) state.heap_before = heap_size();
  objects_begin_call(call);
  bool is_skipped = call->number && call->number == state.plan.skipped_call;
  if (is_skipped) destroy_objects(call->number, boundary_call_frame);
  return is_skipped;
}

static bool has_thrown(void) {
  return (_ZSt19uncaught_exceptionsv && _ZSt19uncaught_exceptionsv()) ||
         (__cxa_current_exception_type && __cxa_current_exception_type());
}

void failures_end_call(bool has_returned, uint64_t result, uintptr_t frame) {
  if (state.log && !is_own_thread) return;
  state.in_call = false;
  if (state.log && state.has_happened && !state.is_over) {
    state.is_over = true;
    state.log->summary.end = has_returned   ? FAILED_CALL_RETURNED
                             : has_thrown() ? FAILED_CALL_THREW
                                            : FAILED_CALL_JUMPED;
    /* With no object of the test's to hold an older block, only a new one can be lost. */
    bool has_same_heap = heap_size() == state.heap_before && !state.resizes;
    if (!state.plan.later_calls)
      state.is_balanced =
          !destroy_objects(state.call, has_returned ? frame : ARCH_FRAME) && has_same_heap;
  }
  if (has_returned) objects_end_call(result);
  if (state.log)
    opened_review(state.plan.lists ? &state.log->guide : NULL, state.call, state.is_release);
}

void failures_end_run(void) {
  if (state.has_happened && state.is_over) opened_report(state.log);
}

bool failures_may_leak(void) { return !state.is_balanced; }

bool failures_have_happened(void) { return state.has_happened; }
