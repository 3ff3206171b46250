/* Announces each literal at its first use, and in a run puts the candidate in its place. At most
 * one literal is changed, and none is announced once a run has begun, so there a hook costs a
 * few tests. */
#include "runtime/boundary/frames.h"
#include "runtime/boundary/input_copies.h"
#include "runtime/boundary/library_functions.h"
#include "runtime/boundary/state.h"
#include "runtime/trace/tracer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct change {
  const struct literal *literal;
  const struct case_table *table; /* if it is one of its fields */
  struct candidate candidate;
  size_t terminator_size, storage_size;
  void *block; /* where the candidate is; null if it overwrites the literal itself */
} change;

static bool announcing(void) { return boundary.announce && !boundary.log; }

static size_t terminator_size(struct input_shape shape) {
  return shape.traits & INPUT_TERMINATED ? shape.element_size : 0;
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static void start_change(const struct literal *literal, struct input_shape shape,
                         size_t min_storage, struct candidate candidate) {
  bool keeps_address = literal->flags & LITERAL_KEEPS_ADDRESS;
  change = (struct change){
      .literal = literal, .candidate = candidate, .terminator_size = terminator_size(shape)};
  change.storage_size =
      larger(candidate.size + change.terminator_size, keeps_address ? literal->size : min_storage);
  if (literal->flags & LITERAL_UNBOUNDED) input_copies_begin(NULL, 0);
  frames_end_run_with_case();
  if (keeps_address) return;
  /* ASan makes a block of no bytes one of one byte, so point to the end of that. */
  char *block = malloc(larger(change.storage_size, 1));
  if (!block) boundary_end_run();
  input_copies_add(block);
  change.block = block + !change.storage_size;
}

/* Whether the library says that a parameter is no length, which the pass had to take for one. */
static bool has_false_length(const struct literal *literal) {
  for (const uint64_t *key = literal->length_keys; key && *key; key++)
    if (library_has_key(*key)) return true;
  return false;
}

/* The library is not told where this ends, and may use the number as an index into it. */
static void take_as_unmeasured(struct reached_input *input) {
  const char *bytes = input->bytes;
  bool is_text = input->shape.traits & INPUT_TERMINATED;
  for (size_t at = 0; is_text && at < input->size; at += input->shape.element_size)
    is_text = memcmp(bytes + at, &(uint64_t){0}, input->shape.element_size) != 0;
  if (is_text)
    input->shape.traits |= INPUT_NO_ZEROS;
  else
    input->shape.traits &= INPUT_TERMINATED;
}

/* True if a run has begun that changes this literal. */
static bool announce(const struct literal *literal, bool is_intact) {
  *literal->announced = true;
  bool for_library = library_has(literal->callee, NULL);
  if (literal->flags & LITERAL_FOR_CALLEE && !for_library &&
      !(literal->shape.kind == INPUT_LITERAL &&
        library_has_trait(literal->callee, TRAIT_TEST_VARIADIC)))
    return false;
  struct reached_input input = {
      literal->shape,    literal->key,     literal->bytes,
      literal->size,     literal->file,    literal->line,
      literal->function, literal->refusal, literal->flags & LITERAL_NO_INPUT};
  size_t min_storage = literal->min_storage;
  if (!has_false_length(literal)) {
    if (literal->flags & LITERAL_BARE && for_library) input.shape.traits &= ~INPUT_TERMINATED;
  } else if (literal->shape.kind == INPUT_CONSTANT && input.is_no_input) {
    input.refusal = NULL;
    input.is_no_input = false;
  } else {
    take_as_unmeasured(&input);
    min_storage = literal->size + terminator_size(literal->shape);
  }
  if (!is_intact && !input.refusal) input.refusal = "the test overwrites it before it is used";
  int saved_errno = errno;
  const struct candidate *candidate = boundary.announce(&input);
  if (candidate) start_change(literal, input.shape, min_storage, *candidate);
  errno = saved_errno;
  return candidate;
}

static void fill(void *address) {
  char *storage = change.block ? change.block : address;
  size_t size = change.candidate.size;
  boundary.input_block = storage;
  boundary.input_literal = change.table ? NULL : change.literal;
  memcpy(storage, change.candidate.bytes, size);
  memset(storage + size, 0, change.storage_size - size);
  tracer_label_memory(storage, 0, size + change.terminator_size);
  if (!change.block) input_copies_add(storage);
}

/* The test may have written to a variable since it was initialised. */
static bool is_intact(const struct literal *literal, const void *address) {
  return memcmp(address, literal->bytes, literal->size + terminator_size(literal->shape)) == 0;
}

EXPORTED void *__symsan_use(const struct literal *literal, void *address) {
  if (literal->flags & LITERAL_FOR_CALLER && !boundary_call_frame) return address;
  if (announcing() && !*literal->announced && announce(literal, is_intact(literal, address)))
    fill(address);
  return literal == change.literal && change.block ? change.block : address;
}

EXPORTED const uint64_t *__symsan_mocked(uint64_t mock, uint64_t value) {
  static THREAD_LOCAL uint64_t unlabelled;
  const struct literal *literal = change.literal;
  unlabelled = value;
  bool is_input = literal && literal->flags & LITERAL_FOR_MOCK && literal->callee == mock &&
                  change.storage_size == sizeof value &&
                  memcmp(change.block, &value, sizeof value) == 0;
  return is_input ? change.block : &unlabelled;
}

EXPORTED void __symsan_refill(const struct literal *literal, void *address) {
  if (literal == change.literal) fill(address);
}

static void write_length(void *address, size_t size, uint32_t unit, uint32_t extra) {
  uint64_t length = change.candidate.size / unit + extra;
  memcpy(address, &length, size);
  tracer_label_length(address, size, unit, extra);
}

EXPORTED const uint64_t *__symsan_length(const struct literal *literal, uint64_t original,
                                         uint32_t unit, uint32_t extra, uint64_t key) {
  static THREAD_LOCAL uint64_t unlabelled, labelled;
  if (literal != change.literal || (key && library_has_key(key))) {
    unlabelled = original;
    return &unlabelled;
  }
  write_length(&labelled, sizeof labelled, unit, extra);
  return &labelled;
}

static void fill_field(const struct table_field *field, char *base) {
  fill(base + field->offset);
  if (change.block) memcpy(base + field->offset, (void *)&change.block, sizeof change.block);
  if (field->length_size)
    write_length(base + field->length_offset, field->length_size, field->length_unit,
                 field->length_extra);
}

EXPORTED void __symsan_table(const struct case_table *table, char *base) {
  *table->base = base;
  if (table == change.table) fill_field((const struct table_field *)change.literal, base);
}

static bool field_is_intact(const struct table_field *field, const char *base) {
  const struct literal *literal = &field->literal;
  if (literal->flags & LITERAL_KEEPS_ADDRESS) return is_intact(literal, base + field->offset);
  return memcmp(base + field->offset, (const void *)&literal->bytes, sizeof literal->bytes) == 0;
}

static uint32_t first_field_from(const struct case_table *table, size_t offset) {
  uint32_t low = 0, high = table->field_count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (table->fields[middle].offset < offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

EXPORTED void __symsan_row(const struct case_table *table, const char *address) {
  char *base = *table->base;
  if (!announcing() || !base) return;
  size_t start = address ? ((uintptr_t)address - (uintptr_t)base) / table->row_size : 0;
  start *= table->row_size;
  for (uint32_t i = first_field_from(table, start); i < table->field_count; i++) {
    const struct table_field *field = &table->fields[i];
    if (address && field->offset - start >= table->row_size) return;
    if (*field->literal.announced || !announce(&field->literal, field_is_intact(field, base)))
      continue;
    change.table = table;
    fill_field(field, base);
    return;
  }
}
