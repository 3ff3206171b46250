/* Chooses the calls of a program that a test needs, as a program slice does: those that use the
 * changed input, and those that make, use or free the same objects. */
#pragma once

#include "model/observation.h"
#include "model/program.h"
#include "support/table.h"

struct call_selection {
  bool *calls;          /* for each of the program's */
  struct table objects; /* that those calls can reach, by the address of their struct object */
};

/* Selects `count` calls from the input's on, the earlier ones that set up what those use, and the
 * later ones that go on with what the library made. It follows every word that may be an address,
 * so the program must not be typed yet. */
struct call_selection select_calls(struct program *program, const struct observation *observation,
                                   size_t count);

static inline bool selection_reaches(const struct call_selection *selection,
                                     const struct object *object) {
  return table_get(&selection->objects, (uintptr_t)object);
}

void call_selection_free(struct call_selection *selection);
