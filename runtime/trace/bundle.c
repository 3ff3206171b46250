/* Bundles live in a ring. One that a register has held for a whole turn names other cells by then,
 * which the check by value drops. The hooks here move cells about and compute nothing. */
#include "runtime/trace/bundle.h"

#include "runtime/trace/address.h"
#include "runtime/trace/record.h"

#define BUNDLE_TAG UINT32_C(0x80000000)

enum { RING_CELLS = 1 << 20, ALIGNMENT = 16 /* the bytes of the widest integer */ };

static cell_t *ring;
static uint32_t next_cell;

bool bundles_init(void) {
  ring = reserve_pages((RING_CELLS + WIDE_MAX_BYTES) * sizeof *ring);
  return ring != NULL;
}

label_t bundle_create(const cell_t *cells, size_t size) {
  cell_t any = 0;
  for (size_t i = 0; i < size; i++)
    any |= cells[i];
  if (!any) return 0;
  size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  uint32_t start = __atomic_fetch_add(&next_cell, padded, __ATOMIC_RELAXED) % RING_CELLS;
  for (size_t i = 0; i < padded; i++)
    ring[start + i] = i < size ? cells[i] : 0;
  return BUNDLE_TAG | start;
}

void bundle_read(label_t label, cell_t *cells, size_t size) {
  if (!(label & BUNDLE_TAG)) {
    cells_from_term(cells, size, label ? term_of(label) : constant(0, 8));
    return;
  }
  for (size_t i = 0; i < size; i++)
    cells[i] = ring[label % RING_CELLS + i];
}

void bundle_read_checked(label_t label, cell_t *cells, const uint8_t *bytes, size_t size) {
  bundle_read(label, cells, size);
  if (!label) return;
  bool matches = cells_validate(cells, bytes, size);
  if (tracer.self_check) record_check(matches);
}

EXPORTED label_t __symsan_load_wide(const void *address, label_t at, uint32_t size,
                                    const uint8_t *bytes) {
  address_note_access(address, at, size);
  cell_t cells[WIDE_MAX_BYTES];
  shadow_read(address, cells, size);
  cells_validate(cells, bytes, size);
  return bundle_create(cells, size);
}

EXPORTED void __symsan_store_wide(const void *address, label_t at, uint32_t size, label_t label,
                                  const uint8_t *bytes) {
  address_note_access(address, at, size);
  if (!label) {
    shadow_clear(address, size);
    return;
  }
  cell_t cells[WIDE_MAX_BYTES];
  bundle_read_checked(label, cells, bytes, size);
  shadow_write(address, cells, size);
}

/* An index into a vector may be any number, if the result is not used. */
static bool lies_within(uint64_t offset, uint64_t part_size, uint64_t size) {
  return offset <= size && part_size <= size - offset;
}

EXPORTED label_t __symsan_slice(label_t whole, uint64_t offset, uint32_t size) {
  if (!whole || !lies_within(offset, size, WIDE_MAX_BYTES)) return 0;
  cell_t cells[WIDE_MAX_BYTES];
  bundle_read(whole, cells, offset + size);
  return bundle_create(cells + offset, size);
}

EXPORTED label_t __symsan_extract(label_t whole, uint64_t offset, uint32_t width, uint64_t bits) {
  unsigned size = (width + 7) / 8;
  label_t part = __symsan_slice(whole, offset, size);
  if (!part) return 0;
  cell_t cells[8];
  bundle_read_checked(part, cells, (const uint8_t *)&bits, size);
  return term_extract(cells_to_term(cells, size, bits), 0, width).label;
}

EXPORTED label_t __symsan_insert(label_t whole, uint32_t size, uint64_t offset, label_t part,
                                 uint32_t part_size) {
  if ((!whole && !part) || !lies_within(offset, part_size, size)) return 0;
  cell_t cells[WIDE_MAX_BYTES];
  bundle_read(whole, cells, size);
  bundle_read(part, cells + offset, part_size);
  return bundle_create(cells, size);
}

EXPORTED label_t __symsan_shuffle(struct operation operation, label_t a, label_t b,
                                  const int16_t *picks, uint32_t count) {
  if (!a && !b) return 0;
  size_t lane = lane_bytes(operation.width), size = lane * operation.lanes;
  cell_t sources[2 * WIDE_MAX_BYTES] = {0}, cells[WIDE_MAX_BYTES];
  bundle_read(a, sources, size);
  bundle_read(b, sources + size, size);
  for (size_t i = 0; i < count * lane; i++)
    cells[i] = picks[i / lane] < 0 ? 0 : sources[picks[i / lane] * lane + i % lane];
  return bundle_create(cells, count * lane);
}
