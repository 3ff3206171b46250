/* The hooks that compute with wide values: vectors lane by lane, operations across lanes (modelled
 * on x86's, but written in plain C), integers of more than 64 bits, and long doubles. */
#include "runtime/trace/long_double.h"
#include "runtime/trace/operate.h"
#include "runtime/trace/record.h"
#include "runtime/trace/wide_labels.h"

enum { SSE_BYTES = 16 }; /* AVX does most things across lanes once for each such part */

struct operand {
  const uint8_t *bytes;
  byte_label_t byte_labels[WIDE_MAX_BYTES];
};

struct computation {
  struct operation operation;
  struct operand a, b, c;
  byte_label_t result[WIDE_MAX_BYTES];
};

static struct term lane_of(const struct operand *operand, size_t index, unsigned width) {
  unsigned size = lane_bytes(width);
  uint64_t bits = read_bits(operand->bytes + index * size, size);
  return term_extract(byte_labels_to_term(operand->byte_labels + index * size, size, bits), 0,
                      width);
}

static struct term lane(const struct computation *job, const struct operand *operand,
                        size_t index) {
  return lane_of(operand, index, job->operation.width);
}

static void set_lane(struct computation *job, size_t index, struct term term) {
  unsigned size = lane_bytes(term.width);
  byte_labels_from_term(job->result + index * size, size, term);
}

static void each_lane(struct computation *job) {
  struct operation operation = job->operation;
  for (size_t i = 0; i < operation.lanes; i++) {
    struct term a = lane_of(&job->a, i, operation.code == OP_SELECT ? 1 : operation.width);
    struct term b = lane(job, &job->b, i), c = lane(job, &job->c, i);
    if (a.label || b.label || c.label) set_lane(job, i, operate(operation, a, b, c));
  }
}

static void shift_all(struct computation *job, enum op op) {
  unsigned width = job->operation.width;
  struct term count = lane_of(&job->b, 0, 64);
  count = term_select(term_with(OP_ULT, count, width), count, constant(width, 64));
  count = term_extract(count, 0, width);
  for (size_t i = 0; i < job->operation.lanes; i++)
    set_lane(job, i, term_binary(op, lane(job, &job->a, i), count));
}

static void pack(struct computation *job, bool is_signed) {
  size_t group = SSE_BYTES / lane_bytes(job->operation.width);
  for (size_t i = 0; i < 2 * (size_t)job->operation.lanes; i++) {
    const struct operand *source = i / group % 2 ? &job->b : &job->a;
    struct term wide = lane(job, source, i / (2 * group) * group + i % group);
    set_lane(job, i, saturate(wide, job->operation.result_width, is_signed));
  }
}

/* pmaddwd, and pmaddubsw, whose first operand is unsigned and whose sums saturate. */
static void multiply_add(struct computation *job) {
  bool of_bytes = job->operation.width == 8;
  for (size_t i = 0; i < job->operation.lanes / 2; i++) {
    struct term sum = constant(0, 32);
    for (size_t at = 2 * i; at < 2 * i + 2; at++) {
      struct term a = term_resize(lane(job, &job->a, at), 32, !of_bytes);
      struct term product = term_binary(OP_MUL, a, term_resize(lane(job, &job->b, at), 32, true));
      sum = term_binary(OP_ADD, sum, product);
    }
    set_lane(job, i, of_bytes ? saturate(sum, 16, true) : sum);
  }
}

static void sum_differences(struct computation *job) {
  for (size_t i = 0; i < job->operation.lanes / 8; i++) {
    struct term sum = constant(0, 64);
    for (size_t at = 8 * i; at < 8 * i + 8; at++) {
      struct term a = lane(job, &job->a, at), b = lane(job, &job->b, at);
      struct term up = term_binary(OP_SUB, b, a), down = term_binary(OP_SUB, a, b);
      struct term distance = term_select(term_binary(OP_ULT, a, b), up, down);
      sum = term_binary(OP_ADD, sum, term_resize(distance, 64, false));
    }
    set_lane(job, i, sum);
  }
}

static void permute_bytes(struct computation *job) {
  for (size_t i = 0; i < job->operation.lanes; i++) {
    struct term control = lane(job, &job->b, i), index = term_with(OP_AND, control, SSE_BYTES - 1);
    size_t first = i - i % SSE_BYTES;
    struct term byte = lane(job, &job->a, first + (index.label ? 0 : index.bits));
    for (size_t at = 1; index.label && at < SSE_BYTES; at++) {
      struct term candidate = lane(job, &job->a, first + at);
      byte = term_select(term_with(OP_EQ, index, at), candidate, byte);
    }
    set_lane(job, i, term_select(term_is_negative(control), constant(0, 8), byte));
  }
}

static struct term gather_signs(const struct computation *job) {
  struct term signs = {0};
  for (size_t i = 0; i < job->operation.lanes; i++) {
    struct term sign = lane(job, &job->a, i);
    while (term_op(sign) == OP_SEXT)
      sign = term_operand(sign, 0);
    if (sign.width > 1) sign = term_is_negative(sign);
    signs = i ? term_concat(sign, signs) : sign;
  }
  return term_resize(signs, job->operation.result_width, false);
}

static struct term test_zero(const struct computation *job) {
  struct term all = constant(1, 1);
  for (size_t i = 0; i < job->operation.lanes; i++) {
    struct term a = lane(job, &job->a, i);
    all = term_and(all, term_with(OP_EQ, term_and(a, lane(job, &job->b, i)), 0));
  }
  return term_resize(all, job->operation.result_width, false);
}

static label_t spread_bits(struct computation *job) {
  struct term bits = lane(job, &job->a, 0);
  for (unsigned i = 0; i < bits.width; i++)
    set_lane(job, i, term_extract(bits, i, 1));
  return wide_label_create(job->result, bits.width);
}

static struct term128 int128_of(const struct operand *operand, unsigned width) {
  if (width <= 64) return (struct term128){lane_of(operand, 0, width), constant(0, 64)};
  return (struct term128){lane_of(operand, 0, 64), lane_of(operand, 1, 64)};
}

static label_t compute_int128(struct computation *job) {
  struct operation operation = job->operation;
  struct term128 a = int128_of(&job->a, operation.code == OP_SELECT ? 1 : operation.width);
  struct term128 b = int128_of(&job->b, operation.width), c = int128_of(&job->c, operation.width),
                 result;
  if (!(operation_has_long_double(operation) ? operate_on_long_doubles
                                             : operate_on_int128)(operation, a, b, c, &result)) {
    record_loss(LOSS_TYPE);
    return 0;
  }
  if (operation.result_width <= 64) return result.low.label;
  set_lane(job, 0, result.low);
  set_lane(job, 1, result.high);
  return wide_label_create(job->result, 16);
}

static label_t compute(struct computation *job) {
  struct operation operation = job->operation;
  if (operation.code == DO_SPREAD_BITS) return spread_bits(job);
  if (!operation.lanes) return compute_int128(job);
  size_t size = operation.lanes * lane_bytes(operation.width);
  // clang-format off
  switch (operation.code) {
  case DO_GATHER_SIGNS: return gather_signs(job).label;
  case DO_TEST_ZERO: return test_zero(job).label;
  case DO_SHL_ALL: shift_all(job, OP_SHL); break;
  case DO_LSHR_ALL: shift_all(job, OP_LSHR); break;
  case DO_ASHR_ALL: shift_all(job, OP_ASHR); break;
  case DO_PACK_SIGNED: case DO_PACK_UNSIGNED: pack(job, operation.code == DO_PACK_SIGNED); break;
  case DO_MULTIPLY_ADD: multiply_add(job); break;
  case DO_SUM_DIFFERENCES: sum_differences(job); break;
  case DO_PERMUTE_BYTES: permute_bytes(job); break;
  default: each_lane(job); size = operation.lanes * lane_bytes(operation.result_width);
  }
  // clang-format on
  return wide_label_create(job->result, size);
}

static size_t operand_size(struct operation operation) {
  return larger(operation.lanes, 1) * lane_bytes(operation.width);
}

static void open_operand(struct operand *operand, label_t label, const uint8_t *bytes,
                         size_t size) {
  operand->bytes = bytes;
  wide_label_read_checked(label, operand->byte_labels, bytes, size);
}

EXPORTED label_t __symsan_wide(struct operation operation, label_t a, label_t b, label_t c,
                               const uint8_t *operands) {
  if (!a && !b && !c) return 0;
  struct computation job = {.operation = operation};
  size_t size = operand_size(operation);
  bool has_count = operation.code >= DO_SHL_ALL && operation.code <= DO_ASHR_ALL;
  open_operand(&job.a, a, operands,
               operation.code == OP_SELECT ? larger(operation.lanes, 1) : size);
  open_operand(&job.b, b, operands + WIDE_MAX_BYTES, has_count ? 8 : size);
  open_operand(&job.c, c, operands + 2 * WIDE_MAX_BYTES, size);
  return compute(&job);
}

EXPORTED label_t __symsan_reduce(struct operation operation, label_t vector,
                                 const uint8_t *operands) {
  if (!vector) return 0;
  struct operand operand;
  open_operand(&operand, vector, operands, operand_size(operation));
  struct term total = lane_of(&operand, 0, operation.width);
  for (size_t i = 1; i < operation.lanes; i++)
    total = operate(operation, total, lane_of(&operand, i, operation.width), total);
  return total.label;
}
