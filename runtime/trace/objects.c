/* An object whose size has n bits belongs to size class n, and its slot is its start divided by
 * 2^(n-1). Two live objects of one class never have the same quotient, and that of an address
 * inside one is at most two higher. So adding is one store, and finding is three probes a class. */
#include "runtime/trace/objects.h"

#include <link.h>

enum { SLOTS = 1 << 15, CLASS_SPACING = 1021 };

static struct memory_object *slots;
static uint32_t classes_in_use, objects_added;

bool objects_init(void) {
  slots = reserve_pages(SLOTS * sizeof *slots);
  return slots != NULL;
}

/* `shift` is one less than the class. */
static struct memory_object *slot_for(uintptr_t address, unsigned shift, unsigned back) {
  return &slots[((address >> shift) - back + shift * CLASS_SPACING) % SLOTS];
}

void objects_add(const void *start, struct term size, enum storage storage) {
  if (size.bits == 0 || size.bits > INT32_MAX) return;
  unsigned shift = bit_length(size.bits) - 1;
  classes_in_use |= 1U << shift;
  *slot_for((uintptr_t)start, shift, 0) =
      (struct memory_object){(uintptr_t)start, size.bits, size.label, ++objects_added, storage};
}

void objects_remove(const void *start) {
  for (uint32_t classes = classes_in_use; classes; classes &= classes - 1) {
    struct memory_object *object = slot_for((uintptr_t)start, __builtin_ctz(classes), 0);
    if (object->start == (uintptr_t)start) object->size = 0;
  }
}

struct memory_object objects_find(uintptr_t address) {
  struct memory_object newest = {0};
  for (uint32_t classes = classes_in_use; classes; classes &= classes - 1)
    for (unsigned back = 0; back < 3; back++) {
      struct memory_object object = *slot_for(address, __builtin_ctz(classes), back);
      if (address - object.start < object.size && object.serial > newest.serial) newest = object;
    }
  return newest;
}

/* On entry `start` is the address that is sought. */
static int find_segment(struct dl_phdr_info *file, size_t size, void *result) {
  (void)size;
  struct memory_object *found = result;
  for (unsigned i = 0; i < file->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &file->dlpi_phdr[i];
    uintptr_t start = file->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD || found->start - start >= segment->p_memsz) continue;
    *found = (struct memory_object){.start = start,
                                    .size = smaller(segment->p_memsz, UINT32_MAX),
                                    .storage = segment->p_flags & PF_W ? STORAGE_STATIC
                                                                       : STORAGE_CONSTANT};
    return 1;
  }
  return 0;
}

struct memory_object readable_around(uintptr_t address) {
  struct memory_object found = {.start = address};
  if (dl_iterate_phdr(find_segment, &found)) return found;
  return (struct memory_object){.start = address - address % PAGE, .size = PAGE};
}
