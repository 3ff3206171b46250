/* Models of the allocator, and the functions that move and fill memory. */
#include "runtime/models/model.h"
#include "runtime/trace/objects.h"

#include <malloc.h>
#include <wchar.h>

/* The first `kept` bytes have their labels already. */
static void *allocated(char *block, struct term size, size_t kept) {
  if (block && __symsan_shadow.flags) {
    clear_labels(block + kept, size.bits - kept);
    objects_add(block, size, STORAGE_DYNAMIC);
  }
  if (size.label) address_allocate(block, size);
  return block;
}

static void released(void *block) {
  if (block && __symsan_shadow.flags) objects_remove(block);
}

MODEL(void *, malloc, size_t size) {
  struct term bytes = size_argument(take_call(), 0, size);
  return allocated(REAL(malloc)(size), bytes, 0);
}

/* It refuses a product that wraps, so only one factor's own arithmetic can be at fault. */
MODEL(void *, calloc, size_t count, size_t size) {
  struct passed_labels call = take_call();
  struct term bytes =
      term_binary(OP_MUL, size_argument(call, 0, count), size_argument(call, 1, size));
  return allocated(REAL(calloc)(count, size), bytes, 0);
}

MODEL(void *, aligned_alloc, size_t alignment, size_t size) {
  struct term bytes = size_argument(take_call(), 1, size);
  return allocated(REAL(aligned_alloc)(alignment, size), bytes, 0);
}

MODEL(void *, memalign, size_t alignment, size_t size) {
  struct term bytes = size_argument(take_call(), 1, size);
  return allocated(REAL(memalign)(alignment, size), bytes, 0);
}

MODEL(int, posix_memalign, void **block, size_t alignment, size_t size) {
  struct term bytes = size_argument(take_call(), 2, size);
  int error = REAL(posix_memalign)(block, alignment, size);
  if (!error) allocated(*block, bytes, 0);
  return error;
}

/* The old block's shadow outlives it, so its labels can be copied afterwards. */
MODEL(void *, realloc, void *old, size_t size) {
  struct term bytes = size_argument(take_call(), 1, size);
  size_t kept = old && run_has_begun() ? smaller(malloc_usable_size(old), size) : 0;
  char *block = REAL(realloc)(old, size);
  if (block || !size) released(old);
  if (block && block != old) copy_labels(block, old, kept);
  return allocated(block, bytes, kept);
}

MODEL(void, free, void *block) {
  take_call();
  released(block);
  REAL(free)(block);
}

static void moved(struct term to, struct term from, struct term size) {
  if (!run_has_begun()) return;
  note_access(to, size);
  note_access(from, size);
  if (size.label) record_value(size);
  shadow_copy((const void *)to.bits, (const void *)from.bits, size.bits);
}

/* For a function like memcpy, which has moved `count` units and returned `result`. */
static void *after_move(struct passed_labels call, void *to, const void *from, size_t count,
                        size_t unit, void *result) {
  struct term target = pointer_argument(call, 0, to), size = size_argument(call, 2, count);
  if (unit > 1) size = term_with(OP_MUL, size, unit);
  moved(target, pointer_argument(call, 1, from), size);
  return target.label && result == to ? give_pointer(result, target) : result;
}

#define MODEL_MOVE(name, unit)                                                                     \
  MODEL(void *, name, void *to, const void *from, size_t count) {                                  \
    struct passed_labels call = take_call();                                                       \
    return after_move(call, to, from, count, unit, REAL(name)(to, from, count));                   \
  }                                                                                                \
  MODEL(void *, __##name##_chk, void *to, const void *from, size_t count, size_t room) {           \
    struct passed_labels call = take_call();                                                       \
    return after_move(call, to, from, count, unit, REAL(__##name##_chk)(to, from, count, room));   \
  }

MODEL_MOVE(memcpy, 1)
MODEL_MOVE(memmove, 1)
MODEL_MOVE(mempcpy, 1)
MODEL_MOVE(wmemcpy, sizeof(wchar_t))
MODEL_MOVE(wmemmove, sizeof(wchar_t))

MODEL(void, bcopy, const void *from, void *to, size_t size) {
  struct passed_labels call = take_call();
  REAL(bcopy)(from, to, size);
  moved(pointer_argument(call, 1, to), pointer_argument(call, 0, from),
        size_argument(call, 2, size));
}

MODEL(void *, memccpy, void *to, const void *from, int last, size_t size) {
  take_call();
  char *end = REAL(memccpy)(to, from, last, size);
  copy_labels(to, from, end ? (size_t)(end - (char *)to) : size);
  return end;
}

static void filled(struct term to, struct term byte, struct term size) {
  if (!run_has_begun()) return;
  note_access(to, size);
  if (size.label) record_value(size);
  shadow_clear((const void *)to.bits, size.bits);
  if (byte.label) byte = term_extract(byte, 0, 8);
  for (size_t i = 0; byte.label && i < size.bits; i++)
    shadow_store((const uint8_t *)to.bits + i, byte);
}

/* The intrinsic passes the label of a byte, and the function that of an int. */
static void *after_memset(struct passed_labels call, void *to, int value, size_t size) {
  struct term byte = argument(call, 1, value, 8);
  filled(pointer_argument(call, 0, to), byte.label ? byte : argument(call, 1, value, 32),
         size_argument(call, 2, size));
  return to;
}

MODEL(void *, memset, void *to, int value, size_t size) {
  struct passed_labels call = take_call();
  return after_memset(call, REAL(memset)(to, value, size), value, size);
}

MODEL(void *, __memset_chk, void *to, int value, size_t size, size_t room) {
  struct passed_labels call = take_call();
  return after_memset(call, REAL(__memset_chk)(to, value, size, room), value, size);
}

#define MODEL_ZERO(name)                                                                           \
  MODEL(void, name, void *to, size_t size) {                                                       \
    struct passed_labels call = take_call();                                                       \
    REAL(name)(to, size);                                                                          \
    filled(pointer_argument(call, 0, to), constant(0, 8), size_argument(call, 1, size));           \
  }

MODEL_ZERO(bzero)
MODEL_ZERO(explicit_bzero)
