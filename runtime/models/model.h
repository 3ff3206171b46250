/* Models of the C library. They are preloaded into traced processes only, and interpose its
 * functions wherever those are called by name, in prebuilt libraries too.
 *
 * A model always lets the real function do the work, and then builds a term for each result: it
 * "explains" the result. A term whose value is not the real result is dropped. Models reach the C
 * library only through REAL, and leave errno as the real function left it. */
#pragma once

#include "runtime/trace/address.h"
#include "runtime/trace/record.h"
#include "runtime/trace/shadow.h"

/* Defines the symbol `name`, under a C name that no header's macro or inline function has. */
#define MODEL(type, name, ...) MODEL_OF_SYMBOL(type, name, #name, __VA_ARGS__)
#define MODEL_OF_SYMBOL(type, name, symbol, ...)                                                   \
  EXPORTED type model_##name(__VA_ARGS__) __asm__(symbol);                                         \
  type model_##name(__VA_ARGS__)

/* The function that a model stands in for. REAL_AS is for one whose model is in another file. */
#define REAL(name) REAL_AS(model_##name, #name)
#define REAL_AS(like, symbol)                                                                      \
  ((__typeof__(&(like)))({                                                                         \
    static struct real real __attribute__((section("symsan_reals"))) = {symbol, NULL};             \
    real.function ? real.function : find_real(&real);                                              \
  }))

struct real {
  const char *symbol;
  void *function;
};

/* Ends the process if there is no such function, as the dynamic linker would have. */
__attribute__((returns_nonnull)) void *find_real(struct real *real);

size_t real_strnlen(const char *text, size_t limit);
static inline size_t real_strlen(const char *text) { return real_strnlen(text, SIZE_MAX); }

static inline bool run_has_begun(void) { return tracer.trace != NULL; }

/* The labels that the caller passed. Every model takes them first of all. */
struct passed_labels {
  uint32_t waiting;
};

__attribute__((always_inline)) static inline struct passed_labels take_call(void) {
  note_frame();
  struct passed_labels call = {__symsan_thread.waiting};
  __symsan_thread.waiting = 0;
  return call;
}

/* Valid until instrumented code runs again. */
static inline struct term argument(struct passed_labels call, unsigned slot, uint64_t bits,
                                   unsigned width) {
  label_t label = call.waiting >> slot & 1 ? __symsan_thread.slots[slot] : 0;
  return term_matching(label, bits & width_mask(width), width);
}

static inline struct term size_argument(struct passed_labels call, unsigned slot, size_t size) {
  return argument(call, slot, size, 64);
}

static inline struct term pointer_argument(struct passed_labels call, unsigned slot,
                                           const void *pointer) {
  return argument(call, slot, (uintptr_t)pointer, 64);
}

static inline struct term word(uint64_t bits) { return constant(bits, 64); }

static inline uint64_t bits_of_double(double number) { return read_bits(&number, sizeof number); }

/* The real result, with the label of the term that should explain it. */
static inline struct term explained(uint64_t bits, struct term term) {
  return term_checked(term.label, bits & width_mask(term.width), term.width);
}

/* The give functions return the real result, and pass the term's label to the caller. */
uint64_t give(uint64_t result, struct term term);

static inline int give_int(int result, struct term term) {
  return (int)give(result, term_resize(term, 32, true));
}

static inline void *give_pointer(const void *result, struct term term) {
  return (void *)give((uintptr_t)result, term);
}

/* The function read or wrote that many bytes there, so the path depends on where that is. */
static inline void note_access(struct term address, struct term size) {
  if (address.label || size.label)
    address_access(address, size);
  else if (tracer.has_labelled_block)
    address_access_fixed((const void *)address.bits, size.bits);
}

static inline bool any_label(const void *address, size_t size) {
  return run_has_begun() && shadow_any(address, size);
}

static inline void clear_labels(const void *address, size_t size) {
  if (run_has_begun()) shadow_clear(address, size);
}

static inline void copy_labels(const void *to, const void *from, size_t size) {
  if (run_has_begun()) shadow_copy(to, from, size);
}

/* The term of the number of `size` bytes at this address. */
static inline struct term term_at(const void *address, unsigned size) {
  uint64_t bits = read_bits(address, size);
  return run_has_begun() ? shadow_load(address, size, bits) : constant(bits, 8 * size);
}

/* Labels a number that the real function stored. */
static inline void explain_at(const void *address, struct term term) {
  if (run_has_begun()) shadow_store(address, explained(read_bits(address, term.width / 8), term));
}
