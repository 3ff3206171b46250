/* Addresses are kept inverted, so that they hide no leak. */
#include "runtime/failures/objects.h"

#include "runtime/boundary/state.h"

#include <stddef.h>

__attribute__((weak)) int __asan_address_is_poisoned(const volatile void *address);

enum {
  KNOWN_SLOTS = 1021, /* a newer object takes an older one's slot, which is then not destroyed */
  STACK_BYTES = 8 << 20,
  NULL_PAGE_BYTES = 4096,
};

static uint64_t known[KNOWN_SLOTS];

static struct failure_guide *guide; /* null if there is none for this process */
static bool learns;
static uint32_t release_count;

static struct latest_call {
  uint64_t pointers[CALLS_MAX_ARGUMENTS]; /* 0 for any other argument */
  uint8_t objects;                        /* a bit for each that was an object before the call */
  bool releases, returns_pointer;
} latest;

static volatile uint64_t roots[CALLS_MAX_ARGUMENTS];

static uint64_t *slot_of(uint64_t address) {
  return &known[address / sizeof address % KNOWN_SLOTS];
}
static bool is_known(uint64_t address) { return *slot_of(address) == ~address; }
static void remember(uint64_t address) {
  if (address >= NULL_PAGE_BYTES) *slot_of(address) = ~address;
}
static void forget(uint64_t address) {
  if (is_known(address)) *slot_of(address) = 0;
}

static bool is_on_stack(uint64_t address) {
  return address + STACK_BYTES - ARCH_FRAME < UINT64_C(2) * STACK_BYTES;
}

void objects_begin_run(struct failure_guide *shared, bool learning) {
  uint64_t layout = (uintptr_t)&guide ^ ARCH_FRAME << 16;
  learns = learning;
  if (learns) shared->layout = layout, shared->release_count = shared->opener_count = 0;
  guide = shared->layout == layout ? shared : NULL;
}

/* The test goes on using the object, so the last call that seemed to end it did not. */
static void retract_release(uint64_t address) {
  for (uint32_t i = release_count; i-- > 0;)
    if (guide->releases[i].object == ~address) {
      guide->releases[i].object = 0;
      return;
    }
}

void objects_begin_call(const struct followed_call *call) {
  const struct call_site *site = call->site;
  latest = (struct latest_call){.releases = site->object_role == OBJECT_IS_RELEASED,
                                .returns_pointer = site->result_type == RETURNS_UNSIGNED};
  for (unsigned i = 0; i < site->argument_count; i++) {
    uint64_t address = call->arguments[i];
    if (!(site->pointers >> i & 1) || address < NULL_PAGE_BYTES) continue;
    latest.pointers[i] = ~address;
    bool is_initialised =
        i == 0 && site->object_role == OBJECT_IS_INITIALISED && is_on_stack(address);
    /* Storage that comes second may be an output, or may be taken over. */
    if (is_initialised || (i && is_on_stack(address))) forget(address);
    if (learns && !is_known(address) && !is_initialised && !is_on_stack(address))
      retract_release(address);
    if (latest.releases) forget(address);
    latest.objects |= is_known(address) << i;
  }
  if (!learns || !call->release || !latest.pointers[0] || release_count == FAILURES_MAX_RELEASES)
    return;
  guide->releases[release_count] =
      (struct release){call->release, latest.pointers[0], call->number};
  guide->release_count = ++release_count;
}

void objects_end_call(uint64_t result) {
  if (latest.releases) return;
  if (latest.returns_pointer) remember(result);
  if (latest.pointers[0]) remember(~latest.pointers[0]);
  for (unsigned i = 0; i < CALLS_MAX_ARGUMENTS; i++) {
    uint64_t address = ~latest.pointers[i];
    if (latest.pointers[i] && is_on_stack(address) && address > ARCH_FRAME &&
        address % sizeof address == 0)
      remember(*(const uint64_t *)address);
  }
}

static bool is_gone(uint64_t address, uintptr_t frame) {
  return (is_on_stack(address) && address < frame) ||
         (__asan_address_is_poisoned && __asan_address_is_poisoned((void *)address));
}

static void release(uint64_t function, uint64_t address) {
  uintptr_t outer = boundary_call_frame;
  boundary_call_frame = ARCH_FRAME;
  __symsan_in_test = false;
  ((void (*)(void *))function)((void *)address);
  __symsan_in_test = true;
  boundary_call_frame = outer;
}

bool objects_destroy(uint32_t after_call, uintptr_t frame) {
  struct latest_call call = latest;
  bool any = false;
  for (unsigned i = 0; i < CALLS_MAX_ARGUMENTS; i++)
    roots[i] = ~call.pointers[i];
  for (uint32_t next = 0; guide && next < guide->release_count && next < FAILURES_MAX_RELEASES;
       next++) {
    struct release planned = guide->releases[next];
    unsigned matches = 0;
    for (unsigned i = 0; planned.object && planned.call > after_call && i < CALLS_MAX_ARGUMENTS;
         i++)
      matches |= (call.pointers[i] == planned.object) << i;
    if (matches & call.objects && !is_gone(~planned.object, frame)) {
      release(planned.function, ~planned.object);
      any = true;
    }
    call.objects &= ~matches;
  }
  return any;
}
