/* The hooks for scalars: arithmetic, loads and stores. Each first leaves if nothing has a label, as
 * a traced body calls all of a block's hooks when any one of them has work. */
#include "runtime/trace/address.h"
#include "runtime/trace/objects.h"
#include "runtime/trace/operate.h"
#include "runtime/trace/record.h"
#include "runtime/trace/shadow.h"
#include "runtime/trace/wide_labels.h"

/* The optimiser turns `if (c == '%') n++` into `n += c == '%'`, and chance seldom meets the one
 * value. */
static bool counts_a_match(struct operation operation, struct term bit) {
  const struct node *node = &tracer.nodes[bit.label];
  return operation.width == 1 && operation.result_width > 1 &&
         (node->op == OP_EQ || node->op == OP_NE) && bit.bits == (node->op == OP_NE);
}

EXPORTED label_t __symsan_unary(struct operation operation, label_t a, uint64_t a_bits) {
  if (!a || !site_may_operate()) return 0;
  struct term operand = term_checked(a, a_bits, operation.width);
  if (counts_a_match(operation, operand)) record_option(operand);
  return operate(operation, operand, operand, operand).label;
}

EXPORTED label_t __symsan_binary(struct operation operation, label_t a, uint64_t a_bits, label_t b,
                                 uint64_t b_bits) {
  if ((!a && !b) || !site_may_operate()) return 0;
  unsigned first_width = operation.code == DO_CRC32C ? operation.result_width : operation.width;
  struct term first = term_checked(a, a_bits, first_width);
  struct term second = term_checked(b, b_bits, operation.width);
  return operate(operation, first, second, second).label;
}

/* The caller does not self-check the arms, since the one that is not chosen may be undefined. */
static label_t select_label(struct term condition, struct term a, struct term b) {
  if (a.width > 1) record_option(condition);
  return term_select(condition, a, b).label;
}

EXPORTED label_t __symsan_ternary(struct operation operation, label_t a, uint64_t a_bits, label_t b,
                                  uint64_t b_bits, label_t c, uint64_t c_bits) {
  if ((!a && !b && !c) || !site_may_operate()) return 0;
  unsigned width = operation.width;
  if (operation.code == OP_SELECT)
    return select_label(term_checked(a, a_bits, 1), term_matching(b, b_bits, width),
                        term_matching(c, c_bits, width));
  return operate(operation, term_checked(a, a_bits, width), term_checked(b, b_bits, width),
                 term_checked(c, c_bits, width))
      .label;
}

EXPORTED void __symsan_pin(label_t label) {
  if (label) record_value(term_of(label));
}

EXPORTED void __symsan_lose(label_t label, uint32_t cause) {
  if (label) record_loss(cause);
}

EXPORTED label_t __symsan_load(const void *address, label_t at, uint32_t width, uint64_t bits) {
  struct term loaded = shadow_load(address, (width + 7) / 8, bits);
  if (at)
    loaded = address_load(address_term(address, at), loaded);
  else
    address_check_watched(address, (width + 7) / 8);
  return loaded.label ? term_extract(loaded, 0, width).label : 0;
}

EXPORTED void __symsan_store(const void *address, label_t at, uint32_t width, label_t label,
                             uint64_t bits) {
  unsigned size = (width + 7) / 8;
  address_note_access(address, at, size);
  if (label || shadow_flag(address) || shadow_any(address, size))
    shadow_store(address, term_checked(label, bits, width));
  if (at && !label && !bits) shadow_adopt_terminator(address, size);
}

EXPORTED label_t __symsan_update(const void *address, struct operation operation, uint64_t old,
                                 label_t operand, uint64_t operand_bits) {
  struct term before = shadow_load(address, operation.width / 8, old);
  struct term by = term_checked(operand, operand_bits, operation.width);
  shadow_store(address, before.label || by.label ? operate(operation, before, by, by) : before);
  return before.label;
}

EXPORTED label_t __symsan_compare_exchange(const void *address, uint32_t width, uint64_t old,
                                           label_t expected, uint64_t expected_bits,
                                           label_t desired, uint64_t desired_bits) {
  unsigned size = width / 8;
  struct term before = shadow_load(address, size, old);
  struct term swapped = term_binary(OP_EQ, before, term_checked(expected, expected_bits, width));
  shadow_store(address, term_select(swapped, term_checked(desired, desired_bits, width), before));
  byte_label_t pair[sizeof old + 1];
  byte_labels_from_term(pair, size, before);
  byte_labels_from_term(pair + size, 1, swapped);
  return wide_label_create(pair, size + 1);
}

EXPORTED void __symsan_local(const void *address, uint64_t size) {
  if (tracer.trace) shadow_clear(address, size);
  objects_add(address, constant(size, 64), STORAGE_DYNAMIC);
}

EXPORTED void __symsan_global(const void *address, uint64_t size, uint32_t is_constant) {
  objects_add(address, constant(size, 64), is_constant ? STORAGE_CONSTANT : STORAGE_STATIC);
}
