/* What a traced body calls, and the variables that it reads.
 *
 * Every value of the program has one label. A *scalar* is an integer of up to 64 bits, a pointer, a
 * float or a double, and its label names a node; it is handed over as its bits, zero-extended. Any
 * other value of up to WIDE_MAX_BYTES is *wide* (a vector, an aggregate, a 128-bit integer, a long
 * double), and it has a wide label: what shadow memory would hold for its bytes. Wide operands are
 * handed over in memory, WIDE_MAX_BYTES apart, with each lane widened to lane_bytes().
 *
 * A hook runs after its instruction, perhaps after later ones too, and does nothing if all of its
 * labels are 0 and the memory that it names has none. */
#pragma once

#include "protocol/expr.h"

enum { WIDE_MAX_BYTES = 128, LONG_DOUBLE_WIDTH = 80 };

static inline unsigned lane_bytes(unsigned width) {
  unsigned bytes = 1;
  while (8 * bytes < width)
    bytes *= 2;
  return bytes;
}

/* The byte at `address` has a label only if flags[address & mask] is not zero. */
struct shadow_map {
  uint8_t *flags; /* null in an untraced process, which is how a function chooses its body */
  uint64_t mask;
};

/* Labels cross a call in numbered slots. Whoever receives them reads `waiting` and clears it. */
enum {
  SLOT_ARGUMENTS = 16, /* slots below this one are the first arguments */
  SLOT_RESULT = SLOT_ARGUMENTS,
  SLOT_MEMORY, /* has no label: an argument points to memory that has one */
  BYVAL_MAX = 4,
};

struct thread_state {
  uint32_t waiting; /* a bit for each slot that has been filled */
  uint32_t site;    /* the source line that is running */
  uint32_t floats;  /* in a variadic call, a bit for each argument that goes in a float register */
  label_t slots[SLOT_MEMORY + 1];
  const void *byval[BYVAL_MAX]; /* where the first by-value structs were copied from */
};

/* What the program does, beyond the operations in ops.def. The runtime builds each from those. */
enum operation_code {
  /* C's arithmetic, with its undefined cases. */
  DO_ADD_NSW = OP_COUNT,
  DO_SUB_NSW,
  DO_MUL_NSW,
  DO_SHL_NSW,
  DO_SHL,
  DO_LSHR,
  DO_ASHR,
  /* LLVM's intrinsics of the same names. */
  DO_ABS,
  DO_SMIN,
  DO_SMAX,
  DO_UMIN,
  DO_UMAX,
  DO_SCMP,
  DO_UCMP,
  DO_BSWAP,
  DO_BITREVERSE,
  DO_FSHL,
  DO_FSHR,
  DO_SADD_SAT,
  DO_UADD_SAT,
  DO_SSUB_SAT,
  DO_USUB_SAT,
  DO_SADD_OVERFLOWS,
  DO_UADD_OVERFLOWS,
  DO_SSUB_OVERFLOWS,
  DO_USUB_OVERFLOWS,
  DO_SMUL_OVERFLOWS,
  DO_UMUL_OVERFLOWS,
  DO_NAND,
  DO_EXCHANGE,
  DO_FNEG,
  DO_FABS,
  DO_COPYSIGN,
  DO_FMULADD,
  DO_MINNUM,
  DO_MAXNUM,
  DO_CEIL,
  DO_TRUNC,
  DO_ROUND,
  DO_RINT,
  DO_IS_FPCLASS,
  DO_FCMP, /* plus an LLVMRealPredicate */
  /* x86, lane by lane. */
  DO_AVERAGE = DO_FCMP + 16,
  DO_BLEND,
  DO_MINPS,
  DO_MAXPS,
  DO_ROUND_TO_INTEGER,
  DO_CRC32C,
  DO_BZHI,
  /* Across lanes. */
  DO_SHL_ALL, /* every lane by the same count */
  DO_LSHR_ALL,
  DO_ASHR_ALL,
  DO_PACK_SIGNED,
  DO_PACK_UNSIGNED,
  DO_MULTIPLY_ADD,
  DO_SUM_DIFFERENCES,
  DO_PERMUTE_BYTES,
  DO_GATHER_SIGNS, /* the top bit of each lane, as one integer */
  DO_SPREAD_BITS,  /* each bit of an integer, as a lane */
  DO_TEST_ZERO,
};

/* It is passed as one 32-bit integer. Widths are in bits, and of one lane. */
struct operation {
  uint8_t code;  /* an `enum op` or an `enum operation_code` */
  uint8_t width; /* of the operands; a select's condition has one bit */
  uint8_t result_width;
  uint8_t lanes; /* of the operands; 0 if they are not vectors */
};

/* The values from `low` to `high` lead to `direction`. */
struct switch_range {
  uint64_t low, high, direction;
};

/* Direction 0 takes all other values, unless a range leads there too. */
struct switch_table {
  uint64_t count;
  struct switch_range ranges[]; /* ordered by direction */
};

/* Arithmetic. */
label_t __symsan_unary(struct operation operation, label_t a, uint64_t a_bits);
label_t __symsan_binary(struct operation operation, label_t a, uint64_t a_bits, label_t b,
                        uint64_t b_bits);
label_t __symsan_ternary(struct operation operation, label_t a, uint64_t a_bits, label_t b,
                         uint64_t b_bits, label_t c, uint64_t c_bits);
label_t __symsan_wide(struct operation operation, label_t a, label_t b, label_t c,
                      const uint8_t *operands);
label_t __symsan_reduce(struct operation operation, label_t vector, const uint8_t *operands);

/* The parts of wide values. Offsets and sizes are in bytes; a `part` may be a scalar. */
label_t __symsan_extract(label_t whole, uint64_t offset, uint32_t width, uint64_t bits);
label_t __symsan_slice(label_t whole, uint64_t offset, uint32_t size);
label_t __symsan_insert(label_t whole, uint32_t size, uint64_t offset, label_t part,
                        uint32_t part_size);
label_t __symsan_shuffle(struct operation operation, label_t a, label_t b, const int16_t *picks,
                         uint32_t count);

/* Control flow. `site` is the first direction's. */
void __symsan_branch(uint32_t site, label_t condition, uint64_t bit);
/* A comparison of integers that only a branch uses. */
void __symsan_branch_on(uint32_t site, struct operation operation, label_t a, uint64_t a_bits,
                        label_t b, uint64_t b_bits);
void __symsan_switch(uint32_t site, label_t label, uint64_t bits, uint32_t width,
                     const struct switch_table *table);
/* Concretizes the value: the path comes to depend on it staying the same. */
void __symsan_pin(label_t label);
void __symsan_lose(label_t label, uint32_t cause);

/* Memory. The label `at` may differ from the address by any constant. */
label_t __symsan_address(const void *address, label_t at, label_t index, uint64_t scale,
                         uint64_t field_length);
label_t __symsan_load(const void *address, label_t at, uint32_t width, uint64_t bits);
void __symsan_store(const void *address, label_t at, uint32_t width, label_t label, uint64_t bits);
label_t __symsan_load_wide(const void *address, label_t at, uint32_t size, const uint8_t *bytes);
void __symsan_store_wide(const void *address, label_t at, uint32_t size, label_t label,
                         const uint8_t *bytes);
/* These two return the label of what the instruction gives; `old` is what the memory held. */
label_t __symsan_update(const void *address, struct operation operation, uint64_t old,
                        label_t operand, uint64_t operand_bits);
label_t __symsan_compare_exchange(const void *address, uint32_t width, uint64_t old,
                                  label_t expected, uint64_t expected_bits, label_t desired,
                                  uint64_t desired_bits);
/* An object's life begins: it has no labels yet. These two have work without a label. */
void __symsan_local(const void *address, uint64_t size);
void __symsan_global(const void *address, uint64_t size, uint32_t is_constant);

/* Calls. `waiting` is what the thread's field held; a `width` of 0 means a wide value. */
void __symsan_pass(uint32_t slot, label_t label);
void __symsan_pass_memory(const void *address);
label_t __symsan_take(uint32_t waiting, uint32_t slot, uint32_t width, uint64_t bits);
void __symsan_take_byval(uint32_t ordinal, const void *address, uint64_t size);
/* Labels the places that a fresh va_list reads from; `slot` is the first variadic argument's. */
void __symsan_take_variadic(uint32_t waiting, uint32_t slot, const void *list);
