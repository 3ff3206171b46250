/* Symbolic addresses. An address is taken apart into base + stride * index, and only the index is
 * recorded, so a trace does not depend on where memory happens to lie. */
#include "runtime/trace/address.h"

#include "runtime/trace/objects.h"
#include "runtime/trace/operate.h"
#include "runtime/trace/record.h"
#include "support/tuning.h"

enum {
  SNAPSHOT_SLOTS = 256,
  RED_ZONE = 16, /* the sanitizer sees an access that misses its object by this much */
  MAX_STRIDE = 1 << 20,
};

struct indexing {
  uintptr_t base;
  int64_t stride;
  struct term index;
};

/* Elements of the program's memory, and their copy among the trace's tables. */
struct table_copy {
  uintptr_t first;
  uint32_t stride, count, element_size;
  const uint8_t *copy;
};

static struct table_copy *table_copies;

bool address_init(void) {
  table_copies = reserve_pages(SNAPSHOT_SLOTS * sizeof *table_copies);
  return table_copies != NULL;
}

static struct indexing split_address(struct term address) {
  struct indexing parts = {0, 1, address};
  for (;;) {
    struct term index = parts.index;
    enum op op = term_op(index);
    if ((op != OP_ADD && op != OP_MUL && op != OP_SHL) || !term_is_by_constant(index, op)) break;
    uint64_t by = term_operand(index, 1).bits, factor = op == OP_SHL ? UINT64_C(1) << by : by;
    if (op == OP_ADD)
      parts.base += by * parts.stride;
    else if (factor <= MAX_STRIDE && factor * parts.stride <= MAX_STRIDE)
      parts.stride *= (int64_t)factor;
    else
      break;
    parts.index = term_operand(index, 0);
  }
  return parts;
}

static bool is_pinned(struct term index) {
  while (term_op(index) == OP_ZEXT || term_op(index) == OP_SEXT)
    index = term_operand(index, 0);
  return index.label && tracer.nodes[index.label].marks & MARK_RECORDED;
}

struct term address_term(const void *address, label_t at) {
  uintptr_t bits = (uintptr_t)address;
  if (!at || tracer.nodes[at].width != 64) return constant(bits, 64);
  return term_with(OP_ADD, term_of(at), bits - tracer.nodes[at].value);
}

/* Records the conditions under which the access would leave its object. A near miss comes first, as
 * it lands in a red zone, where ASan is sure to see it. */
static void record_bounds_faults(struct term address, struct term size, int64_t stride) {
  struct memory_object object = objects_find(address.bits);
  if (!object.size) return;
  struct term offset = term_with(OP_SUB, address, object.start);
  struct term limit = term_matching(object.size_label, object.size, 64);
  struct term end = term_binary(OP_ADD, offset, size);
  struct term overruns = term_binary(OP_ULT, limit, end);
  if (offset.label) overruns = term_or(overruns, term_binary(OP_ULT, limit, offset));
  if (!overruns.label) return;
  uint64_t near = larger(RED_ZONE, stride);
  record_fault(FAULT_BOUNDS, term_within(term_binary(OP_SUB, end, limit), 1, near));
  if (offset.label && !term_never_negative(offset))
    record_fault(FAULT_BOUNDS, term_within(offset, -near, UINT64_MAX));
  record_fault(FAULT_BOUNDS, overruns);
}

void address_access(struct term address, struct term size) {
  struct indexing parts = split_address(address);
  if ((address.label || size.label) && faults_wanted())
    record_bounds_faults(address, size, parts.stride);
  record_value(parts.index);
}

/* Only the access that reaches furthest matters, so a loop keeps one query up to date. */
void address_access_fixed(const void *address, size_t size) {
  static struct {
    uintptr_t start, reached;
    label_t overruns;
  } latest;
  uintptr_t end = (uintptr_t)address + size;
  if (((uintptr_t)address >= latest.start && end <= latest.reached) || !faults_wanted()) return;
  struct memory_object block = objects_find((uintptr_t)address);
  if (!block.size_label) return;
  struct term limit = term_matching(block.size_label, block.size, 64);
  struct term overruns = term_with(OP_ULT, limit, end - block.start);
  if (!record_fault_instead(latest.overruns, overruns))
    record_bounds_faults(constant((uintptr_t)address, 64), constant(size, 64), 1);
  latest.start = block.start;
  latest.reached = end;
  latest.overruns = overruns.label;
}

/* Whether the index is a few bytes of the input, changed only by constants. */
static bool is_shallow(struct term index) {
  for (unsigned depth = 0; depth < TRACER_SHALLOW_INDEX_DEPTH && index.label; depth++) {
    enum op op = term_op(index);
    if (op == OP_INPUT) return true;
    if (op_table[op].operands != 1 &&
        !(op_table[op].operands == 2 && term_is_by_constant(index, op)))
      break;
    index = term_operand(index, 0);
  }
  return false;
}

struct index_range {
  int64_t low, high;
};

static struct index_range possible_indices(struct term index) {
  if (term_op(index) == OP_SEXT) {
    int64_t high = (int64_t)width_mask(term_operand(index, 0).width - 1);
    return (struct index_range){-high - 1, high};
  }
  if (term_never_negative(index)) return (struct index_range){0, (int64_t)term_maximum(index)};
  return (struct index_range){INT64_MIN, INT64_MAX};
}

static struct index_range intersect(struct index_range a, struct index_range b) {
  return (struct index_range){a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
}

/* One less than the number of indices. */
static uint64_t spread(struct index_range range) { return (uint64_t)range.high - range.low; }

/* The indices that make up the table; false if this memory should not be taken for one. What a
 * program builds on the heap or stack and indexes by a long computation is mostly a decoder's
 * state, and following it would make every later expression depend on it. */
static bool find_table(const struct indexing *parts, uintptr_t address, unsigned size,
                       struct index_range *range, enum storage *storage) {
  int64_t index = (int64_t)parts->index.bits;
  if (index < INT32_MIN || index > INT32_MAX) return false;
  *range = possible_indices(parts->index);
  struct memory_object object = objects_find(address);
  if (!object.size) {
    object = readable_around(address);
    if (spread(*range) >= TRACER_TABLE_ELEMENTS)
      *range = (struct index_range){0, TRACER_GUESSED_TABLE_ELEMENTS - 1};
  }
  *storage = object.storage;
  if (*storage == STORAGE_DYNAMIC && !is_shallow(parts->index)) return false;
  int64_t before = (int64_t)(address - object.start), after = object.size - before - size;
  *range = intersect(
      *range, (struct index_range){index - before / parts->stride, index + after / parts->stride});
  return after >= 0 && range->low <= index && index <= range->high && spread(*range) > 0 &&
         spread(*range) < TRACER_TABLE_ELEMENTS;
}

static const uint8_t *element_of(const struct table_copy *table, size_t index) {
  return (const uint8_t *)(table->first + index * table->stride);
}

static bool is_current(const struct table_copy *table) {
  for (size_t i = 0, size = table->element_size; i < table->count; i++)
    if (read_bits(element_of(table, i), size) != read_bits(table->copy + i * size, size))
      return false;
  return true;
}

static const uint8_t *copy_table(const struct table_copy *table) {
  size_t size = table->element_size;
  for (size_t i = 0; i < table->count; i++)
    if (shadow_any(element_of(table, i), size)) return NULL;
  uint32_t *taken = &site_usage(__symsan_thread.site)->table_copies;
  uint8_t *copy = *taken < TRACER_SITE_TABLE_COPIES ? nodes_add_table(table->count * size) : NULL;
  if (!copy) return NULL;
  ++*taken;
  for (size_t i = 0; i < table->count * size; i++)
    copy[i] = element_of(table, i / size)[i % size];
  return copy;
}

/* Fills in `copy`, from the cache if it can. */
static bool find_table_copy(struct table_copy *table, enum storage storage) {
  struct table_copy *slot = &table_copies[(table->first ^ table->first >> 8) % SNAPSHOT_SLOTS];
  struct table_copy cached = *slot;
  table->copy = cached.copy;
  if (cached.first == table->first && cached.stride == table->stride &&
      cached.count == table->count && cached.element_size == table->element_size &&
      (storage == STORAGE_CONSTANT || is_current(table)))
    return true;
  table->copy = copy_table(table);
  if (table->copy) *slot = *table;
  return table->copy != NULL;
}

/* `loaded`, with a label if it came from a table. */
static struct term look_up(struct term address, struct term loaded) {
  struct indexing parts = split_address(address);
  unsigned size = loaded.width / 8;
  struct index_range range;
  enum storage storage;
  /* Hooks run late: an element that has changed since it was read is no table's. */
  if (is_pinned(parts.index) || read_bits((const void *)address.bits, size) != loaded.bits ||
      !find_table(&parts, address.bits, size, &range, &storage))
    return loaded;
  struct table_copy table = {parts.base + range.low * parts.stride, parts.stride, spread(range) + 1,
                             size, NULL};
  if (!find_table_copy(&table, storage)) return loaded;

  struct term index = parts.index;
  if (term_op(index) == OP_ZEXT || term_op(index) == OP_SEXT) index = term_operand(index, 0);
  index = term_with(OP_SUB, index, range.low);
  if (faults_wanted()) record_bounds_faults(address, constant(size, 64), parts.stride);
  record_condition(term_with(OP_ULE, index, table.count - 1));
  struct node node = {.op = OP_LOOKUP,
                      .width = loaded.width,
                      .arg = {0, table.copy - tracer.trace->tables, table.count}};
  return term_matching(term_node(node, &index).label, loaded.bits, loaded.width);
}

struct term address_load(struct term address, struct term loaded) {
  if (!address.label) return loaded;
  struct term element = loaded.label ? loaded : look_up(address, loaded);
  if (element.label == loaded.label) address_access(address, constant(loaded.width / 8, 64));
  return element;
}

/* Whether a sum or product near the top of the size's expression wraps. */
static struct term wraps(struct term size, unsigned depth) {
  enum op op = term_op(size);
  if (depth == 0 || op_table[op].operands == 0) return constant(0, 1);
  struct term a = term_operand(size, 0);
  if (op == OP_ZEXT || op == OP_SEXT) return wraps(a, depth);
  if (op == OP_EXTRACT)
    return term_or(term_binary(OP_ULT, constant_like(a, width_mask(size.width)), a),
                   wraps(a, depth - 1));
  if (op == OP_AND) return wraps(a, depth - 1); /* rounding to an alignment */
  if (op != OP_ADD && op != OP_MUL && !term_is_by_constant(size, OP_SHL)) return constant(0, 1);
  struct term b = term_operand(size, 1);
  if (op == OP_SHL) b = term_binary(OP_SHL, constant_like(b, 1), b);
  bool subtracts = op == OP_ADD && !b.label && !term_never_negative(b);
  struct term here = subtracts
                         ? constant(0, 1)
                         : overflows(op == OP_ADD ? DO_UADD_OVERFLOWS : DO_UMUL_OVERFLOWS, a, b);
  struct term in_a = wraps(a, depth - 1);
  return term_or(here, term_or(in_a, wraps(b, depth - 1)));
}

/* The block is watched, since an access at a fixed offset would otherwise call no hook. */
void address_allocate(const void *block, struct term size) {
  if (!size.label || !faults_wanted()) return;
  struct term wrapped = wraps(size, TRACER_WRAP_DEPTH);
  record_fault(FAULT_ALLOCATION,
               term_and(wrapped, term_with(OP_ULE, size, TRACER_WRAPPED_BLOCK_BYTES)));
  if (!block) return;
  tracer.has_labelled_block = true;
  size_t watched = smaller(size.bits, TRACER_WATCHED_BYTES);
  shadow_watch(block, watched);
  shadow_watch((const uint8_t *)block + size.bits - watched, watched);
}

EXPORTED label_t __symsan_address(const void *address, label_t at, label_t index, uint64_t scale,
                                  uint64_t field_length) {
  if ((!at && !index) || !site_may_operate()) return 0;
  if (at && (tracer.nodes[at].width != 64 || is_pinned(split_address(term_of(at)).index))) at = 0;
  if (!index) return address_term(address, at).label;
  struct term steps = term_resize(term_of(index), 64, true);
  if (field_length && faults_wanted())
    record_fault(FAULT_BOUNDS, term_with(OP_EQ, steps, field_length));
  struct term sum = term_with(OP_MUL, steps, scale);
  if (at) sum = term_binary(OP_ADD, term_of(at), sum);
  return address_term(address, sum.label).label;
}
