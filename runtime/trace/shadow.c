/* Flags and cells are two arrays indexed by the low bits of an address. The kernel chooses where
 * they go, so no layout of the address space is assumed. Addresses that share their low bits share
 * a cell, which the check by value makes harmless. Memory without labels touches only its flags. */
#include "runtime/trace/shadow.h"

#include <sys/mman.h>

enum {
  MAX_ADDRESS_BITS = 43,
  MIN_ADDRESS_BITS = 32,     /* sanitizers leave little address space */
  RELEASE_BYTES = 16 * PAGE, /* from this size on, flags are cleared by giving their pages back */
};

#define OVERHANG ((size_t)1 << 32) /* a range may run this far past the last index */

typedef uint64_t __attribute__((aligned(1), may_alias)) flag_word;
#define ALL_LABELLED (FLAG_LABELLED * UINT64_C(0x0101010101010101))

EXPORTED struct shadow_map __symsan_shadow;
static cell_t *all_cells;

bool shadow_init(void) {
  for (unsigned bits = MAX_ADDRESS_BITS; bits >= MIN_ADDRESS_BITS; bits--) {
    size_t count = ((size_t)1 << bits) + OVERHANG;
    all_cells = reserve_pages(count * (sizeof(cell_t) + 1));
    if (!all_cells) continue;
    __symsan_shadow = (struct shadow_map){(uint8_t *)(all_cells + count), width_mask(bits)};
    return true;
  }
  return false;
}

static uint8_t *flags_at(const void *address) {
  return &__symsan_shadow.flags[(uintptr_t)address & __symsan_shadow.mask];
}

static cell_t *cells_at(const void *address) {
  return &all_cells[(uintptr_t)address & __symsan_shadow.mask];
}

static uint8_t cell_value(cell_t cell) {
  return cell & CELL_INPUT ? tracer.input[cell & ~CELL_INPUT]
                           : tracer.nodes[cell_label(cell)].value >> 8 * (cell & 7);
}

bool cells_validate(cell_t *cells, const uint8_t *bytes, size_t size) {
  bool all_valid = true;
  for (size_t i = 0; i < size; i++)
    if (cells[i] && cell_value(cells[i]) != bytes[i]) {
      cells[i] = 0;
      all_valid = false;
    }
  return all_valid;
}

/* How many cells continue the first. */
static unsigned run_length(const cell_t *cells, unsigned size) {
  cell_t first = cells[0];
  if (first && !(first & CELL_INPUT)) size = smaller(size, 8 - (first & 7));
  unsigned length = 1;
  while (length < size && cells[length] == (first ? first + length : 0))
    length++;
  return length;
}

static struct term run_to_term(cell_t first, unsigned length, uint64_t bits) {
  if (!first) return constant(bits, 8 * length);
  if (first & CELL_INPUT) return term_input(first & ~CELL_INPUT, length);
  return term_extract(term_of(cell_label(first)), 8 * (first & 7), 8 * length);
}

struct term cells_to_term(const cell_t *cells, unsigned size, uint64_t bits) {
  struct term whole = {0};
  for (unsigned at = 0, length; at < size; at += length) {
    length = run_length(cells + at, size - at);
    struct term run = run_to_term(cells[at], length, bits >> 8 * at);
    whole = at ? term_concat(run, whole) : run;
  }
  return whole;
}

void cells_from_term(cell_t *cells, unsigned size, struct term term) {
  if (term.label && term.width % 8) term = term_resize(term, (term.width + 7) & ~7U, false);
  cell_t first = term_op(term) == OP_INPUT ? cell_of_input(tracer.nodes[term.label].arg[0])
                                           : cell_of_label(term.label, 0);
  for (unsigned i = 0; i < size; i++)
    cells[i] = term.label && 8 * i < term.width ? first + i : 0;
}

bool shadow_any(const void *address, size_t size) {
  const uint8_t *flags = flags_at(address);
  size = smaller(size, OVERHANG);
  for (; size >= 8; size -= 8, flags += 8)
    if (*(const flag_word *)flags & ALL_LABELLED) return true;
  return size && *(const flag_word *)flags & ALL_LABELLED & width_mask(8 * size);
}

void shadow_read(const void *address, cell_t *cells, size_t size) {
  const uint8_t *flags = flags_at(address);
  const cell_t *source = cells_at(address);
  for (size_t i = 0; i < size; i++)
    cells[i] = flags[i] == FLAG_LABELLED ? source[i] : 0;
}

/* Writes only what changes, so that memory without labels dirties no page. */
static void write_cell(uint8_t *flag, cell_t *place, cell_t cell) {
  if (cell) *place = cell;
  if (cell || *flag) *flag = cell ? FLAG_LABELLED : 0;
}

void shadow_write(const void *address, const cell_t *cells, size_t size) {
  uint8_t *flags = flags_at(address);
  cell_t *target = cells_at(address);
  for (size_t i = 0; i < size; i++)
    write_cell(&flags[i], &target[i], cells[i]);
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
  if (size >= RELEASE_BYTES) {
    size_t head = -(uintptr_t)flags % PAGE, pages = (size - head) / PAGE * PAGE;
    if (madvise(flags + head, pages, MADV_DONTNEED) == 0) {
      clear_flags(flags, head);
      flags += head + pages;
      size -= head + pages;
    }
  }
  clear_flags(flags, size);
}

void shadow_watch(const void *address, size_t size) {
  uint8_t *flags = flags_at(address);
  for (size_t i = 0; i < size; i++)
    if (!flags[i]) flags[i] = FLAG_WATCHED;
}

void shadow_copy(const void *to, const void *from, size_t size) {
  if (size > OVERHANG || !shadow_any(from, size)) {
    shadow_clear(to, size);
    return;
  }
  uint8_t *to_flags = flags_at(to), *from_flags = flags_at(from);
  cell_t *to_cells = cells_at(to), *from_cells = cells_at(from);
  bool backward = to_flags > from_flags;
  for (size_t step = 0; step < size; step++) {
    size_t i = backward ? size - 1 - step : step;
    write_cell(&to_flags[i], &to_cells[i], from_flags[i] == FLAG_LABELLED ? from_cells[i] : 0);
  }
}

void shadow_label_input(const void *address, size_t offset, size_t size) {
  size_t inside = offset < tracer.labelled_size ? smaller(size, tracer.labelled_size - offset) : 0;
  uint8_t *flags = flags_at(address);
  cell_t *cells = cells_at(address);
  for (size_t i = 0; i < inside; i++) {
    cells[i] = cell_of_input(offset + i);
    flags[i] = FLAG_LABELLED;
  }
  shadow_clear((const uint8_t *)address + inside, size - inside);
}

long input_offset_of(const void *address) {
  if (!tracer.trace || !shadow_has_label(address)) return -1;
  cell_t cell = *cells_at(address);
  return cell & CELL_INPUT && cell_value(cell) == *(const uint8_t *)address
             ? (long)(cell & ~CELL_INPUT)
             : -1;
}

void shadow_adopt_terminator(const void *address, unsigned size) {
  if (tracer.length && tracer.labelled_size == tracer.length + size && (uintptr_t)address % PAGE &&
      input_offset_of((const uint8_t *)address - 1) == (long)tracer.length - 1)
    shadow_label_input(address, tracer.length, size);
}

struct term shadow_load(const void *address, unsigned size, uint64_t bits) {
  if (!shadow_any(address, size)) return constant(bits, 8 * size);
  cell_t cells[8] = {0};
  shadow_read(address, cells, size);
  cells_validate(cells, (const uint8_t *)&bits, size);
  return cells_to_term(cells, size, bits);
}

void shadow_store(const void *address, struct term term) {
  unsigned size = (term.width + 7) / 8;
  cell_t cells[8];
  cells_from_term(cells, size, term);
  shadow_write(address, cells, size);
}
