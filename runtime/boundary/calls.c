/* The engine shares the log, so nothing read from it is trusted as an index. */
#include "runtime/boundary/calls.h"

#include "runtime/boundary/call_trace.h"
#include "runtime/boundary/expectations.h"
#include "runtime/boundary/input_copies.h"
#include "runtime/boundary/library_functions.h"
#include "runtime/boundary/mocks.h"
#include "runtime/boundary/properties.h"
#include "runtime/boundary/state.h"
#include "runtime/boundary/variadics.h"
#include "runtime/failures/failures.h"
#include "runtime/outcomes/outcomes.h"
#include "runtime/trace/tracer.h"

#include <stdarg.h>
#include <string.h>

enum {
  NULL_PAGE_BYTES = 4096, /* the address of a field of a null struct is as good as null */
};

/* This thread's call. */
static THREAD_LOCAL struct {
  const struct call_site *site;
  const void *target;
  uint32_t number;
  /* Of one that began before the run. They are inverted, or the leak checker would follow them. */
  uint64_t inverted_arguments[CALLS_MAX_ARGUMENTS];
} call;

static struct progress {
  uint64_t activity;
  uint32_t quiet_calls;
  bool called_once;
  /* The last call's result, kept where the leak checker sees it: the test has not stored it yet. */
  volatile uint64_t result;
} progress;

static struct call_event *event_of(struct call_log *log, uint32_t number) {
  return log->rules.keep_events && number - 1 < CALLS_MAX_EVENTS ? &log->events[number - 1] : NULL;
}

static bool may_call(struct call_log *log, const struct call_site *site) {
  const struct call_rules *rules = &log->rules;
  if (rules->max_calls && __symsan_call_count >= rules->max_calls) return false;
  if (rules->quiet_calls && progress.quiet_calls >= rules->quiet_calls) return false;
  return site->short_callee != rules->only_once || !progress.called_once ||
         __symsan_call_count < rules->reader;
}

/* A null that the site never passed before came from something that failed, though no result said
 * so: through an out parameter, a field or a smart pointer. */
static void check_nulls(struct call_log *log, uint32_t site, uint32_t nulls) {
  log->summary.passes_null =
      nulls && !expectations_have(log, site, nulls << RESULT_NULL_ARGUMENT_SHIFT);
  if (log->summary.passes_null) boundary_go_wrong(__symsan_call_count);
}

static void count_call(struct call_log *log, const uint64_t *arguments) {
  const struct call_site *site = call.site;
  log->summary.count = call.number = ++__symsan_call_count;
  log->summary.in_call = true;
  log->summary.constant_index = site->constant_index;
  progress.called_once |= site->short_callee == log->rules.only_once;
  struct call_event *event = event_of(log, call.number);
  if (!event) return;
  *event = (struct call_event){.site = site->id, .callee = site->short_callee};
  if (!arguments) return;
  event->argument_count = site->argument_count;
  memcpy(event->arguments, arguments, site->argument_count * sizeof *arguments);
}

static void finish_call(uint32_t kind, uint64_t result) {
  struct call_log *log = boundary.log;
  uintptr_t frame = boundary_call_frame;
  boundary_call_frame = 0;
  __symsan_context = 0;
  if (call_trace) call_trace_return(kind, result);
  if (!log) failures_end_call(kind != RESULT_UNWOUND, result, frame);
  if (!log || !call.number) return; /* another thread began it before the run */
  log->summary.in_call = false;
  if (outcomes_are_logged) outcomes_end_call(kind != RESULT_UNWOUND, result);
  struct call_event *event = event_of(log, call.number);
  if (event) event->result_kind = kind, event->result = result;
  variadics_note_return();
  if (failures_follow_calls) failures_end_call(kind != RESULT_UNWOUND, result, frame);
  if (log->rules.last_moment == 2 * call.number) {
    progress.result = result;
    boundary_end_run_at(frame);
  }
  bool is_expected = result_is_expected(log, call.site, call.target, kind, result);
  if (!properties_end_call(call.site, call.target, kind, result, is_expected))
    boundary_go_wrong(call.number);
  if (log->rules.quiet_calls) {
    uint64_t activity = tracer_activity();
    progress.quiet_calls = activity == progress.activity ? progress.quiet_calls + 1 : 0;
    progress.activity = activity;
  }
}

static void begin_call(const struct call_site *site, va_list list, uint64_t *arguments) {
  struct call_log *log = boundary.log;
  uint32_t nulls = 0;
  call.site = site;
  call.number = 0;
  for (unsigned i = 0; i < site->argument_count; i++) {
    arguments[i] = va_arg(list, uint64_t);
    nulls |= ((arguments[i] < NULL_PAGE_BYTES) << i) & site->pointers;
  }
  if (log) {
    check_nulls(log, site->id, nulls);
    if (!may_call(log, site) || log->rules.last_moment == 2 * __symsan_call_count + 1)
      boundary_end_run_at(boundary_call_frame);
    count_call(log, arguments);
    input_copies_search(arguments, site->pointers);
    if (outcomes_are_logged) outcomes_begin_call(site, call.target, arguments);
  }
  for (unsigned i = 0; !log && i < site->argument_count; i++)
    call.inverted_arguments[i] = ~arguments[i];
  if (!failures_follow_calls) return;
  uint64_t release = site->object_role == OBJECT_IS_RELEASED ? va_arg(list, uint64_t) : 0;
  if (failures_begin_call(&(struct followed_call){site, arguments, release, call.number}))
    boundary_end_run_at(boundary_call_frame);
}

EXPORTED uint32_t __symsan_call(const struct call_site *site, const void *target, ...) {
  if (boundary.note_callee && library_has(site->callee, target))
    boundary.note_callee(target ? library_callee_at(target) : site->named_callee);
  if (!__symsan_in_test || !library_has(site->callee, target)) return CROSSING_NONE;
  enum crossing crossing = boundary_call_frame ? CROSSING_FROM_CALLBACK : CROSSING_CALL;
  if (crossing == CROSSING_CALL) {
    boundary_call_frame = ARCH_FRAME;
    call.target = target;
    uint64_t arguments[CALLS_MAX_ARGUMENTS];
    va_list list;
    va_start(list, target);
    begin_call(site, list, arguments);
    va_end(list);
    if (call_trace) call_trace_call(site, target, __builtin_return_address(0), arguments);
  }
  __symsan_in_test = false;
  return crossing;
}

EXPORTED void __symsan_return(uint32_t crossing, uint64_t result) {
  if (crossing == CROSSING_NONE) return;
  __symsan_in_test = true;
  if (crossing == CROSSING_CALL && boundary_call_frame)
    finish_call(result_kind_of(call.site, call.target, result), result);
}

bool calls_under_way(void) { return boundary_call_frame; }

void calls_unwind(uintptr_t frame) {
  if (boundary_call_frame && boundary_call_frame <= frame) {
    mocks_note_unwinding();
    finish_call(RESULT_UNWOUND, 0);
  }
  variadics_unwind(frame);
}

void calls_begin_run(void) {
  progress = (struct progress){0};
  /* The input may be reached inside a call, as when the library opens a file. That is call 1. */
  if (!boundary_call_frame) return;
  count_call(boundary.log, NULL);
  if (!outcomes_are_logged) return;
  uint64_t arguments[CALLS_MAX_ARGUMENTS];
  for (unsigned i = 0; i < CALLS_MAX_ARGUMENTS; i++)
    arguments[i] = ~call.inverted_arguments[i];
  outcomes_begin_call(call.site, call.target, arguments);
}
