/* What the parts of the tracer share. It is all private to one traced process, but for the trace.
 *
 * The tracer must not call the functions that runtime/models/ interposes, or it would trace itself.
 * So it copies with plain loops, and is built without builtins. */
#pragma once

#include "protocol/hooks.h"
#include "protocol/trace.h"
#include "runtime/arch/machine.h"
#include "runtime/base/export.h"
#include "runtime/base/extent.h"
#include "support/tuning.h"

/* What one site has used in this run. */
struct site_usage {
  uint32_t nodes, data_nodes; /* all, and those that are neither conditions nor constants */
  uint32_t operations;        /* on labelled values, whether or not they made a node */
  uint32_t records[BRANCH_KIND_COUNT];
  uint32_t table_copies; /* tables copied into the trace */
  uint32_t loss;         /* the index of its latest entry among the losses */
};

struct tracer {
  struct trace *trace; /* null until the run begins; no label exists before that */
  struct node *nodes;
  struct site_usage *usage;
  const uint8_t *input;
  size_t length, labelled_size;
  struct trace_window window;
  uint32_t frame;           /* as in struct branch */
  uint32_t operation_limit; /* of one site */
  bool self_check, aim_faults;
  bool has_labelled_block; /* the size of some heap block depends on the input */
  bool has_file;
  uint64_t device, inode; /* of the file that holds the input */
};

extern EXPORTED struct tracer tracer __asm__("__symsan_tracer");
extern EXPORTED struct shadow_map __symsan_shadow;
extern EXPORTED THREAD_LOCAL struct thread_state __symsan_thread;

/* For a hook or a model that the program calls, whose frame lies just below the caller's. */
__attribute__((always_inline)) static inline void note_frame(void) {
  tracer.frame = (uintptr_t)__builtin_frame_address(0);
}

static inline struct site_usage *site_usage(uint32_t site) {
  return &tracer.usage[site % TRACER_USAGE_SLOTS];
}

/* Zeroed address space that costs nothing until it is touched; null if there is none. The tracer's
 * tables live there, so that they add nothing to what an untraced run has to restore. */
void *reserve_pages(size_t size) SHARED(reserve_pages);

static inline uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static inline unsigned bit_length(uint64_t number) {
  return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t read_bits(const void *address, size_t size) {
  uint64_t bits = 0;
  while (size--)
    bits = bits << 8 | ((const uint8_t *)address)[size];
  return bits;
}
