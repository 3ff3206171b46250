#include "engine/export/print/select_calls.h"

#include "engine/debuginfo/abi_x86_64.h"
#include "support/tuning.h"

#include <string.h>

struct selector {
  struct program *program;
  const struct call_result *results;
  struct call_selection selection;
};

/* Adds the objects that a call's arguments lead to. Says whether the library allocated any. */
static bool add_reachable(struct selector *selector, size_t index) {
  const struct call *call = &selector->program->calls.items[index];
  struct memory *memory = &selector->program->memory;
  memory_seek(memory, call->before);
  VEC(uint64_t) pending = {0};
  struct table seen = {0};
  bool library_made = false;
  VEC_EACH (argument, &call->arguments)
    VEC_PUSH(&pending, argument->words[0]);
  while (pending.count) {
    const struct object *object = memory_object_at(memory, pending.items[--pending.count]);
    if (!object || !table_add(&seen, object->address)) continue;
    table_add(&selector->selection.objects, (uintptr_t)object);
    library_made |= object->made_by_library && object->storage == STORAGE_HEAP;
    uint64_t word = 0;
    for (size_t at = 0; at + sizeof word <= object->size; at += sizeof word) {
      memcpy(&word, object->bytes + at, sizeof word);
      if (abi_may_be_address(word)) VEC_PUSH(&pending, word);
    }
  }
  VEC_FREE(&pending);
  table_free(&seen);
  return library_made;
}

/* Global variables do not count. All tests share them, so they are printed as they stand. */
static bool changes_reached_object(const struct selector *selector, size_t index) {
  const struct program *program = selector->program;
  for (size_t i = program->calls.items[index].before; i < selector->results[index].after; i++) {
    const struct object *object = program->memory.changes.items[i].object;
    if (selection_reaches(&selector->selection, object) && object->storage != STORAGE_GLOBAL)
      return true;
  }
  return false;
}

/* A call that is given no object and gives nothing back, such as set_strict(1), can only be there
 * to change the library's own state. */
static bool sets_library_state(const struct selector *selector, size_t index) {
  const struct call *call = &selector->program->calls.items[index];
  const struct call_result *result = &selector->results[index];
  VEC_EACH (argument, &call->arguments)
    if (argument->words[0] + INT32_MAX > UINT32_MAX) return false;
  return result->end == CALL_RETURNED && !result->value && call->before == result->after;
}

/* Another call of the function that took the input starts the test's next case. */
static bool goes_on_with_objects(struct selector *selector, size_t index) {
  const struct call *calls = selector->program->calls.items;
  if (calls[index].callee == calls[selector->program->input_call].callee) return false;
  return add_reachable(selector, index) || changes_reached_object(selector, index);
}

struct call_selection select_calls(struct program *program, const struct observation *observation,
                                   size_t count) {
  bool *selected = xcalloc(program->calls.count, sizeof *selected);
  struct selector selector = {program, observation->results.items, {.calls = selected}};
  for (size_t i = program->input_call; i < program->calls.count; i++) {
    size_t number = i - program->input_call;
    if (number >= count &&
        (number - count >= EXPORT_MAX_LATER_CALLS || !goes_on_with_objects(&selector, i)))
      break;
    selected[i] = true;
    add_reachable(&selector, i);
  }
  struct table setters = {0}; /* only the last call of each counts */
  for (size_t i = program->input_call; i-- > 0;) {
    selected[i] =
        changes_reached_object(&selector, i) ||
        (sets_library_state(&selector, i) && table_add(&setters, program->calls.items[i].callee));
    if (selected[i]) add_reachable(&selector, i);
  }
  table_free(&setters);
  return selector.selection;
}

void call_selection_free(struct call_selection *selection) {
  free(selection->calls);
  table_free(&selection->objects);
}
