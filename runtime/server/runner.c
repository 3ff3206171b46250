#include "runtime/server/runner.h"

#include "runtime/base/raw.h"
#include "runtime/base/test_state.h"
#include "runtime/boundary/boundary.h"
#include "runtime/boundary/call_trace.h"
#include "runtime/boundary/properties.h"
#include "runtime/coverage/modules.h"
#include "runtime/failures/failures.h"
#include "runtime/outcomes/outcomes.h"
#include "runtime/server/affinity.h"
#include "runtime/server/candidate_file.h"
#include "runtime/server/confine.h"
#include "runtime/server/connection.h"
#include "runtime/server/descriptors.h"
#include "runtime/server/leak_watch.h"
#include "runtime/server/memory_files.h"
#include "runtime/server/sanitizers.h"
#include "runtime/server/signals.h"
#include "runtime/server/snapshot.h"
#include "runtime/server/undo.h"
#include "runtime/trace/tracer.h"
#include "support/tuning.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

enum {
  SIGNAL_STACK_BYTES = 1 << 18,
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
enum { FATAL_COUNT = sizeof fatal_signals / sizeof *fatal_signals };

uint64_t runner_signal_mask;

/* In place, all of this is restored between runs along with the program's memory. */
static struct {
  struct kernel_sigaction sanitizer_handlers[FATAL_COUNT];
  struct control *control;
  struct input_shape shape;
  int report_fd, link;
  long pid;
  bool running, in_place;
  atomic_bool under_way; /* whoever clears it finishes the run */
  uint32_t index, flags, fault_key, other_files;
  uint64_t cost_limit, late_key;
  struct candidate candidate;
} runner;

bool runner_is_running(void) { return runner.running; }
bool runner_is_in_place(void) { return runner.in_place; }
bool runner_awaits_input(void) { return runner.late_key; }

void runner_spare_leak_check(void) { runner.flags &= ~BATCH_FIND_LEAKS; }
struct sequence_log *runner_sequence_log(void) { return &runner.control->sequence; }

bool runner_owns_signal(int signal) {
  for (int i = 0; i < FATAL_COUNT; i++)
    if (signal == fatal_signals[i]) return runner.running;
  return false;
}

void runner_remember_handlers(void) {
  for (int i = 0; i < FATAL_COUNT; i++)
    RAW(rt_sigaction, fatal_signals[i], NULL, &runner.sanitizer_handlers[i], sizeof(uint64_t));
}

static void on_fatal_signal(int signal, siginfo_t *info, void *context) {
  (void)info;
  /* The offset in its page does not depend on where the code was loaded. */
  runner.fault_key = arch_program_counter(context) % PAGE;
  runner_finish(__symsan_in_test ? OUTCOME_TEST_FAILED : OUTCOME_FAULT, signal);
}

static void on_exit_called(int status, void *unused) {
  (void)unused;
  if (runner.in_place || RAW(getpid) == runner.pid) runner_finish(OUTCOME_EXITED, status);
}

/* A test framework's handlers would hide faults, so the sanitizer's or ours take their place. */
static void take_fatal_signals(void) {
  stack_t stack = {.ss_sp = raw_pages(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
  RAW(sigaltstack, &stack, NULL);
  for (int i = 0; i < FATAL_COUNT; i++) {
    if ((uintptr_t)runner.sanitizer_handlers[i].handler > (uintptr_t)SIG_IGN)
      signals_set_action(fatal_signals[i], runner.sanitizer_handlers[i]);
    else
      signals_set_handler(fatal_signals[i], on_fatal_signal, SA_ONSTACK);
  }
}

void runner_prepare(struct control *control, struct input_shape shape, int report_fd,
                    int stderr_fd) {
  runner.control = control;
  runner.shape = shape;
  runner.report_fd = report_fd;
  if (stderr_fd >= 0) RAW(dup2, stderr_fd, 2);
  signals_set_action(SIGCHLD,
                     (struct kernel_sigaction){0}); /* or runners could not be waited for */
  take_fatal_signals();
  on_exit(on_exit_called, NULL);
  candidate_file_create();
  modules_zero_counters();
}

/* Counted work, not the clock, decides what is too slow; the timer only finds out early. */
static void start_cost_timer(void) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGSYS};
  struct itimerspec period = {{0, RUNTIME_COST_TICK_NS}, {0, RUNTIME_COST_TICK_NS}};
  int timer = 0;
  if (RAW(timer_create, CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0)
    RAW(timer_settime, timer, 0, &period, NULL);
}

void runner_check_cost(void) {
  if (!runner.under_way) return;
  /* Stop just short of the time limit, since a run that is killed cannot list its hot sites. */
  bool nearly_killed =
      runner.flags & BATCH_LIST_HOT && raw_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) >
                                           runner.control->batch.cpu_limit_ms * UINT64_C(900000);
  if (nearly_killed || modules_cost() > runner.cost_limit) runner_finish(OUTCOME_TOO_SLOW, 0);
}

static const struct candidate *begin_input(struct input_shape shape) {
  struct candidate *candidate = &runner.candidate;
  if (connection_setup->traced) {
    size_t terminator = shape.traits & INPUT_TERMINATED ? shape.element_size : 0;
    tracer_begin(&runner.control->trace, candidate->bytes, candidate->size,
                 candidate->size + terminator);
  }
  outcomes_begin_run(&runner.control->outcomes, &runner.control->observables, runner_end_run);
  boundary_begin(&runner.control->calls, candidate->bytes, candidate->size);
  failures_begin_run(&runner.control->failures);
  return candidate;
}

const struct candidate *runner_reach_late_input(const struct reached_input *input) {
  if (!runner.late_key || input->key != runner.late_key) return NULL;
  runner.late_key = 0;
  return begin_input(input->shape);
}

static bool has_met_last_file(void) {
  return runner.other_files && runner.other_files == runner.control->batch.last_file;
}

void runner_note_other_file(void) {
  if (!__symsan_in_test && __symsan_call_count) return; /* the library is at work */
  runner.other_files++;
  if (has_met_last_file()) runner_end_run();
}

static void await_batch(void) {
  char byte = 0;
  int32_t core = runner.control->batch.core;
  RAW(write, runner.link, &byte, 1);
  if (RAW(read, runner.link, &byte, 1) != 1) raw_exit(0);
  if (runner.control->batch.core != core) affinity_follow(runner.control->batch.core);
}

/* Answers every run with OUTCOME_NEEDS_FORK, for a process that cannot take a snapshot. */
static _Noreturn void refuse_in_place(struct control *control) {
  for (;; await_batch())
    for (; control->next < control->batch.count; control->next++)
      control->results[control->next] = (struct run_result){.outcome = OUTCOME_NEEDS_FORK};
}

static const struct candidate *begin_run(void) {
  const struct batch *batch = &runner.control->batch;
  if (runner.in_place &&
      (runner.control->next >= batch->count || runner.control->spent > batch->budget))
    await_batch();
  uint32_t index = runner.index = runner.control->next % BATCH_MAX_RUNS;
  runner.flags = batch->flags;
  runner.cost_limit = batch->cost_limit;
  runner.late_key = batch->late_key;
  runner.candidate =
      (struct candidate){batch->bytes + batch->runs[index].offset, batch->runs[index].size};
  descriptors_renew();
  if (batch->mutant) modules_switch_on(batch->mutant - 1);
  if (runner.flags & BATCH_TRACE_CALLS) call_trace_begin(&runner.control->call_trace);
  atomic_store_explicit(&runner.under_way, true, memory_order_release);
  return runner.late_key ? NULL : begin_input(runner.shape);
}

const struct candidate *runner_start(int link) {
  runner.pid = RAW(getpid);
  runner.link = link;
  runner.running = true;
  RAW(setpgid, 0, 0);
  RAW(prctl, PR_SET_PDEATHSIG, SIGKILL);
  RAW(rt_sigprocmask, SIG_SETMASK, &runner_signal_mask, NULL, sizeof runner_signal_mask);
  if (runner.report_fd >= 0) sanitizers_begin_run(runner.report_fd);
  leak_watch_begin(&runner.control->leak_watch);
  start_cost_timer();
  if (link >= 0) {
    runner.in_place = true;
    memory_files_enable();
    candidate_file_keep_reader();
    struct extent holes[TRACER_SPARSE_TABLES];
    if (!snapshot_prepare(holes, tracer_sparse_tables(holes)) ||
        !confine_in_place(connection_setup))
      refuse_in_place(runner.control);
    snapshot_take();
  } else {
    affinity_restore();
  }
  return begin_run();
}

static void dump_coverage(void) {
  static char variable[PATH_MAX] = "GCOV_PREFIX=";
  text_add(variable, sizeof variable, connection_setup->scratch);
  text_add(variable, sizeof variable, runner.control->failures.plan.place ? "/failures" : "/cases");
  putenv(variable);
  modules_dump_coverage();
}

void runner_finish(enum outcome outcome, int status) {
  if (!runner.in_place && RAW(getpid) != runner.pid)
    raw_exit(outcome == OUTCOME_EXITED || !status ? status : 128 + status);
  while (!atomic_exchange(&runner.under_way, false)) {
    if (runner.in_place || RAW(gettid) == runner.pid) raw_exit(1); /* a fault while finishing */
    RAW(pause);
  }
  struct control *control = runner.control;
  outcomes_end_run(outcome <= OUTCOME_EXITED);
  struct run_result result = {.outcome = outcome,
                              .status = status,
                              .fault_key = runner.fault_key,
                              .breach = properties_breach(),
                              .met_last_file = has_met_last_file()};
  /* How far a slow run got depends on the timer, so its coverage must not be recorded. */
  result.cost = modules_cost();
  bool too_slow = outcome == OUTCOME_TOO_SLOW || result.cost > runner.cost_limit;
  if (too_slow && runner.flags & BATCH_LIST_HOT)
    modules_list_hot(control, RUNTIME_HOT_MIN_COUNT + result.cost / RUNTIME_HOT_ONE_IN);
  if (too_slow)
    result = (struct run_result){.outcome = OUTCOME_TOO_SLOW, .cost = runner.cost_limit};
  else if (outcome != OUTCOME_NEEDS_FORK && outcome != OUTCOME_DROPPED)
    modules_collect(control, runner.flags & BATCH_LIST_HITS, control->batch.runs[runner.index].aim,
                    &result);
  if (outcome_is_normal(outcome)) failures_end_run();
  if (runner.flags & BATCH_DUMP_COVERAGE && outcome_is_normal(outcome)) dump_coverage();
  if (runner.flags & BATCH_FIND_LEAKS && outcome <= OUTCOME_EXITED &&
      !control->calls.summary.hands_over && failures_may_leak())
    result.growth = sanitizers_find_leaks(control->batch.usual_growth);
  control->results[runner.index] = result;
  control->spent += result.cost;
  control->next = runner.index + 1;
  if (!runner.in_place) raw_exit(0);
  undo_run(&runner_signal_mask);
  tracer_undo_run();
  snapshot_restore();
}

void runner_suspect_fault(uint32_t key) {
  runner.fault_key = key;
  runner_finish(OUTCOME_FAULT, SIGABRT);
}

void runner_end_run(void) { runner_finish(OUTCOME_ENDED, 0); }
void runner_drop_run(void) { runner_finish(OUTCOME_DROPPED, 0); }
