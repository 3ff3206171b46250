/* Flags and byte labels are two arrays indexed by the low bits of an address. The kernel chooses
 * where they go, so no layout of the address space is assumed. Addresses that share their low bits
 * share a byte label, which the check by value makes harmless. Memory without labels touches only
 * its flags. */
#include "runtime/trace/shadow.h"

#include "runtime/arch/cpu.h"
#include "runtime/base/raw.h"
#include "support/tuning.h"

#include <sys/mman.h>

enum {
  MAX_ADDRESS_BITS = ARCH_ADDRESS_BITS - 4, /* at five bytes each, under a third of all space */
  MIN_ADDRESS_BITS = 32,                    /* sanitizers leave little address space */
};

#define OVERHANG ((size_t)1 << 32) /* a range may run this far past the last index */

typedef uint64_t __attribute__((aligned(1), may_alias)) flag_word;
#define ALL_LABELLED (FLAG_LABELLED * UINT64_C(0x0101010101010101))

EXPORTED struct shadow_map __symsan_shadow;
static byte_label_t *all_byte_labels;

/* A hash set of the pages in which a flag has been set, until it is half full. */
static uintptr_t flagged_pages[2 * TRACER_FLAGGED_PAGES];
static unsigned flagged_count;

bool shadow_init(void) {
  for (unsigned bits = MAX_ADDRESS_BITS; bits >= MIN_ADDRESS_BITS; bits--) {
    size_t count = ((size_t)1 << bits) + OVERHANG;
    all_byte_labels = reserve_pages(count * (sizeof(byte_label_t) + 1));
    if (!all_byte_labels) continue;
    __symsan_shadow = (struct shadow_map){(uint8_t *)(all_byte_labels + count), width_mask(bits)};
    return true;
  }
  return false;
}

struct extent shadow_extent(void) {
  char *end = (char *)__symsan_shadow.flags + __symsan_shadow.mask + 1 + OVERHANG;
  return (struct extent){(char *)all_byte_labels, end};
}

void shadow_empty(void) {
  if (flagged_count >= TRACER_FLAGGED_PAGES) {
    RAW(madvise, __symsan_shadow.flags, __symsan_shadow.mask + 1 + OVERHANG, MADV_DONTNEED);
    return;
  }
  for (size_t i = 0; i < 2 * TRACER_FLAGGED_PAGES; i++)
    if (flagged_pages[i]) arch_zero((void *)(flagged_pages[i] * PAGE), PAGE);
}

/* Only a process with one thread empties its shadow, so a race here does no harm. */
static void note_flagged(const uint8_t *flags, size_t size) {
  for (uintptr_t page = (uintptr_t)flags / PAGE;
       page * PAGE < (uintptr_t)flags + size && flagged_count < TRACER_FLAGGED_PAGES; page++) {
    size_t slot = page % (2 * TRACER_FLAGGED_PAGES);
    while (flagged_pages[slot] && flagged_pages[slot] != page)
      slot = (slot + 1) % (2 * TRACER_FLAGGED_PAGES);
    if (!flagged_pages[slot]) __atomic_fetch_add(&flagged_count, 1, __ATOMIC_RELAXED);
    flagged_pages[slot] = page;
  }
}

static uint8_t *flags_at(const void *address) {
  return &__symsan_shadow.flags[(uintptr_t)address & __symsan_shadow.mask];
}

static byte_label_t *byte_labels_at(const void *address) {
  return &all_byte_labels[(uintptr_t)address & __symsan_shadow.mask];
}

static uint8_t byte_label_value(byte_label_t byte_label) {
  return byte_label & BYTE_OF_INPUT
             ? tracer.input[byte_label & ~BYTE_OF_INPUT]
             : tracer.nodes[byte_label_node(byte_label)].value >> 8 * (byte_label & 7);
}

bool byte_labels_validate(byte_label_t *byte_labels, const uint8_t *bytes, size_t size) {
  bool all_valid = true;
  for (size_t i = 0; i < size; i++)
    if (byte_labels[i] && byte_label_value(byte_labels[i]) != bytes[i]) {
      byte_labels[i] = 0;
      all_valid = false;
    }
  return all_valid;
}

/* How many byte labels continue the first. */
static unsigned run_length(const byte_label_t *byte_labels, unsigned size) {
  byte_label_t first = byte_labels[0];
  if (first && !(first & BYTE_OF_INPUT)) size = smaller(size, 8 - (first & 7));
  unsigned length = 1;
  while (length < size && byte_labels[length] == (first ? first + length : 0))
    length++;
  return length;
}

static struct term run_to_term(byte_label_t first, unsigned length, uint64_t bits) {
  if (!first) return constant(bits, 8 * length);
  if (first & BYTE_OF_INPUT) return term_input(first & ~BYTE_OF_INPUT, length);
  return term_extract(term_of(byte_label_node(first)), 8 * (first & 7), 8 * length);
}

struct term byte_labels_to_term(const byte_label_t *byte_labels, unsigned size, uint64_t bits) {
  struct term whole = {0};
  for (unsigned at = 0, length; at < size; at += length) {
    length = run_length(byte_labels + at, size - at);
    struct term run = run_to_term(byte_labels[at], length, bits >> 8 * at);
    whole = at ? term_concat(run, whole) : run;
  }
  return whole;
}

void byte_labels_from_term(byte_label_t *byte_labels, unsigned size, struct term term) {
  if (term.label && term.width % 8) term = term_resize(term, (term.width + 7) & ~7U, false);
  byte_label_t first = term_op(term) == OP_INPUT
                           ? byte_label_of_input(tracer.nodes[term.label].arg[0])
                           : byte_label_of_node(term.label, 0);
  for (unsigned i = 0; i < size; i++)
    byte_labels[i] = term.label && 8 * i < term.width ? first + i : 0;
}

bool shadow_any(const void *address, size_t size) {
  const uint8_t *flags = flags_at(address);
  size = smaller(size, OVERHANG);
  for (; size >= 8; size -= 8, flags += 8)
    if (*(const flag_word *)flags & ALL_LABELLED) return true;
  return size && *(const flag_word *)flags & ALL_LABELLED & width_mask(8 * size);
}

void shadow_read(const void *address, byte_label_t *byte_labels, size_t size) {
  const uint8_t *flags = flags_at(address);
  const byte_label_t *source = byte_labels_at(address);
  for (size_t i = 0; i < size; i++)
    byte_labels[i] = flags[i] == FLAG_LABELLED ? source[i] : 0;
}

/* Writes only what changes, so that memory without labels dirties no page. */
static void write_byte_label(uint8_t *flag, byte_label_t *place, byte_label_t byte_label) {
  if (byte_label) *place = byte_label;
  if (byte_label || *flag) *flag = byte_label ? FLAG_LABELLED : 0;
}

void shadow_write(const void *address, const byte_label_t *byte_labels, size_t size) {
  uint8_t *flags = flags_at(address);
  byte_label_t *target = byte_labels_at(address);
  note_flagged(flags, size);
  for (size_t i = 0; i < size; i++)
    write_byte_label(&flags[i], &target[i], byte_labels[i]);
}

static void clear_flags(uint8_t *flags, size_t size) {
  for (; size >= 8; size -= 8, flags += 8)
    if (*(flag_word *)flags) *(flag_word *)flags = 0;
  for (; size; size--, flags++)
    if (*flags) *flags = 0;
}

void shadow_clear(const void *address, size_t size) {
  uint8_t *flags = flags_at(address);
  size = smaller(size, OVERHANG);
  if (size >= TRACER_RELEASE_BYTES) {
    size_t head = -(uintptr_t)flags % PAGE, pages = (size - head) / PAGE * PAGE;
    if (RAW(madvise, flags + head, pages, MADV_DONTNEED) == 0) {
      clear_flags(flags, head);
      flags += head + pages;
      size -= head + pages;
    }
  }
  clear_flags(flags, size);
}

void shadow_watch(const void *address, size_t size) {
  uint8_t *flags = flags_at(address);
  note_flagged(flags, size);
  for (size_t i = 0; i < size; i++)
    if (!flags[i]) flags[i] = FLAG_WATCHED;
}

void shadow_copy(const void *to, const void *from, size_t size) {
  if (size > OVERHANG || !shadow_any(from, size)) {
    shadow_clear(to, size);
    return;
  }
  uint8_t *to_flags = flags_at(to), *from_flags = flags_at(from);
  byte_label_t *to_byte_labels = byte_labels_at(to), *from_byte_labels = byte_labels_at(from);
  note_flagged(to_flags, size);
  bool backward = to_flags > from_flags;
  for (size_t step = 0; step < size; step++) {
    size_t i = backward ? size - 1 - step : step;
    write_byte_label(&to_flags[i], &to_byte_labels[i],
                     from_flags[i] == FLAG_LABELLED ? from_byte_labels[i] : 0);
  }
}

/* Of `size` bytes of the input from `offset`, those that get labels, as indexes. */
struct labelled_part {
  size_t first, end;
};

static struct labelled_part labelled_part(size_t offset, size_t size) {
  size_t low = tracer.window.start;
  size_t high = tracer.window.size ? smaller(low + tracer.window.size, tracer.labelled_size)
                                   : tracer.labelled_size;
  size_t end = offset < high ? smaller(size, high - offset) : 0;
  return (struct labelled_part){offset < low ? smaller(end, low - offset) : 0, end};
}

void shadow_label_input(const void *address, size_t offset, size_t size) {
  struct labelled_part part = labelled_part(offset, size);
  uint8_t *flags = flags_at(address);
  byte_label_t *byte_labels = byte_labels_at(address);
  shadow_clear(address, part.first);
  note_flagged(flags + part.first, part.end - part.first);
  for (size_t i = part.first; i < part.end; i++) {
    byte_labels[i] = byte_label_of_input(offset + i);
    flags[i] = FLAG_LABELLED;
  }
  shadow_clear((const uint8_t *)address + part.end, size - part.end);
}

bool shadow_holds_input(const void *address, size_t offset, size_t size) {
  struct labelled_part part = labelled_part(offset, size);
  const uint8_t *bytes = address;
  if (part.first == part.end) return !shadow_any(address, size);
  return input_offset_of(bytes + part.first) == (long)(offset + part.first) &&
         input_offset_of(bytes + part.end - 1) == (long)(offset + part.end - 1);
}

long input_offset_of(const void *address) {
  if (!tracer.trace || !shadow_has_label(address)) return -1;
  byte_label_t byte_label = *byte_labels_at(address);
  return byte_label & BYTE_OF_INPUT && byte_label_value(byte_label) == *(const uint8_t *)address
             ? (long)(byte_label & ~BYTE_OF_INPUT)
             : -1;
}

void shadow_adopt_terminator(const void *address, unsigned size) {
  if (tracer.length && tracer.labelled_size == tracer.length + size && (uintptr_t)address % PAGE &&
      input_offset_of((const uint8_t *)address - 1) == (long)tracer.length - 1)
    shadow_label_input(address, tracer.length, size);
}

struct term shadow_load(const void *address, unsigned size, uint64_t bits) {
  if (!shadow_any(address, size)) return constant(bits, 8 * size);
  byte_label_t byte_labels[8] = {0};
  shadow_read(address, byte_labels, size);
  byte_labels_validate(byte_labels, (const uint8_t *)&bits, size);
  return byte_labels_to_term(byte_labels, size, bits);
}

void shadow_store(const void *address, struct term term) {
  unsigned size = (term.width + 7) / 8;
  byte_label_t byte_labels[8];
  byte_labels_from_term(byte_labels, size, term);
  shadow_write(address, byte_labels, size);
}
