/* No types are known here. An object is shown as the texts and the numbers other than 0 that it
 * holds, with each block that it points to in braces: {3, {"name"}, 0.5}. */
#include "runtime/boundary/sides.h"

#include "runtime/arch/machine.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <inttypes.h>
#include <stdio.h>

__attribute__((weak)) const char *__asan_locate_address(void *address, char *name, size_t name_size,
                                                        void **region, size_t *region_size);
__attribute__((weak)) void *__asan_region_is_poisoned(void *address, size_t size);

/* What ASan fills a new block with. */
#define UNWRITTEN UINT32_C(0xbebebebe)

enum {
  WORD = sizeof(uint64_t),
  STRING_BYTES = 4 * WORD, /* libstdc++'s: a pointer, a size, and room for a short text */
  MIN_INLINE_TEXT = 3,     /* fewer printable bytes in a row may well be a number */
  DOUBLE_BIAS = 1023,
  DOUBLE_EXPONENTS = 200, /* a word whose exponent is nearer to 0 is taken for a double */
};

static bool is_readable(uint64_t address, size_t size) {
  return size <= RUNTIME_SIDE_MAX_BYTES &&
         (!__asan_region_is_poisoned || !__asan_region_is_poisoned((void *)address, size));
}

/* Not strnlen, for which a traced run has a model. */
static size_t text_size(const volatile char *text, size_t limit) {
  size_t size = 0;
  while (size < limit && text[size])
    size++;
  return size;
}

bool side_open(struct side *side) {
  if (side->form == SIDE_NUMBER) return true;
  if (side->value <= UINT16_MAX) return side->form == SIDE_BYTES && !side->size;
  const uint64_t *words = (const void *)side->value;
  const uint8_t *bytes = (const void *)side->value;
  if (side->form == SIDE_TEXT)
    *side = (struct side){SIDE_BYTES, side->value, text_size((const char *)bytes, side->size)};
  else if (side->form == SIDE_STRING)
    *side = (struct side){SIDE_BYTES, words[0], words[1]};
  else if (side->form == SIDE_LIBCXX_STRING && bytes[0] & 1) /* the mark of a long one */
    *side = (struct side){SIDE_BYTES, words[2], words[1]};
  else if (side->form == SIDE_LIBCXX_STRING)
    *side = (struct side){SIDE_BYTES, side->value + 1, bytes[0] >> 1};
  return side->form == SIDE_OBJECT || is_readable(side->value, side->size);
}

bool sides_are_equal(const struct side sides[2]) {
  if (sides[0].form == SIDE_NUMBER) return sides[0].value == sides[1].value;
  const volatile char *left = (const void *)sides[0].value, *right = (const void *)sides[1].value;
  if (sides[0].size != sides[1].size) return false;
  for (size_t i = 0; i < sides[0].size; i++)
    if (left[i] != right[i]) return false;
  return true;
}

struct block {
  const uint8_t *start; /* of the whole of it */
  size_t left;          /* from the address that was asked about */
  bool is_global, is_heap;
};

struct describer {
  struct property_log *log;
  struct side_value *value;
  bool needs_comma;
  const uint8_t *visited[2 * RUNTIME_SIDE_MAX_BLOCKS];
  size_t visited_count, first_own; /* those before `first_own` are the other side's */
};

static void add(struct describer *describer, const void *bytes, size_t size) {
  struct side_value *value = describer->value;
  size_t at = value->size < SIDE_SHOWN_BYTES ? value->size : SIDE_SHOWN_BYTES;
  size_t kept = size < SIDE_SHOWN_BYTES - at ? size : SIDE_SHOWN_BYTES - at;
  if (!size) return;
  value->hash = hash_bytes(bytes, size, value->hash);
  memcpy(value->shown + at, bytes, kept);
  value->size = at + kept;
}

static void add_item(struct describer *describer, const char *text) {
  if (describer->needs_comma) add(describer, ", ", 2);
  add(describer, text, strlen(text));
  describer->needs_comma = true;
}

static void add_text(struct describer *describer, const void *text, size_t size) {
  add_item(describer, "\"");
  add(describer, text, size);
  add(describer, "\"", 1);
  describer->value->is_blank &= !size;
}

static void add_integer(struct describer *describer, int64_t number) {
  char text[24];
  snprintf(text, sizeof text, "%" PRId64, number);
  add_item(describer, text);
  describer->value->is_blank &= number == 0 || number == -1;
}

static bool add_double(struct describer *describer, uint64_t word) {
  unsigned exponent = word >> 52 & 0x7ff;
  bool is_special = exponent == 0x7ff && !(word << 13);
  if (!is_special && exponent - (DOUBLE_BIAS - DOUBLE_EXPONENTS) > 2 * DOUBLE_EXPONENTS)
    return false;
  double number;
  char text[32];
  memcpy(&number, &word, sizeof number);
  snprintf(text, sizeof text, "%.17g", number);
  add_item(describer, text);
  describer->log->has_nan |= is_special;
  describer->value->is_blank = false;
  return true;
}

/* Its `start` is null unless the address lies in a live object. */
static struct block block_at(uint64_t address) {
  uint8_t *start = NULL;
  size_t size = 0;
  if (!__asan_locate_address || address <= UINT16_MAX || address >> ARCH_ADDRESS_BITS)
    return (struct block){0};
  const char *kind = __asan_locate_address((void *)address, NULL, 0, (void **)&start, &size);
  if (!start || address - (uintptr_t)start >= size) return (struct block){0};
  size_t left = (uintptr_t)start + size - address;
  const uint8_t *end = __asan_region_is_poisoned((void *)address, left); /* a vector's spare room */
  if (end) left = (uintptr_t)end - address;
  return (struct block){left ? start : NULL, left, strcmp(kind, "global") == 0,
                        strcmp(kind, "heap") == 0};
}

static size_t printable_size(const uint8_t *bytes, size_t size) {
  size_t count = 0;
  while (count < size && ((bytes[count] >= ' ' && bytes[count] <= '~') || bytes[count] == '\n'))
    count++;
  return count < size && !bytes[count] ? count : 0;
}

static bool add_string(struct describer *describer, const uint8_t *at, size_t left) {
  uint64_t words[2];
  if (left < STRING_BYTES) return false;
  memcpy(words, at, sizeof words);
  bool is_short = words[0] == (uintptr_t)at + sizeof words;
  struct block block = is_short ? (struct block){.left = sizeof words} : block_at(words[0]);
  if ((!is_short && (!block.is_heap || (uintptr_t)block.start != words[0])) ||
      words[1] >= block.left || ((const char *)words[0])[words[1]] ||
      (!is_short && text_size((const char *)words[0], block.left) != words[1]))
    return false;
  add_text(describer, (const void *)words[0], words[1]);
  return true;
}

static bool visit(struct describer *describer, struct block block) {
  for (size_t i = describer->visited_count; i-- > 0;) {
    if (describer->visited[i] != block.start) continue;
    if (i >= describer->first_own) return false;
    describer->log->sides_share |= block.is_heap;
    break;
  }
  if (describer->visited_count - describer->first_own >= RUNTIME_SIDE_MAX_BLOCKS) return false;
  describer->visited[describer->visited_count++] = block.start;
  return true;
}

static void add_fields(struct describer *describer, const uint8_t *bytes, size_t size);

/* A block of exactly a text's size may hold any bytes; a larger one, only printable ones. So may
 * the address that a table starts with. */
static void add_block(struct describer *describer, const uint8_t *bytes, struct block block) {
  size_t size = text_size((const char *)bytes, block.left);
  uint64_t first = 0;
  if (block.left >= WORD) memcpy(&first, bytes, WORD);
  if (!block_at(first).start &&
      (size + 1 == block.left || printable_size(bytes, block.left) >= MIN_INLINE_TEXT))
    add_text(describer, bytes, size);
  else if (block.left % sizeof(uint32_t))
    add_text(describer, bytes, block.left);
  else if (!block.is_global && visit(describer, block))
    add_fields(describer, bytes, block.left);
}

/* Returns how many bytes it has dealt with. */
static size_t add_field(struct describer *describer, const uint8_t *at, size_t left) {
  if (add_string(describer, at, left)) return STRING_BYTES;
  uint64_t word = 0;
  size_t size = left < WORD ? left : WORD;
  memcpy(&word, at, size);
  struct block block = block_at(word);
  if (block.start) {
    add_block(describer, (const uint8_t *)word, block);
    return WORD;
  }
  /* The address of code, or of the end of a block. */
  if (word >> (ARCH_ADDRESS_BITS - 3) && !(word >> ARCH_ADDRESS_BITS)) return WORD;
  size_t text = printable_size(at, left);
  if (text >= MIN_INLINE_TEXT) {
    add_text(describer, at, text);
    return (text + WORD) / WORD * WORD;
  }
  if (word >> 32 != UNWRITTEN && add_double(describer, word)) return WORD;
  for (; word; word >>= 32)
    if ((uint32_t)word && (uint32_t)word >> 8 != UNWRITTEN >> 8)
      add_integer(describer, (int32_t)word);
  return size;
}

static void add_fields(struct describer *describer, const uint8_t *bytes, size_t size) {
  add_item(describer, "{");
  describer->needs_comma = false;
  for (size_t at = 0; at < size && at < SIDE_SHOWN_BYTES;)
    at += add_field(describer, bytes + at, size - at);
  add(describer, "}", 1);
  describer->needs_comma = true;
}

static void add_object(struct describer *describer, struct side side) {
  struct block block = block_at(side.value);
  if (side.size && side.size < block.left) block.left = side.size;
  if (block.start && visit(describer, block))
    add_fields(describer, (const uint8_t *)side.value, block.left);
}

void sides_describe(const struct side sides[2], struct property_log *log) {
  struct describer describer = {.log = log};
  log->sides_share = log->has_nan = false;
  for (int i = 0; i < 2; i++) {
    struct side_value *value = describer.value = &log->sides[i];
    value->hash = value->size = 0;
    value->is_text = sides[i].form == SIDE_BYTES;
    value->is_number = sides[i].form == SIDE_NUMBER;
    value->is_blank = !value->is_text || !sides[i].size;
    describer.needs_comma = false;
    describer.first_own = describer.visited_count;
    if (value->is_text)
      add(&describer, (const void *)sides[i].value, sides[i].size);
    else if (value->is_number)
      add_integer(&describer, (int64_t)sides[i].value);
    else
      add_object(&describer, sides[i]);
  }
}
