/* Which objects lead to which. Any word that points into a live object is taken for a pointer. */
#pragma once

#include "model/memory.h"
#include "support/table.h"

/* Adds the object at this address and all that it leads to, at the memory's present moment. The
 * keys are the addresses of their struct objects. A value that is less than `mark` is raised to it.
 */
void reach_add(struct table *reached, const struct memory *memory, uint64_t address, uint64_t mark);

bool reach_leads_to(const struct memory *memory, uint64_t address, const struct object *object);

/* Whether one of the object's words points into an object. */
bool reach_holds_address(const struct memory *memory, const struct object *object);

static inline bool object_is_library_block(const struct object *object) {
  return object && object->made_by_library && object->storage == STORAGE_HEAP;
}
