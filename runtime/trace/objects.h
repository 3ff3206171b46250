/* Finds the array or heap block that an address lies in. It is a cache: an object may be forgotten,
 * and a dead local lingers until another takes its place. A wrong answer costs a useless query. */
#pragma once

#include "runtime/trace/term.h"

enum storage { STORAGE_DYNAMIC, STORAGE_STATIC, STORAGE_CONSTANT };

struct memory_object {
  uintptr_t start;
  uint32_t size;      /* 0 for no object */
  label_t size_label; /* of a heap block whose size depends on the input */
  uint32_t serial;
  uint32_t storage;
};

bool objects_init(void);
void objects_add(const void *start, struct term size, enum storage storage) SHARED(objects_add);
void objects_remove(const void *start) SHARED(objects_remove);
struct memory_object objects_find(uintptr_t address);

/* Memory around the address that is certain to be readable: the segment of a loaded file that holds
 * it, or else its page. */
struct memory_object readable_around(uintptr_t address);
