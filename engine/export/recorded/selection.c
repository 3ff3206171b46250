#include "engine/export/recorded/selection.h"

#include "engine/export/recorded/reach.h"
#include "roles/names.h"
#include "support/tuning.h"

#include <string.h>
#include <sys/param.h>

struct selector {
  const struct recording *recording;
  struct memory *memory;
  struct selection selection;
  bool is_thorough;
  /* These have a call_use: for the objects that selected calls get as arguments, and for those
   * addresses among them that the call which made the object did not return. */
  struct table passed, sought;
  struct table initialised; /* objects whose earlier past does not matter */
  struct table sites;       /* of the calls that need be there only once */
  size_t setup_count, side_count;
};

/* The pass records each under the name "~". */
bool call_is_destructor(const struct call *call) {
  return call->callee == debuginfo_callee_hash("~") ||
         (call->function && *call->function->name == '~');
}

bool call_changes_memory(const struct recording *recording, size_t index) {
  for (size_t i = recording_call(recording, index)->before; i < recording->results[index].after;
       i++) {
    const struct memory_change *change = &recording->program->memory.changes.items[i];
    if (change->object->storage == STORAGE_HEAP || (change->from && change->to)) return true;
  }
  return false;
}

bool name_releases(const char *name) {
  return part_in(name, strlen(name),
                 "*free* *destroy* *delete* *release* *close* *dispose* *decref* *unref* *cleanup* "
                 "*fini *finalize *deinit* *uninit* *_del");
}

static bool releases(const struct call *call) {
  return call_is_destructor(call) ||
         (call->function && call->function->kind == FUNCTION_FREE && call->arguments.count == 1 &&
          name_releases(call->function->name));
}

static bool initialises(const struct call *call, const struct object *object) {
  if (call->result_address) return call->result_address == object->address;
  const char *name = call->function ? call->function->name : "";
  return call->arguments.count && call->arguments.items->words[0] == object->address &&
         !releases(call) && part_in(name, strlen(name), "*init* *create* *open* *setup* *_new*");
}

static void raise_to(struct table *uses, uint64_t key, enum call_use use) {
  uint64_t *old = table_at(uses, key);
  if (*old < use) *old = use;
}

static void want_address(struct selector *selector, uint64_t address, enum call_use use) {
  const struct object *object = memory_object_at(selector->memory, address);
  if (!object) return;
  reach_add(&selector->selection.objects, selector->memory, address, use);
  raise_to(&selector->passed, (uintptr_t)object, use);
  if (object->made_by_library && selector->recording->results[object->made_by].value != address)
    raise_to(&selector->sought, address, use);
}

/* Leaves the memory at the call's start. */
static void take(struct selector *selector, size_t index, enum call_use use) {
  const struct call *call = recording_call(selector->recording, index);
  selector->selection.calls[index].use = use;
  memory_seek(selector->memory, call->before);
  VEC_EACH (argument, &call->arguments)
    for (size_t i = 0; i < COUNT_OF(argument->words); i++)
      want_address(selector, argument->words[i], use);
}

static uint32_t case_of(const struct call *call) {
  uint32_t serial = 0;
  VEC_EACH (frame, &call->frames)
    if (frame->is_case) serial = frame->serial;
  return serial;
}

/* What earlier test cases left in global variables is no part of this one. */
static bool matters(const struct selector *selector, size_t index,
                    const struct memory_change *change) {
  const struct recording *recording = selector->recording;
  const struct object *object = change->object;
  if (!table_get(&selector->selection.objects, (uintptr_t)object) ||
      table_get(&selector->initialised, (uintptr_t)object))
    return false;
  if (object->storage == STORAGE_HEAP) return true;
  return change->from && change->to &&
         (object->storage == STORAGE_STACK || index >= recording->program->input_call ||
          case_of(recording_call(recording, index)) ==
              case_of(recording_call(recording, selector->selection.subject)));
}

/* The call's first change that matters from this moment on, or null. */
static const struct memory_change *next_change(const struct selector *selector, size_t index,
                                               size_t moment) {
  for (; moment < selector->recording->results[index].after; moment++)
    if (matters(selector, index, &selector->memory->changes.items[moment]))
      return &selector->memory->changes.items[moment];
  return NULL;
}

#define EACH_CHANGE(change, selector, index)                                                       \
  for (const struct memory_change *(change) =                                                      \
           next_change(selector, index, recording_call((selector)->recording, index)->before);     \
       (change);                                                                                   \
       (change) = next_change(selector, index, (change) + 1 - (selector)->memory->changes.items))

/* How much the draft needs an object that the call brings into being. */
static enum call_use use_as_maker(struct selector *selector, size_t index) {
  enum call_use use = CALL_UNUSED;
  EACH_CHANGE (change, selector, index) {
    uintptr_t key = (uintptr_t)change->object;
    if (!change->from) use = MAX(use, (enum call_use)table_get(&selector->passed, key));
    if (!change->from || !initialises(recording_call(selector->recording, index), change->object))
      continue;
    use = MAX(use, (enum call_use)table_get(&selector->selection.objects, key));
    table_add(&selector->initialised, key);
  }
  return use;
}

/* The start of a run of calls that ends with this one, and before which the objects that it changes
 * were as they are now: a row of a table and the reset that follows it. SIZE_MAX if there is none.
 */
static size_t start_of_undone(const struct selector *selector, size_t index) {
  struct table differs = {0};
  size_t differing = 0, start = SIZE_MAX;
  for (size_t back = 0; start == SIZE_MAX && back <= index && back < EXPORT_MAX_UNDONE_CALLS;
       back++) {
    size_t i = index - back;
    EACH_CHANGE (change, selector, i) {
      const struct object *object = change->object;
      uint64_t *was = table_at(&differs, (uintptr_t)object);
      differing -= *was;
      *was = change->from && object->bytes ? memcmp(change->from, object->bytes, object->size) != 0
                                           : change->from != object->bytes;
      differing += *was;
    }
    if (!differing) start = i;
  }
  table_free(&differs);
  return start;
}

enum effect { CHANGES_NOTHING, FILLS_OUTPUT, CHANGES_STATE };

/* An output is a variable such as `&error`, which the next call overwrites. */
static enum effect effect_of(const struct selector *selector, size_t index) {
  const struct call *call = recording_call(selector->recording, index);
  enum effect effect = CHANGES_NOTHING;
  EACH_CHANGE (change, selector, index) {
    const struct object *object = change->object;
    if (object->storage == STORAGE_HEAP || index >= selector->recording->program->input_call ||
        !call->arguments.count || call->arguments.items->words[0] - object->address < object->size)
      return CHANGES_STATE;
    effect = FILLS_OUTPUT;
  }
  return effect;
}

/* Whether each library object that the call gets is one of `objects`. */
static bool gets_only(const struct call *call, const struct table *objects) {
  VEC_EACH (argument, &call->arguments)
    if (object_is_library_block(argument->object) &&
        table_get(objects, (uintptr_t)argument->object) != CALL_NEEDED)
      return false;
  return true;
}

/* A call such as set_strict(1), which changes and returns nothing that we can see. */
static bool sets_state(const struct selector *selector, size_t index) {
  const struct call *call = recording_call(selector->recording, index);
  const struct call_result *result = &selector->recording->results[index];
  if (!call->function || call->function->kind != FUNCTION_FREE || releases(call) ||
      result->end != CALL_RETURNED || call_changes_memory(selector->recording, index) ||
      !call->arguments.count)
    return false;
  const char *name = call->function->name;
  return gets_only(call, &(struct table){0}) &&
         (call->function->result->kind == TYPE_VOID ||
          part_in(name, strlen(name), "set* *_set* *::set* *register* *enable*"));
}

/* The subject does not depend on it, but it may reach goals of its own with the input. */
static bool is_side_call(const struct selector *selector, size_t index) {
  const struct recording *recording = selector->recording;
  const struct call *call = recording_call(recording, index);
  return index >= recording->program->input_call && !recording->injection.function &&
         !recording->request->faults && selector->side_count < EXPORT_MAX_SIDE_CALLS &&
         call->function && !releases(call) &&
         (index == recording->program->input_call || call_changes_memory(recording, index) ||
          call->callee == recording_call(recording, selector->selection.subject)->callee) &&
         gets_only(call, &selector->selection.objects);
}

/* Without a call that frees something, or that gives a needed object its owner, a draft would leak.
 */
static bool decides_ownership(const struct selector *selector, const struct call *call) {
  if (!call->arguments.count) return false;
  const struct value *first = call->arguments.items;
  if (releases(call)) return table_get(&selector->passed, (uintptr_t)first->object) == CALL_NEEDED;
  VEC_EACH (argument, &call->arguments)
    if (argument->object != first->object && object_is_library_block(argument->object) &&
        argument->kind == VALUE_RESULT && argument->type->target &&
        !argument->type->target->is_const &&
        table_get(&selector->passed, (uintptr_t)argument->object) == CALL_NEEDED)
      return true;
  return false;
}

static void consider_changer(struct selector *selector, size_t index, enum effect effect) {
  if (!selector->is_thorough &&
      (effect != CHANGES_STATE || selector->setup_count++ >= EXPORT_MAX_SETUP_CALLS))
    selector->selection.is_trimmed = true;
  else
    take(selector, index,
         decides_ownership(selector, recording_call(selector->recording, index)) ? CALL_NEEDED
                                                                                 : CALL_OPTIONAL);
}

/* Only the last call of each counts. Nothing is dropped from a finding's test once it is drafted.
 */
static void consider_setter(struct selector *selector, size_t index) {
  const struct recording *recording = selector->recording;
  const struct call *call = recording_call(recording, index);
  const struct call *subject = recording_call(recording, selector->selection.subject);
  if (!table_add(&selector->sites, call->callee)) return;
  bool is_near = false;
  VEC_EACH (frame, &subject->frames)
    is_near |= frame->serial == case_of(call);
  if (!selector->is_thorough && (!is_near || recording->request->faults)) {
    selector->selection.is_trimmed = true;
    return;
  }
  selector->selection.calls[index].sets_state = true;
  take(selector, index, CALL_OPTIONAL);
}

/* Returns the index of the earliest call that has been dealt with. */
static size_t consider(struct selector *selector, size_t index) {
  const struct call *call = recording_call(selector->recording, index);
  struct selected_call *selected = &selector->selection.calls[index];
  if (call_is_destructor(call)) return index;
  uint64_t *sought = table_at(&selector->sought, selector->recording->results[index].value);
  enum call_use as_finder = *sought, as_maker = use_as_maker(selector, index);
  enum effect effect = effect_of(selector, index);
  *sought = CALL_UNUSED;
  if (as_maker || as_finder) {
    selected->only_finds = !as_maker && !effect;
    take(selector, index, MAX(as_maker, as_finder));
  } else if (effect) {
    size_t start = start_of_undone(selector, index);
    if (start != SIZE_MAX) return start;
    consider_changer(selector, index, effect);
  } else if (sets_state(selector, index)) {
    consider_setter(selector, index);
  } else if (is_side_call(selector, index) && table_add(&selector->sites, call->site)) {
    selector->side_count++;
    take(selector, index, CALL_OPTIONAL);
  }
  return index;
}

/* A call that gives a number or a text of an object that the subject had. */
static bool shows(const struct selector *selector, size_t index) {
  const struct recording *recording = selector->recording;
  const struct call *call = recording_call(recording, index);
  if (!call->function || !call->arguments.count || recording->results[index].end != CALL_RETURNED)
    return false;
  const struct type *type = call->function->result;
  const struct object *object = call->arguments.items->object;
  return object && table_get(&selector->selection.objects, (uintptr_t)object) &&
         gets_only(call, &selector->selection.objects) &&
         (type_is_number(type) || type->kind == TYPE_STRING ||
          (type->kind == TYPE_POINTER && type_is_byte(type->target)));
}

static void add_showing_calls(struct selector *selector) {
  const struct recording *recording = selector->recording;
  struct selection *selection = &selector->selection;
  const struct call *subject = recording_call(recording, selection->subject);
  if (!subject->function || subject->function->result->kind != TYPE_VOID) return;
  raise_to(&selection->objects,
           (uintptr_t)memory_object_at(selector->memory, subject->result_address), CALL_NEEDED);
  while (selection->last - selection->subject < EXPORT_MAX_SHOWING_CALLS &&
         selection->last + 1 < recording->program->calls.count &&
         shows(selector, selection->last + 1))
    selection->calls[++selection->last].use = CALL_NEEDED;
}

size_t selection_last_call(const struct recording *recording) {
  const struct program *program = recording->program;
  const struct recorded_request *request = recording->request;
  size_t made = program->calls.count - program->input_call;
  bool crashes =
      request->faults && recording->results[program->calls.count - 1].end == CALL_UNFINISHED;
  size_t count = recording->injection.function         ? recording->injection.call
                 : request->breaks_property || crashes ? made
                                                       : request->calls;
  return program->input_call + MAX(MIN(count, made), 1) - 1;
}

static bool compares(const struct call *call) {
  const char *name = call->function ? call->function->name : "";
  return part_in(name, strlen(name), "*operator[=!]= *equal* *compare* *cmp");
}

/* What a last call frees, the draft frees too, after its checks. */
static size_t find_subject(const struct recording *recording) {
  size_t last = selection_last_call(recording), index = last;
  bool crashes = recording->results[last].end == CALL_UNFINISHED;
  if (recording->injection.function) return last;
  while (recording->request->breaks_property && index > recording->program->input_call &&
         compares(recording_call(recording, index)))
    index--;
  while (index > recording->program->input_call &&
         (crashes ? call_is_destructor : releases)(recording_call(recording, index)))
    index--;
  return index;
}

struct selection selection_make(const struct recording *recording, bool is_thorough) {
  size_t subject = find_subject(recording);
  struct selected_call *calls = xcalloc(recording->program->calls.count, sizeof *calls);
  struct selector selector = {recording,
                              &recording->program->memory,
                              {calls, subject, .last = subject},
                              .is_thorough = is_thorough};
  take(&selector, subject, CALL_NEEDED);
  if (recording->request->breaks_property)
    selector.selection.last = selection_last_call(recording);
  else if (!recording->request->faults)
    add_showing_calls(&selector);
  for (size_t i = subject; i > 0;)
    i = consider(&selector, i - 1);
  table_free(&selector.passed);
  table_free(&selector.sought);
  table_free(&selector.initialised);
  table_free(&selector.sites);
  return selector.selection;
}

void selection_free(struct selection *selection) {
  free(selection->calls);
  table_free(&selection->objects);
}
