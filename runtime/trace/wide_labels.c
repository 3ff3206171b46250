/* The arrays lie in a ring buffer. A label that is held until the ring wraps names the wrong array,
 * and is then dropped by the check of values. The hooks here only move byte labels about. */
#include "runtime/trace/wide_labels.h"

#include "runtime/trace/address.h"
#include "runtime/trace/record.h"

#define WIDE_TAG UINT32_C(0x80000000)

enum { RING_SIZE = 1 << 20, ALIGNMENT = 16 /* the bytes of the widest integer */ };

static byte_label_t *ring;
static uint32_t next_byte_label;

bool wide_labels_init(void) {
  ring = reserve_pages((RING_SIZE + WIDE_MAX_BYTES) * sizeof *ring);
  return ring != NULL;
}

label_t wide_label_create(const byte_label_t *byte_labels, size_t size) {
  byte_label_t any = 0;
  for (size_t i = 0; i < size; i++)
    any |= byte_labels[i];
  if (!any) return 0;
  size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  uint32_t start = __atomic_fetch_add(&next_byte_label, padded, __ATOMIC_RELAXED) % RING_SIZE;
  for (size_t i = 0; i < padded; i++)
    ring[start + i] = i < size ? byte_labels[i] : 0;
  return WIDE_TAG | start;
}

void wide_label_read(label_t label, byte_label_t *byte_labels, size_t size) {
  if (!(label & WIDE_TAG)) {
    byte_labels_from_term(byte_labels, size, label ? term_of(label) : constant(0, 8));
    return;
  }
  for (size_t i = 0; i < size; i++)
    byte_labels[i] = ring[label % RING_SIZE + i];
}

void wide_label_read_checked(label_t label, byte_label_t *byte_labels, const uint8_t *bytes,
                             size_t size) {
  wide_label_read(label, byte_labels, size);
  if (!label) return;
  bool matches = byte_labels_validate(byte_labels, bytes, size);
  if (tracer.self_check) record_check(matches);
}

EXPORTED label_t __symsan_load_wide(const void *address, label_t at, uint32_t size,
                                    const uint8_t *bytes) {
  address_note_access(address, at, size);
  byte_label_t byte_labels[WIDE_MAX_BYTES];
  shadow_read(address, byte_labels, size);
  byte_labels_validate(byte_labels, bytes, size);
  return wide_label_create(byte_labels, size);
}

EXPORTED void __symsan_store_wide(const void *address, label_t at, uint32_t size, label_t label,
                                  const uint8_t *bytes) {
  address_note_access(address, at, size);
  if (!label) {
    shadow_clear(address, size);
    return;
  }
  byte_label_t byte_labels[WIDE_MAX_BYTES];
  wide_label_read_checked(label, byte_labels, bytes, size);
  shadow_write(address, byte_labels, size);
}

/* An index into a vector may be any number, if the result is not used. */
static bool lies_within(uint64_t offset, uint64_t part_size, uint64_t size) {
  return offset <= size && part_size <= size - offset;
}

EXPORTED label_t __symsan_slice(label_t whole, uint64_t offset, uint32_t size) {
  if (!whole || !lies_within(offset, size, WIDE_MAX_BYTES)) return 0;
  byte_label_t byte_labels[WIDE_MAX_BYTES];
  wide_label_read(whole, byte_labels, offset + size);
  return wide_label_create(byte_labels + offset, size);
}

EXPORTED label_t __symsan_extract(label_t whole, uint64_t offset, uint32_t width, uint64_t bits) {
  unsigned size = (width + 7) / 8;
  label_t part = __symsan_slice(whole, offset, size);
  if (!part) return 0;
  byte_label_t byte_labels[8];
  wide_label_read_checked(part, byte_labels, (const uint8_t *)&bits, size);
  return term_extract(byte_labels_to_term(byte_labels, size, bits), 0, width).label;
}

EXPORTED label_t __symsan_insert(label_t whole, uint32_t size, uint64_t offset, label_t part,
                                 uint32_t part_size) {
  if ((!whole && !part) || !lies_within(offset, part_size, size)) return 0;
  byte_label_t byte_labels[WIDE_MAX_BYTES];
  wide_label_read(whole, byte_labels, size);
  wide_label_read(part, byte_labels + offset, part_size);
  return wide_label_create(byte_labels, size);
}

EXPORTED label_t __symsan_shuffle(struct operation operation, label_t a, label_t b,
                                  const int16_t *picks, uint32_t count) {
  if (!a && !b) return 0;
  size_t lane = lane_bytes(operation.width), size = lane * operation.lanes;
  byte_label_t sources[2 * WIDE_MAX_BYTES] = {0}, byte_labels[WIDE_MAX_BYTES];
  wide_label_read(a, sources, size);
  wide_label_read(b, sources + size, size);
  for (size_t i = 0; i < count * lane; i++)
    byte_labels[i] = picks[i / lane] < 0 ? 0 : sources[picks[i / lane] * lane + i % lane];
  return wide_label_create(byte_labels, count * lane);
}
