#include "runtime/outcomes/values.h"

#include "runtime/base/raw.h"
#include "support/hash.h"

#include <math.h>

__attribute__((weak)) void *__asan_region_is_poisoned(void *address, size_t size);

enum {
  MAX_READ_BYTES = 1 << 20,
  PIECE_BYTES = 256,
  KNOWN_PAGES = 8,
  STRING_BYTES = 32, /* of a std::string */
  /* In the Itanium ABI, an exception's type_info lies so far before its _Unwind_Exception. */
  EXCEPTION_HEADER_BYTES = 80,
};

static uintptr_t known_pages[KNOWN_PAGES];

void values_forget_pages(void) { memset(known_pages, 0, sizeof known_pages); }

/* The kernel reads the new mask before it finds that the operation is invalid. */
static bool is_mapped(uintptr_t address) {
  uintptr_t page = address / PAGE, *known = &known_pages[page % KNOWN_PAGES];
  if (page && *known != page &&
      RAW(rt_sigprocmask, -1, page * PAGE, NULL, sizeof(uint64_t)) == -EINVAL)
    *known = page;
  return page && *known == page;
}

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* How many of the next few bytes can be read; 0 if the first cannot. */
static size_t readable_piece(uintptr_t address, size_t wanted) {
  if (!is_mapped(address)) return 0;
  size_t size = smaller(smaller(wanted, PIECE_BYTES), PAGE - address % PAGE);
  uintptr_t poisoned =
      __asan_region_is_poisoned ? (uintptr_t)__asan_region_is_poisoned((void *)address, size) : 0;
  return poisoned ? poisoned - address : size;
}

void value_start(struct observed_value *value) { value->flags = value->size = value->rest = 0; }

/* The hash goes byte by byte, since where pieces end depends on addresses. */
void value_append(struct observed_value *value, const void *bytes, size_t size) {
  size_t kept = smaller(size, OUTCOME_VALUE_BYTES - value->size);
  memcpy(value->bytes + value->size, bytes, kept);
  value->size += kept;
  if (kept < size) value->flags |= VALUE_IS_CUT;
  for (const uint8_t *at = (const uint8_t *)bytes + kept; kept < size; kept++)
    value->rest = (value->rest + *at++ + 1) * UINT64_C(0x9e3779b97f4a7c15);
}

void value_finish(struct observed_value *value) {
  if (value->flags & VALUE_IS_UNREADABLE) {
    value->flags = VALUE_IS_UNREADABLE;
    value->size = 0;
  } else if (value->flags & VALUE_IS_CUT) {
    memcpy(value->bytes + value->size, &value->rest, sizeof value->rest);
    value->size += sizeof value->rest;
  }
}

static void append_memory(struct observed_value *value, uintptr_t address, size_t size,
                          bool ends_at_zero) {
  for (size = smaller(size, MAX_READ_BYTES); size;) {
    size_t piece = readable_piece(address, size);
    if (!piece) value->flags |= VALUE_IS_UNREADABLE;
    if (!piece) return;
    const char *zero = ends_at_zero ? memchr((const void *)address, 0, piece) : NULL;
    value_append(value, (const void *)address, zero ? (uintptr_t)zero - address : piece);
    address += piece;
    size = zero ? 0 : size - piece;
  }
}

static uint64_t load(struct observed_value *value, uintptr_t address, size_t size) {
  uint64_t word = 0;
  size = smaller(size, sizeof word);
  for (size_t done = 0, piece = 0; done < size; done += piece) {
    if (!(piece = readable_piece(address + done, size - done))) {
      value->flags |= VALUE_IS_UNREADABLE;
      return 0;
    }
    memcpy((char *)&word + done, (const void *)(address + done), piece);
  }
  return word;
}

static uint64_t load_word(struct observed_value *value, uintptr_t address, size_t index) {
  return load(value, address + index * sizeof(uint64_t), sizeof(uint64_t));
}

static void append_integer(struct observed_value *value, const struct observable *observable,
                           uintptr_t address) {
  unsigned bits = observable->bits ? observable->bits : 8 * observable->size;
  uint64_t word = load(value, address, (observable->shift + bits + 7) / 8) >> observable->shift;
  word <<= 64 - bits;
  word = observable->is_signed ? (uint64_t)((int64_t)word >> (64 - bits)) : word >> (64 - bits);
  value_append(value, &word, sizeof word);
}

static void append_floating(struct observed_value *value, size_t size, uintptr_t address) {
  union {
    uint64_t word;
    float narrow;
    double wide;
  } loaded = {load(value, address, size)};
  double real = size == sizeof(float) ? loaded.narrow : loaded.wide;
  if (isnan(real)) real = NAN;
  value_append(value, &real, sizeof real);
}

static void append_string(struct observed_value *value, uintptr_t address) {
  append_memory(value, load_word(value, address, 0), load_word(value, address, 1), false);
}

static void append_strings(struct observed_value *value, uintptr_t address) {
  uintptr_t at = load_word(value, address, 0);
  uintptr_t end = at + smaller(load_word(value, address, 1) - at, MAX_READ_BYTES);
  for (; at < end && !(value->flags & VALUE_IS_UNREADABLE); at += STRING_BYTES) {
    append_string(value, at);
    value_append(value, "", 1);
  }
}

static void append_observable(struct observed_value *value, const struct observable *observable,
                              uintptr_t address, size_t count) {
  enum observable_kind kind = observable->kind;
  bool has_pointer = kind == OBSERVE_PRESENCE || kind == OBSERVE_TEXT || kind == OBSERVE_VECTOR;
  uintptr_t pointer = has_pointer ? load_word(value, address, 0) : 0;
  switch (kind) {
  case OBSERVE_INTEGER:
    append_integer(value, observable, address);
    break;
  case OBSERVE_FLOATING:
    append_floating(value, observable->size, address);
    break;
  case OBSERVE_PRESENCE:
  case OBSERVE_TEXT:
    if (!pointer) value->flags |= VALUE_IS_NULL;
    if (pointer && kind == OBSERVE_TEXT) append_memory(value, pointer, SIZE_MAX, true);
    break;
  case OBSERVE_CHARS:
  case OBSERVE_ARRAY:
    append_memory(value, address, count * observable->size, kind == OBSERVE_CHARS);
    break;
  case OBSERVE_STRING:
    append_string(value, address);
    break;
  case OBSERVE_VIEW:
    append_memory(value, load_word(value, address, 1), load_word(value, address, 0), false);
    break;
  case OBSERVE_VECTOR:
    append_memory(value, pointer, load_word(value, address, 1) - pointer, false);
    break;
  case OBSERVE_STRINGS:
    append_strings(value, address);
    break;
  }
}

void value_read(struct observed_value *value, const struct observable *observable,
                const uint64_t words[OBSERVED_WORDS]) {
  const uint64_t *word = &words[observable->word];
  known_pages[(uintptr_t)word / PAGE % KNOWN_PAGES] = (uintptr_t)word / PAGE;
  uintptr_t start = observable->is_indirect ? *word : (uintptr_t)word;
  uintptr_t address = start + observable->offset;
  int64_t count =
      observable->count_word ? (int64_t)words[observable->count_word - 1] : observable->count;
  value_start(value);
  if (!start || (observable->flag_offset && !load(value, address + observable->flag_offset, 1)))
    value->flags |= VALUE_IS_NULL;
  else
    append_observable(value, observable, address, count < 0 ? 0 : smaller(count, MAX_READ_BYTES));
  value_finish(value);
}

/* The class of a C++ exception that is thrown for the first time ends in "C++" and a zero. */
void value_read_exception(struct observed_value *value, const void *exception) {
  values_forget_pages();
  value_start(value);
  if ((uint32_t)load_word(value, (uintptr_t)exception, 0) == ('C' << 24 | '+' << 16 | '+' << 8)) {
    uintptr_t type = load_word(value, (uintptr_t)exception - EXCEPTION_HEADER_BYTES, 0);
    append_memory(value, load_word(value, type, 1), SIZE_MAX, true);
  }
  value_finish(value);
}
