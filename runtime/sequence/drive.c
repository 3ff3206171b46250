/* The interpreter's main loop. Any bytes are safe: a step that does not fit its function is passed
 * over, and the sequence ends where the bytes make no whole step. */
#include "runtime/sequence/allocator.h"
#include "runtime/sequence/arguments.h"
#include "runtime/sequence/lifetimes.h"
#include "runtime/server/driver_host.h"

__attribute__((weak)) void __sanitizer_set_death_callback(void (*callback)(void));

struct reader {
  const struct candidate *candidate;
  size_t offset;
};

static struct watched_call *call_under_way;

/* Null if there are not so many bytes left. */
static const void *take(struct reader *reader, size_t size) {
  if (size > reader->candidate->size - reader->offset) return NULL;
  reader->offset += size;
  return reader->candidate->bytes + reader->offset - size;
}

static const struct driver_function *find_function(const struct driver *driver, uint32_t id) {
  uint32_t low = 0, high = driver->function_count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (driver->functions[middle].id == id) return &driver->functions[middle];
    if (driver->functions[middle].id < id)
      low = middle + 1;
    else
      high = middle;
  }
  return NULL;
}

/* The call's function is null if the driver has none that fits. */
static bool read_step(struct reader *reader, const struct driver *driver,
                      struct watched_call *call) {
  const struct step_header *step = take(reader, sizeof *step);
  if (!step) return false;
  for (unsigned i = 0; i < step->argument_count; i++) {
    const struct argument_header *header = take(reader, sizeof *header);
    size_t offset = reader->offset;
    const uint8_t *data = header ? take(reader, header->size) : NULL;
    if (!data) return false;
    if (i < SEQUENCE_MAX_SLOTS) call->given[i] = (struct given){*header, data, offset};
  }
  const struct driver_function *function = find_function(driver, step->function);
  bool fits = function && function->slot_count == step->argument_count &&
              function->slot_count <= SEQUENCE_MAX_SLOTS;
  call->function = fits ? function : NULL;
  return true;
}

static void on_sanitizer_death(void) {
  if (call_under_way) lifetimes_at_fault(call_under_way);
}

static void make_call(struct watched_call *call) {
  call->result = 0;
  call_under_way = call;
  bool had_failure = driver_host_has_failed();
  heap_begin_call();
  __auto_type throws = handles.driver->throws;
  call->has_thrown = throws && throws(call->function, call->slots, &call->result);
  if (!throws) call->function->thunk(call->slots, &call->result);
  heap_end_call();
  call_under_way = NULL;
  call->has_failure = !had_failure && driver_host_has_failed();
  heap_keep(call->result);
  call->given_text = call->function->result_flags & RESULT_IS_TEXT ? (char *)call->result : NULL;
  call->giving_step = call->step;
}

/* Only ASan can tell whether the call read the text after it had freed it. Doubts are part of the
 * key, so that a misuse does not stand for a proper call of the same function. */
static void review_borrowed_text(const struct watched_call *call, const struct sequence_log *log) {
  uint32_t doubts = 0;
  for (uint32_t i = 0; i < log->step_count; i++)
    doubts |= log->steps[i].doubts;
  if (!heap_has_asan() && heap_is_freed(call->borrowed_text))
    driver_host_suspect(call->function->id + doubts);
}

/* It has a frame of its own, which is gone when the leak checker looks. */
__attribute__((noinline)) static void interpret(const struct driver *driver,
                                                const struct candidate *candidate,
                                                struct sequence_log *log) {
  struct reader reader = {candidate, 0};
  const uint8_t *format = take(&reader, 1);
  log->step_count = log->live_blocks = 0;
  if (!format || *format != SEQUENCE_FORMAT) return;
  struct watched_call *call = heap_table(sizeof *call);
  call->given_text = NULL;
  reach_prepare();
  handles_prepare(driver);
  lifetimes_prepare();
  if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(on_sanitizer_death);
  heap_watch();
  allocator_start();
  for (unsigned step = 0; step < SEQUENCE_MAX_STEPS && read_step(&reader, driver, call); step++) {
    __auto_type entry = &log->steps[step];
    *entry =
        (__typeof__(*entry)){.end = STEP_PASSED_OVER, .is_after_failure = driver_host_has_failed()};
    log->step_count = step + 1;
    call->step = step;
    call->doubts = &entry->doubts;
    driver_host_note_step(step);
    if (!call->function || !arguments_make(call)) continue;
    if (heap.has_lost_track) return;
    lifetimes_before(call);
    entry->end = STEP_BEGUN;
    make_call(call);
    entry->result = call->result;
    entry->end = call->has_thrown ? STEP_THREW : STEP_RETURNED;
    if (heap.has_lost_track) return;
    if (!lifetimes_after(call)) driver_host_drop();
    entry->effects = call->effects;
    if (!call->borrowed_text) continue;
    review_borrowed_text(call, log);
    return;
  }
  log->live_blocks = heap.live_count + 1;
}

__attribute__((noinline)) static bool may_leak(void) {
  return heap_has_asan() && heap.blocks && (heap.has_lost_track || !reach_covers_heap());
}

int __symsan_drive(const struct driver *driver) {
  struct sequence_log *log = NULL;
  const struct candidate *candidate = driver_host_announce(&log);
  if (!candidate) return 0;
  interpret(driver, candidate, log);
  driver_host_end(may_leak());
}
