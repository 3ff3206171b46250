#include "runtime/sequence/allocator.h"

#include "runtime/sequence/heap.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum {
  FREED_BYTE = 0xdd, /* eight of them are no address */
  /* Past this, freed memory is used again, or a run in place would outgrow its heap. */
  MAX_WITHHELD_BYTES = 32 << 20,
};

#define INTERPOSED EXPORTED __attribute__((weak))
#define NEXT(name) ((__typeof__(&(name)))found(&next.name, #name))

static struct {
  void *malloc, *calloc, *realloc, *free, *memalign, *aligned_alloc, *posix_memalign;
} next;

static size_t withheld_bytes;

static void *found(void **function, const char *name) {
  if (!*function) *function = dlsym(RTLD_NEXT, name);
  return *function;
}

static void on_malloc(const volatile void *block, size_t size) {
  if (heap_is_watched(false)) heap_note_allocation((uintptr_t)block, size);
}

static void on_free(const volatile void *block) {
  if (heap_is_watched(true)) heap_note_free(heap_starting_at((uintptr_t)block));
}

void allocator_start(void) {
  if (heap_has_asan()) __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

/* Otherwise each run would search for those that nothing called before it. */
__attribute__((constructor)) static void find_next(void) {
  (void)NEXT(malloc), (void)NEXT(calloc), (void)NEXT(realloc), (void)NEXT(free);
}

static void fill(void *block, int byte, size_t size) {
  memset(block, byte, size < HEAP_SCANNED_BYTES ? size : HEAP_SCANNED_BYTES);
}

static void *allocated(void *block, size_t size, bool is_zeroed) {
  if (!block || !heap_is_watched(false)) return block;
  if (!is_zeroed) fill(block, HEAP_NEW_BYTE, size);
  heap_note_allocation((uintptr_t)block, size);
  return block;
}

INTERPOSED void *malloc(size_t size) { return allocated(NEXT(malloc)(size), size, false); }

INTERPOSED void *calloc(size_t count, size_t size) {
  return allocated(NEXT(calloc)(count, size), count * size, true);
}

INTERPOSED void *memalign(size_t alignment, size_t size) {
  return allocated(NEXT(memalign)(alignment, size), size, false);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size) {
  return allocated(NEXT(aligned_alloc)(alignment, size), size, false);
}

INTERPOSED int posix_memalign(void **block, size_t alignment, size_t size) {
  int error = NEXT(posix_memalign)(block, alignment, size);
  if (!error) allocated(*block, size, false);
  return error;
}

INTERPOSED void free(void *address) {
  if (!address) return;
  if (heap_is_watched(true)) {
    struct block *block = heap_starting_at((uintptr_t)address);
    if (block && block->is_withheld) abort();
    bool is_live = block && !block->freed_in;
    heap_note_free(block);
    if (is_live && withheld_bytes + block->size <= MAX_WITHHELD_BYTES) {
      withheld_bytes += block->size;
      block->is_withheld = true;
      fill(address, FREED_BYTE, block->size);
      return;
    }
  }
  NEXT(free)(address);
}

INTERPOSED void *realloc(void *old, size_t size) {
  if (!heap_is_watched(old)) return NEXT(realloc)(old, size);
  if (!old) return allocated(NEXT(malloc)(size), size, false);
  void *block = size ? malloc(size) : NULL;
  if (size && !block) return NULL;
  const struct block *known = heap_starting_at((uintptr_t)old);
  size_t old_size = known && !known->freed_in ? known->size : malloc_usable_size(old);
  if (block) memcpy(block, old, old_size < size ? old_size : size);
  free(old);
  return block;
}
