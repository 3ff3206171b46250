#include "engine/search/sequences/recorded_steps.h"

#include "engine/search/sequences/recorded_values.h"
#include "support/hash.h"
#include "support/table.h"

#include <fnmatch.h>
#include <string.h>

/* An output of a step, as the test saw it. */
struct output {
  uint32_t step;
  uint8_t number;
  uint16_t type;
  bool is_const, is_released;
  size_t earlier; /* the index plus 1 of the one that had its address before, or 0 */
};

struct transcriber {
  const struct api *api;
  const struct invocation *invocation;
  struct memory *memory;
  struct symbolizer *symbolizer;
  recorded_steps_t steps;
  VEC(struct output) outputs;
  struct table latest;    /* for an object's key, an output's index plus 1 */
  struct table functions; /* for a callee's hash, a function's index plus 1 */
  struct table callees;   /* for the address that an indirect call goes to, its callee's hash */
};

/* The hash that calls of all destructors have; see pass/boundary/calls.c. */
static uint32_t any_destructor(void) { return debuginfo_callee_hash("~"); }

static uint32_t callee_of(struct transcriber *transcriber, const struct call *call) {
  if (!call->pointer) return call->callee;
  uint64_t *callee = table_at(&transcriber->callees, call->pointer);
  if (*callee) return *callee;
  const struct symbol *symbol =
      symbolizer_function_at(transcriber->symbolizer, &transcriber->memory->modules, call->pointer);
  const char *name = symbol ? symbol->linkage_name : "";
  return *callee =
             fnmatch("_ZN*D[012]Ev", name, 0) ? debuginfo_callee_hash(name) : any_destructor();
}

/* The variables of one test case have the addresses of the last one's. */
static uint64_t key_of(const struct transcriber *transcriber, uint64_t address) {
  const struct object *object = memory_object_at(transcriber->memory, address);
  return hash_number(address, object && object->storage == STORAGE_STACK ? (uintptr_t)object : 0);
}

/* Of the last step. */
static void add_output(struct transcriber *transcriber, unsigned number, uint64_t address) {
  uint32_t step = transcriber->steps.count - 1;
  const struct api_function *function = transcriber->steps.items[step].step.function;
  uint16_t type = api_output_type(function, number);
  if (!address || type == NO_TYPE) return;
  uint64_t *latest = table_at(&transcriber->latest, key_of(transcriber, address));
  VEC_PUSH(&transcriber->outputs,
           (struct output){step, number, type, !number && function->result_flags & RESULT_IS_CONST,
                           .earlier = *latest});
  *latest = transcriber->outputs.count;
}

/* A struct and its first member have one address, and a result may be a const view of an object. */
static struct output *find_output(const struct transcriber *transcriber, uint64_t address,
                                  const struct slot *slot) {
  for (size_t at = table_get(&transcriber->latest, key_of(transcriber, address)); at;) {
    struct output *output = &transcriber->outputs.items[at - 1];
    const struct api_function *maker = transcriber->steps.items[output->step].step.function;
    if (api_converts(transcriber->api, output->type, slot->type) &&
        (!output->is_const || slot->flags & SLOT_CONST) &&
        (!(slot->flags & (SLOT_DELETES | SLOT_MOVES)) || !output->number) &&
        (!(slot->flags & SLOT_DELETES) || maker->result_flags & RESULT_IS_NEW))
      return output;
    at = output->earlier;
  }
  return NULL;
}

/* An implicit constructor has no call of its own, and a class of the test's that implements an
 * interface is not the driver's. Our helper for the type makes the object in their place. */
static struct output *make_with_helper(struct transcriber *transcriber, uint64_t address,
                                       const struct slot *slot) {
  VEC_EACH (function, &transcriber->api->functions) {
    size_t count = function->slots.count;
    if (function->uncallable || !function->is_helper || function->result_type != slot->type ||
        !(function->result_flags & RESULT_IS_NEW) || count > 1 ||
        (count && function->slots.items->slot.kind != SLOT_CALLBACK))
      continue;
    VEC_PUSH(&transcriber->steps, (struct recorded_step){.step = step_create(function)});
    add_output(transcriber, 0, address);
    return find_output(transcriber, address, slot);
  }
  return NULL;
}

static bool link_object(struct transcriber *transcriber, const struct recorded_call *call,
                        struct recorded_step *recorded, size_t index) {
  const struct api_slot *wanted = &call->function->slots.items[index];
  const struct slot *slot = &wanted->slot;
  struct sequence_argument *argument = &recorded->step.arguments[index];
  uint64_t address = 0;
  bool is_known = recorded_pointer(call, wanted->location, &address);
  if (address && slot->flags & SLOT_INITIALISES) return true;
  struct output *output = address ? find_output(transcriber, address, slot) : NULL;
  if (address && slot->flags & SLOT_MAY_BE_FRESH && (!output || output->is_released)) return true;
  if (address && !output) output = make_with_helper(transcriber, address, slot);
  if (!output) {
    argument->form = ARGUMENT_NULL;
    return slot->flags & SLOT_NULLABLE && (wanted->is_optional || (is_known && !address));
  }
  output->is_released |= (slot->flags & SLOT_RELEASES) != 0;
  *argument = (struct sequence_argument){ARGUMENT_OBJECT, .output = output->number};
  recorded->sources[index] = output->step;
  return true;
}

static const struct api_function *destructor_for(const struct transcriber *transcriber,
                                                 const struct call *call) {
  const struct api_function *found = NULL;
  if (call->arguments.count != 1) return NULL;
  VEC_EACH (function, &transcriber->api->functions) {
    const struct slot *slot = function->slots.count == 1 ? &function->slots.items->slot : NULL;
    if (function->uncallable || !slot || !(slot->flags & SLOT_DELETES)) continue;
    const struct output *output = find_output(transcriber, call->arguments.items->words[0], slot);
    if (output && (!found || output->type == slot->type)) found = function;
  }
  return found;
}

static const struct api_function *function_of(struct transcriber *transcriber,
                                              const struct call *call) {
  uint32_t callee = callee_of(transcriber, call);
  if (callee == any_destructor()) return destructor_for(transcriber, call);
  size_t number = table_get(&transcriber->functions, callee);
  return number ? &transcriber->api->functions.items[number - 1] : NULL;
}

/* False if the words do not match the function's parameters. `room` receives the address at which
 * the call is to make its result, or 0. */
static bool take_words(struct recorded_call *recorded, const struct call *call, uint64_t *room) {
  const struct api_function *function = recorded->function;
  size_t count = call->arguments.count;
  bool is_cut = count == CALLS_MAX_ARGUMENTS && function->word_count >= count;
  bool has_room = function->gives_record && (is_cut || count == function->word_count + 1U);
  *room = has_room ? call->arguments.items->words[0] : 0;
  for (size_t i = has_room; i < count; i++)
    recorded->words[recorded->word_count++] = call->arguments.items[i].words[0];
  return is_cut || recorded->word_count == function->word_count;
}

static uint64_t pointer_at(const struct memory *memory, uint64_t address) {
  uint64_t pointer = 0;
  const uint8_t *bytes = memory_bytes(memory, address, sizeof pointer);
  if (bytes) memcpy(&pointer, bytes, sizeof pointer);
  return pointer;
}

static void add_outputs(struct transcriber *transcriber, const struct recorded_call *call,
                        const struct step *step, uint64_t result) {
  add_output(transcriber, 0, result);
  for (size_t i = 0; i < call->function->slots.count; i++) {
    const struct api_slot *slot = &call->function->slots.items[i];
    uint64_t address = 0;
    if (step->arguments[i].form == ARGUMENT_DATA &&
        recorded_pointer(call, slot->location, &address))
      add_output(transcriber, i + 1,
                 slot->slot.kind == SLOT_OUT ? pointer_at(call->memory, address) : address);
  }
}

static void transcribe(struct transcriber *transcriber, const struct call *call,
                       const struct call_result *result) {
  memory_seek(transcriber->memory, call->before);
  const struct api_function *function = function_of(transcriber, call);
  struct recorded_call values = {function, transcriber->memory,
                                 .invocation = transcriber->invocation};
  uint64_t room = 0;
  if (!function || result->end == CALL_UNFINISHED || !take_words(&values, call, &room)) return;
  struct recorded_step recorded = {.step = step_create(function)};
  for (size_t i = 0; i < function->slots.count; i++) {
    if (function->slots.items[i].slot.kind != SLOT_OBJECT) {
      recorded.step.arguments[i] = recorded_argument(&values, i);
    } else if (!link_object(transcriber, &values, &recorded, i)) {
      step_free(&recorded.step);
      return;
    }
  }
  VEC_PUSH(&transcriber->steps, recorded);
  if (result->end != CALL_RETURNED) return;
  memory_seek(transcriber->memory, result->after);
  add_outputs(transcriber, &values, &recorded.step,
              function->gives_unique_ptr ? pointer_at(transcriber->memory, room)
              : function->gives_record   ? room
                                         : result->value);
}

recorded_steps_t recorded_steps_of(struct lifted_run *run, const struct api *api,
                                   const struct invocation *invocation,
                                   struct symbolizer *symbolizer) {
  struct transcriber transcriber = {api, invocation, &run->program.memory,
                                    .symbolizer = symbolizer};
  VEC_EACH (function, &api->functions) {
    if (function->uncallable || !function->symbol) continue;
    callee_hashes_t hashes = debuginfo_callee_hashes(function->symbol);
    VEC_EACH (hash, &hashes)
      *table_at(&transcriber.functions, *hash) = function - api->functions.items + 1;
    VEC_FREE(&hashes);
  }
  for (size_t i = 0; i < run->program.calls.count; i++)
    transcribe(&transcriber, &run->program.calls.items[i], &run->observation.results.items[i]);
  VEC_FREE(&transcriber.outputs);
  table_free(&transcriber.latest);
  table_free(&transcriber.functions);
  table_free(&transcriber.callees);
  return transcriber.steps;
}

void recorded_steps_free(recorded_steps_t *steps) {
  VEC_EACH (recorded, steps)
    step_free(&recorded->step);
  VEC_FREE(steps);
}
