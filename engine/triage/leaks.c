/* Stops runs at the starts and ends of calls, and bisects to the first moment at which a block can
 * no longer be reached. Call n starts at moment 2n - 1 and returns at moment 2n. */
#include "engine/triage/leaks.h"

#include "support/tuning.h"

#include <inttypes.h>
#include <string.h>

struct fault leak_fault(const struct leaked_block *block, const struct symbol *place) {
  const struct triage_options *options = block->subject->options;
  const char *kind = fault_class_kind(FAULT_CLASS_LEAK);
  const struct stack_frame *allocator = block->stack.items;
  while (allocator->role != ROLE_LIBRARY)
    allocator++;
  struct finding finding = stack_finding(options, &block->stack, place, kind, true);
  finding.message =
      xformat("a block of %" PRIu64 " bytes from %s is lost here",
              block->report->object_end - block->report->object_start, allocator->symbol->function);
  struct fault fault = subject_fault(block->subject, FAULT_CLASS_LEAK, finding);
  /* The first release placed a leak at its allocation. */
  fault.former_id_suppressed = stack_is_suppressed(options, allocator->symbol, kind);
  return fault;
}

static void add_leak(const struct leaked_block *block, const struct symbol *place,
                     faults_t *faults) {
  faults_t one = {0};
  VEC_PUSH(&one, leak_fault(block, place));
  faults_merge(faults, one);
}

/* For a block that an earlier call made. The function of an indirect call is not known. */
static void add_leak_in_callee(const struct leaked_block *block, const struct call *call,
                               faults_t *faults) {
  const struct sites *sites = block->subject->options->sites.of[VARIANT_SANITIZER];
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind != SITE_ENTRY || site->role != ROLE_LIBRARY ||
        debuginfo_callee_hash(site->function) != call->callee)
      continue;
    char *name = symbolizer_demangle(site->function);
    add_leak(block,
             &(struct symbol){name, site->function, site->file, site->line, site->line, site->file},
             faults);
    free(name);
    return;
  }
  add_leak(block, stack_entered(&block->stack)->symbol, faults);
}

static struct lifted_run run_until(const struct subject *subject, uint32_t moment) {
  struct run run = subject_try(
      subject,
      (struct run_options){.flags = BATCH_FIND_LEAKS, .go_on = true, .last_moment = moment});
  return lift_run(&run);
}

/* The run's report of a leak with the same stack, or null. */
static const struct sanitizer_report *find_leak(const struct lifted_run *run,
                                                const struct sanitizer_report *leak) {
  VEC_EACH (report, &run->observation.reports) {
    bool same = report->sanitizer == SANITIZER_LEAK && report->stack.count == leak->stack.count;
    for (size_t i = 0; same && i < leak->stack.count; i++)
      same = report->stack.items[i].offset == leak->stack.items[i].offset;
    if (same) return report;
  }
  return NULL;
}

/* The leak is there at moment `lost`, and the unchanged test has none at moment 1. */
static uint32_t moment_of_loss(const struct subject *subject, const struct sanitizer_report *leak,
                               uint32_t lost) {
  for (uint32_t held = 1; lost - held > 1;) {
    uint32_t middle = held + (lost - held) / 2;
    struct lifted_run run = run_until(subject, middle);
    *(find_leak(&run, leak) ? &lost : &held) = middle;
    lifted_run_free(&run);
  }
  return lost;
}

/* A call that does not return takes frames of the test with it, and what only those held. Also, a
 * callback's longjmp or exception gives a library in C no chance to clean up. So then only a block
 * of that same call counts, and only if the library has dropped it or thrown. */
static void add_if_dropped_in_call(const struct subject *subject,
                                   const struct sanitizer_report *leak, uint32_t number,
                                   faults_t *faults) {
  struct lifted_run run = run_until(subject, 2 * number);
  const struct call *call = program_call(&run.program, number);
  struct leaked_block block = {subject, 2 * number, .report = find_leak(&run, leak)};
  if (call && block.report) {
    leaked_block_find(&block);
    bool returned = run.observation.results.items[number - 1].end != CALL_UNWOUND;
    if (block.allocation && block.call == number) {
      struct leak_place place = leak_place_find(&block);
      if (returned || place.ending == LEAK_ON_RETURN || place.ending == LEAK_ON_THROW)
        add_leak(&block, place.frame->symbol, faults);
    } else if (returned) {
      add_leak_in_callee(&block, call, faults);
    }
  }
  VEC_FREE(&block.stack);
  lifted_run_free(&run);
}

/* An exception that is on its way to a handler is held only by a register, and is no leak. */
bool leak_is_from_library(const struct subject *subject, const struct sanitizer_report *report) {
  if (report->sanitizer != SANITIZER_LEAK) return false;
  frames_t stack = stack_resolve(subject->options, &report->stack);
  bool from_library = stack_entered(&stack) && !stack_passes(&stack, "__cxa_allocate_exception");
  VEC_FREE(&stack);
  return from_library;
}

faults_t leaks_in_calls(const struct subject *subject, uint32_t calls) {
  faults_t faults = {0};
  struct lifted_run run = run_until(subject, 2 * calls);
  size_t traced = 0;
  VEC_EACH (report, &run.observation.reports) {
    if (!leak_is_from_library(subject, report) || traced++ >= LEAKS_BISECTED_PER_RUN) continue;
    uint32_t lost = moment_of_loss(subject, report, 2 * calls);
    if (lost % 2 == 0) add_if_dropped_in_call(subject, report, lost / 2, &faults);
  }
  lifted_run_free(&run);
  return faults;
}

faults_t leaks_of_program(const struct subject *subject) {
  faults_t faults = {0};
  size_t traced = 0;
  VEC_EACH (report, &subject->run.observation.reports) {
    if (!leak_is_from_library(subject, report) || traced++ >= LEAKS_BISECTED_PER_RUN) continue;
    struct leaked_block block = {subject, .report = report};
    leaked_block_find(&block);
    add_leak(&block, leak_place_find(&block).frame->symbol, &faults);
    VEC_FREE(&block.stack);
  }
  return faults;
}

/* Many programs leave it to the system to free what main holds. */
faults_t leaks_within_library(const struct subject *subject) {
  faults_t faults = {0};
  size_t traced = 0;
  VEC_EACH (report, &subject->run.observation.reports) {
    if (!leak_is_from_library(subject, report) || traced++ >= LEAKS_PLACED_PER_TEST) continue;
    struct leaked_block block = {subject, .report = report};
    leaked_block_find(&block);
    struct leak_place place = leak_place_find(&block);
    if ((place.ending == LEAK_ON_RETURN || place.ending == LEAK_ON_THROW) &&
        strcmp(place.frame->symbol->linkage_name, "main") != 0)
      add_leak(&block, place.frame->symbol, &faults);
    VEC_FREE(&block.stack);
  }
  return faults;
}
