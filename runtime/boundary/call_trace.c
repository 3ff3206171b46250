/* No types are known here: any word that points into a live object is taken for a pointer to it.
 * ASan gives the objects' bounds and names, and only memory that it says is valid is read. */
#include "runtime/boundary/call_trace.h"

#include "runtime/arch/machine.h"
#include "runtime/arch/stack.h"
#include "runtime/base/raw.h"
#include "runtime/boundary/state.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/auxv.h>

__attribute__((weak)) const char *__asan_locate_address(void *address, char *name, size_t name_size,
                                                        void **region, size_t *region_size);
__attribute__((weak)) void *__asan_region_is_poisoned(void *address, size_t size);
__attribute__((weak)) void __asan_get_shadow_mapping(size_t *scale, size_t *offset);

enum {
  MAX_OBJECT_BYTES = 5 << 20,
  NEIGHBOUR_BYTES = 64, /* further back, there may be data that has no red zones */
  SHADOW_OUT_OF_SCOPE = 0xf8,
  REFUSED_SLOTS = 256,
};

struct object {
  uint8_t *start;
  size_t size;
  uint64_t hash; /* of the bytes last logged */
  bool logged;
  struct traced_object description;
};

struct call_trace *call_trace;

static struct {
  struct object *objects;
  size_t count;
  /* By address, and by page, the index of an object that had it. */
  uint16_t guesses[CALL_TRACE_MAX_OBJECTS], page_guesses[CALL_TRACE_MAX_OBJECTS];
  uint64_t refused[REFUSED_SLOTS]; /* addresses that were in no object, during this call */
  uint16_t by_start[2 * CALL_TRACE_MAX_OBJECTS]; /* a hash table of their indexes, plus 1 */
  uint32_t size, start; /* of the log; `start` is where the modules and streams end */
  bool input_begun, full;
  uint32_t serial;
  const struct call_site *site; /* whose call passes these words */
  struct traced_word words[CALL_TRACE_MAX_WORDS];
  size_t word_count;
} state;

/* This thread's active test functions. Any beyond the limit count as part of the last. */
static THREAD_LOCAL struct {
  uintptr_t frames[CALL_TRACE_MAX_FRAMES];
  struct traced_frame traced[CALL_TRACE_MAX_FRAMES];
  size_t count;
} active;

static void append(const void *bytes, size_t size) {
  memcpy(call_trace->bytes + state.size, bytes, size);
  state.size += size;
}

/* Appends the header, if there is room for the payload too. */
static bool open_record(enum call_record_kind kind, uint64_t address, size_t size) {
  state.full |= state.size + sizeof(struct call_record) + size > CALL_TRACE_MAX_BYTES;
  if (!state.full) append(&(struct call_record){kind, size, address}, sizeof(struct call_record));
  return !state.full;
}

static void record(enum call_record_kind kind, uint64_t address, const void *payload, size_t size) {
  if (open_record(kind, address, size)) append(payload, size);
  call_trace->overflowed = state.full;
  if (!state.full) call_trace->size = state.size;
}

static int record_module(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size, (void)unused;
  const char *path = *module->dlpi_name ? module->dlpi_name : (const char *)getauxval(AT_EXECFN);
  record(TRACED_MODULE, module->dlpi_addr, path, strlen(path));
  return 0;
}

void call_trace_begin(struct call_trace *log) {
  state.objects = raw_pages(CALL_TRACE_MAX_OBJECTS * sizeof *state.objects);
  if (!__asan_locate_address || !state.objects) return;
  call_trace = log;
  dl_iterate_phdr(record_module, NULL);
  record(TRACED_STREAM, (uintptr_t)stdin, "stdin", strlen("stdin"));
  record(TRACED_STREAM, (uintptr_t)stdout, "stdout", strlen("stdout"));
  record(TRACED_STREAM, (uintptr_t)stderr, "stderr", strlen("stderr"));
  state.start = state.size;
}

static bool object_has(size_t index, uint64_t address) {
  return address - (uintptr_t)state.objects[index].start < state.objects[index].size;
}

/* The slot that has the object which starts there, or the free one where it belongs. */
static uint16_t *slot_of(const uint8_t *start) {
  enum { SLOTS = sizeof state.by_start / sizeof *state.by_start };
  size_t slot = hash_number((uintptr_t)start, 0) % SLOTS;
  while (state.by_start[slot] && state.objects[state.by_start[slot] - 1].start != start)
    slot = (slot + 1) % SLOTS;
  return &state.by_start[slot];
}

static void keep_first(size_t count) {
  if (count == state.count) return;
  state.count = count;
  memset(state.by_start, 0, sizeof state.by_start);
  for (size_t i = 0; i < count; i++)
    *slot_of(state.objects[i].start) = i + 1;
}

static bool is_in_any_object(uint64_t address, uint16_t *index) {
  for (size_t i = 0; i < state.count; i++)
    if (object_has(i, address)) {
      *index = i;
      return true;
    }
  return false;
}

static uint8_t shadow_of(uintptr_t address) {
  size_t scale = 0, offset = 0;
  __asan_get_shadow_mapping(&scale, &offset);
  return *(const uint8_t *)((address >> scale) + offset);
}

/* Of small global variables, ASan may name a neighbour. The right one lies between two red zones.
 */
static struct object global_around(uintptr_t address) {
  uintptr_t start = address & ~(sizeof(uint64_t) - 1);
  while (address - start < NEIGHBOUR_BYTES && !shadow_of(start - 1))
    start -= sizeof(uint64_t);
  if (!shadow_of(start - 1)) start = address;
  uintptr_t end = address;
  while (end - start < MAX_OBJECT_BYTES && !__asan_region_is_poisoned((void *)end, 1))
    end++;
  return (struct object){(uint8_t *)start,
                         .size = end - start < MAX_OBJECT_BYTES ? end - start : 0};
}

static bool is_guessed(uint16_t guess, uint64_t address) {
  return guess < state.count && object_has(guess, address);
}

/* Linked structures name the same objects again and again, and ASan is slow to say what an address
 * is in, so earlier answers are tried first. */
static void follow(uint64_t address) {
  uint16_t *guess = &state.guesses[(address >> 4) % CALL_TRACE_MAX_OBJECTS];
  uint16_t *page_guess = &state.page_guesses[address / PAGE % CALL_TRACE_MAX_OBJECTS];
  uint64_t *refused = &state.refused[hash_number(address, 0) % REFUSED_SLOTS];
  if (address <= UINT16_MAX || address >> ARCH_ADDRESS_BITS ||
      state.count == CALL_TRACE_MAX_OBJECTS || is_guessed(*guess, address) ||
      is_guessed(*page_guess, address) || *refused == address)
    return;
  struct object object = {0};
  const char *kind =
      __asan_locate_address((void *)address, object.description.name, CALL_TRACE_NAME_SIZE,
                            (void **)&object.start, &object.size);
  bool is_on_heap = strcmp(kind, "heap") == 0;
  if (!is_on_heap && object.start && is_in_any_object(address, guess)) return;
  if (strcmp(kind, "global") == 0 && address - (uintptr_t)object.start > object.size)
    object = global_around(address);
  uint16_t *slot = slot_of(object.start);
  if (*slot) *guess = *page_guess = *slot - 1;
  if (!object.start) *refused = address;
  if (!object.start || !object.size || address - (uintptr_t)object.start > object.size ||
      object.size > MAX_OBJECT_BYTES || *slot ||
      (!is_on_heap && is_in_any_object((uintptr_t)object.start, guess)) ||
      __asan_region_is_poisoned(object.start, object.size))
    return;
  object.description.storage = is_on_heap                   ? TRACED_ON_HEAP
                               : strcmp(kind, "stack") == 0 ? TRACED_ON_STACK
                                                            : TRACED_GLOBAL;
  *guess = state.count;
  state.objects[state.count++] = object;
  *slot = state.count;
}

/* Drops what has been freed, and the stack's objects below `frame`. */
static void drop_dead(uintptr_t frame) {
  size_t kept = 0;
  for (size_t i = 0; i < state.count; i++) {
    const struct object *object = &state.objects[i];
    if ((object->description.storage == TRACED_ON_STACK && (uintptr_t)object->start < frame) ||
        __asan_region_is_poisoned(object->start, object->size))
      record(TRACED_GONE, (uintptr_t)object->start, "", 0);
    else
      state.objects[kept++] = *object;
  }
  keep_first(kept);
}

static void record_if_changed(struct object *object) {
  uint64_t hash = hash_bytes(object->start, object->size, 0), word = 0;
  if (object->logged && hash == object->hash) return;
  object->logged = true;
  object->hash = hash;
  if (!open_record(TRACED_OBJECT, (uintptr_t)object->start,
                   sizeof object->description + object->size))
    return;
  append(&object->description, sizeof object->description);
  append(object->start, object->size);
  for (size_t at = 0; at + sizeof word <= object->size && at < RUNTIME_POINTER_SCAN_BYTES;
       at += sizeof word) {
    memcpy(&word, object->start + at, sizeof word);
    follow(word);
  }
}

static void record_objects(const uint64_t *roots, size_t root_count) {
  if (state.full && state.input_begun) return;
  drop_dead((uintptr_t)__builtin_frame_address(0));
  memset(state.refused, 0, sizeof state.refused);
  for (size_t i = 0; i < root_count; i++)
    follow(roots[i]);
  for (size_t i = 0; i < state.count; i++)
    record_if_changed(&state.objects[i]);
}

/* If the log is half full before the input has been reached, drops those earlier calls, to leave
 * room for the ones that matter. */
static void make_room(void) {
  if (state.input_begun || (!state.full && state.size < CALL_TRACE_MAX_BYTES / 2 &&
                            state.count < CALL_TRACE_MAX_OBJECTS / 2))
    return;
  state.size = state.start;
  keep_first(0);
  state.full = false;
}

void call_trace_input(void) {
  make_room();
  state.input_begun = true;
  record(TRACED_INPUT, 0, "", 0);
}

EXPORTED void __symsan_words(const struct call_site *site, const char *kinds, ...) {
  if (!call_trace || boundary_call_frame) return;
  va_list list;
  va_start(list, kinds);
  state.site = site;
  for (state.word_count = 0; *kinds && state.word_count < CALL_TRACE_MAX_WORDS; kinds++)
    state.words[state.word_count++] = (struct traced_word){*kinds, va_arg(list, uint64_t)};
  va_end(list);
}

static void end_frames(uintptr_t frame) {
  while (active.count && active.frames[active.count - 1] <= frame)
    active.count--;
}

static void record_frames(void) {
  uintptr_t inner = ARCH_FRAME;
  end_frames(inner);
  for (size_t i = active.count; i-- > 0; inner = active.frames[i])
    active.traced[i].address = arch_place_in_caller(inner, active.frames[i]);
  record(TRACED_FRAMES, 0, active.traced, active.count * sizeof *active.traced);
}

void call_trace_call(const struct call_site *site, const void *target, const void *caller,
                     const uint64_t *arguments) {
  struct traced_call call = {
      (uintptr_t)target,
      {.site = site->id, .callee = site->short_callee, .argument_count = site->argument_count}};
  memcpy(call.event.arguments, arguments, site->argument_count * sizeof *arguments);
  make_room();
  record_objects(arguments, site->argument_count);
  record(TRACED_CALL, (uintptr_t)caller, &call, sizeof call);
  record_frames();
  if (state.site == site)
    record(TRACED_WORDS, 0, state.words, state.word_count * sizeof *state.words);
  state.site = NULL;
}

void call_trace_return(uint32_t kind, uint64_t result) {
  record_objects(&result, 1);
  record(TRACED_RETURN, result, &kind, sizeof kind);
}

/* Zeroes the locals that are not yet in scope, so that old stack content is not logged as
 * theirs. */
void call_trace_enter(uintptr_t low, uintptr_t high, bool is_case) {
  end_frames(high);
  if (active.count < CALL_TRACE_MAX_FRAMES) {
    active.frames[active.count] = high;
    active.traced[active.count++] = (struct traced_frame){0, ++state.serial, is_case};
  }
  drop_dead(high);
  for (uintptr_t at = low & ~(sizeof(uint64_t) - 1); at < high; at += sizeof(uint64_t))
    if (shadow_of(at) == SHADOW_OUT_OF_SCOPE) *(volatile uint64_t *)at = 0;
}

void call_trace_leave(uintptr_t frame) {
  end_frames(frame);
  drop_dead(frame);
}
