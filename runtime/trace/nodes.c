/* Equal nodes are found through a hash table that takes no lock. It only saves space, so a race may
 * lose an entry without harm.
 *
 * A plain hash would scatter a run over the whole table, at the cost of a cache miss for each node
 * and a fault for each page. So a node's slot is near that of its newest operand, and an input
 * byte's follows from its offset. The table then fills from its start, and never has to grow.
 * Constants, and nodes whose slots are all taken, go to a small cache. */
#include "runtime/trace/nodes.h"

#include "protocol/input.h"
#include "runtime/arch/cpu.h"
#include "runtime/base/raw.h"
#include "runtime/trace/losses.h"
#include "support/tuning.h"

#include <linux/mman.h>

enum {
  LABEL_MASK = TRACE_MAX_NODES - 1, /* a slot's other bits are from the hash */
  SPACING = 2,                      /* slots for each label and each offset */
  WINDOW = 8,                       /* the slots that a node may lie in */
  CACHE_SLOTS = 1 << 12,
};

static struct {
  _Alignas(PAGE) uint32_t cache[CACHE_SLOTS];
  uint32_t by_operand[SPACING * TRACE_MAX_NODES + WINDOW];
  uint32_t by_offset[SPACING * INPUT_MAX_BYTES + WINDOW];
} *slots;

bool nodes_init(void) {
  slots = reserve_pages(sizeof *slots);
  return slots != NULL;
}

struct extent nodes_extent(void) { return (struct extent){(char *)slots, (char *)(slots + 1)}; }

void nodes_empty(void) {
  size_t labels = smaller(tracer.trace->header.node_count, TRACE_MAX_NODES);
  size_t offsets =
      smaller(tracer.labelled_size + tracer.trace->header.spare_bytes, INPUT_MAX_BYTES);
  arch_zero(slots->cache, sizeof slots->cache);
  arch_zero(slots->by_operand, (SPACING * labels + WINDOW) * sizeof(uint32_t));
  arch_zero(slots->by_offset, (SPACING * offsets + WINDOW) * sizeof(uint32_t));
}

static uint64_t hash_node(const struct node *node) {
  uint64_t hash = (node->value ^ (uint64_t)node->arg[2] << 40) * UINT64_C(0x9e3779b97f4a7c15);
  hash ^= (uint64_t)node->arg[0] << 32 | node->arg[1];
  hash ^= (uint64_t)(node->op << 16 | node->width << 8 | node->low) << 13;
  hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
  return hash ^ hash >> 32;
}

static bool same_node(const struct node *a, const struct node *b) {
  return a->value == b->value && a->arg[0] == b->arg[0] && a->arg[1] == b->arg[1] &&
         a->arg[2] == b->arg[2] && a->op == b->op && a->width == b->width && a->low == b->low;
}

static uint32_t tag_of(uint64_t hash) { return (uint32_t)(hash >> 32) & ~(uint32_t)LABEL_MASK; }

static label_t label_if_same(uint32_t slot, const struct node *node, uint32_t tag) {
  label_t label = slot & LABEL_MASK;
  return slot - label == tag && same_node(&tracer.nodes[label], node) ? label : 0;
}

static uint32_t *window_of(const struct node *node) {
  if (node->op == OP_INPUT) return &slots->by_offset[SPACING * (node->arg[0] % INPUT_MAX_BYTES)];
  label_t newest = node->op == OP_LOOKUP ? node->arg[0]
                                         : larger(node->arg[0], larger(node->arg[1], node->arg[2]));
  return newest ? &slots->by_operand[SPACING * newest] : NULL;
}

/* The node's label; or 0, with `*home` the slot where it belongs. */
static label_t find(const struct node *node, uint64_t hash, uint32_t **home) {
  uint32_t *window = window_of(node);
  for (unsigned i = 0; window && i < WINDOW; i++) {
    uint32_t slot = __atomic_load_n(*home = &window[i], __ATOMIC_ACQUIRE);
    label_t label = slot ? label_if_same(slot, node, tag_of(hash)) : 0;
    if (label || !slot) return label;
  }
  *home = &slots->cache[hash % CACHE_SLOTS];
  return label_if_same(__atomic_load_n(*home, __ATOMIC_ACQUIRE), node, tag_of(hash));
}

static unsigned bits_of(label_t label) { return (tracer.nodes[label].marks & MARK_BITS) + 1; }

/* How many low bits of the node can be set, for any input. It may exceed the width. */
static int significant_bits(const struct node *node) {
  if (node->op == OP_CONST) return (int)bit_length(node->value);
  if (node->op == OP_LENGTH) return (int)bit_length(INPUT_MAX_BYTES);
  if (node->op == OP_INPUT || node->op == OP_LOOKUP) return node->width;
  int a = (int)bits_of(node->arg[0]), b = node->arg[1] ? (int)bits_of(node->arg[1]) : 0;
  const struct node *second = &tracer.nodes[node->arg[1]];
  uint64_t by = node->arg[1] && second->op == OP_CONST ? second->value : 0;
  // clang-format off
  switch (node->op) {
  case OP_ZEXT: return a;
  case OP_AND: return a < b ? a : b;
  case OP_OR: case OP_XOR: return a > b ? a : b;
  case OP_ADD: return (a > b ? a : b) + 1;
  case OP_MUL: return a + b;
  case OP_UDIV: return by ? a + 1 - b : node->width;
  case OP_UREM: return by ? (int)bit_length(by - 1) : a;
  case OP_SHL: return by ? a + (int)smaller(by, 64) : node->width;
  case OP_LSHR: return a - (int)smaller(by, 64);
  case OP_EXTRACT: return a - node->low;
  case OP_CONCAT: return a + second->width;
  case OP_SELECT: return (int)larger(b, bits_of(node->arg[2]));
  case OP_CTPOP: case OP_CTLZ: case OP_CTTZ: return (int)bit_length(node->width);
  default: return node->width;
  }
  // clang-format on
}

/* Reads of the input do not count towards a site's share: their number is bounded, and the next
 * branch may need them. */
static bool may_add(const struct node *node) {
  struct trace_header *header = &tracer.trace->header;
  uint32_t limit = smaller(header->node_limit, TRACE_MAX_NODES);
  uint32_t count = __atomic_load_n(&header->node_count, __ATOMIC_RELAXED);
  if (count >= limit) {
    header->full = true;
    record_loss(LOSS_TABLE_FULL);
    return false;
  }
  if (node->op == OP_INPUT && count < limit / 2) return true;
  struct site_usage *usage = site_usage(__symsan_thread.site);
  bool is_data = node->width > 1 && node->op != OP_CONST;
  if (usage->nodes >= larger((limit - count) / TRACER_SITE_SHARE, TRACER_SITE_MIN_NODES) ||
      (header->site_limit && usage->data_nodes >= header->site_limit)) {
    record_loss(LOSS_HOT_LOOP);
    return false;
  }
  usage->nodes++;
  usage->data_nodes += is_data;
  return true;
}

/* One call for many pages costs less than a fault for each. Before Linux 5.14 it does nothing. */
static void populate(const void *start, size_t size) {
  size_t before = (uintptr_t)start % PAGE;
  RAW(madvise, (const char *)start - before, before + size, MADV_POPULATE_WRITE);
}

label_t nodes_intern(const struct node *node) {
  uint32_t *home;
  uint64_t hash = hash_node(node);
  label_t label = find(node, hash, &home);
  if (label || !may_add(node)) return label;
  label = __atomic_fetch_add(&tracer.trace->header.node_count, 1, __ATOMIC_RELAXED);
  if (label >= TRACE_MAX_NODES) return 0;
  if (label % TRACER_NODES_AHEAD == 0) {
    populate(&tracer.nodes[label], TRACER_NODES_AHEAD * sizeof *tracer.nodes);
    populate(&slots->by_operand[SPACING * label], sizeof(uint32_t) * SPACING * TRACER_NODES_AHEAD);
  }
  int bits = significant_bits(node);
  tracer.nodes[label] = *node;
  tracer.nodes[label].marks = bits < 1 ? 0 : smaller(bits, node->width) - 1;
  __atomic_store_n(home, tag_of(hash) | label, __ATOMIC_RELEASE);
  return label;
}

uint8_t *nodes_add_table(size_t size) {
  uint32_t *used = &tracer.trace->header.tables_size;
  uint32_t offset = __atomic_load_n(used, __ATOMIC_RELAXED);
  do {
    if (offset + size > TRACE_MAX_TABLE_BYTES) return NULL;
  } while (!__atomic_compare_exchange_n(used, &offset, offset + size, true, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED));
  return &tracer.trace->tables[offset];
}
