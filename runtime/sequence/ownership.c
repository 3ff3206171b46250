#include "runtime/sequence/ownership.h"

static struct block_set *held;

void ownership_prepare(void) { held = heap_table(sizeof *held); }

static bool is_old_and_live(const struct passed *passed) {
  return !passed->is_fresh && passed->object->block && !passed->object->is_dead;
}

/* A root lives whether or not another object holds it. */
static bool is_root(const struct known_object *object) {
  return !object->is_dead && object->block && (object->references || !object->is_held);
}

static bool stores(struct passed *holder, const struct passed *passed) {
  block_t block = passed->object->block;
  return holder != passed && !passed_is_const(holder) && !holder->object->is_dead &&
         !set_has(&holder->before, block) && set_has(passed_after(holder), block);
}

bool ownership_links_changed(struct watched_call *call) {
  EACH_PASSED (holder, call)
    EACH_PASSED (passed, call)
      if (holder != passed && is_old_and_live(holder) && is_old_and_live(passed) &&
          !passed_is_const(holder) &&
          set_has(&holder->before, passed->object->block) !=
              set_has(passed_after(holder), passed->object->block))
        return true;
  return false;
}

static void give_up_reference(struct known_object *object) {
  if (object->references) object->references--;
  object->is_held = true;
}

static bool has_other_holder(const struct known_object *object, const struct known_object *holder) {
  EACH_OBJECT (root)
    if (is_root(root) && root->block != object->block && reach_finds(root->block, object->block) &&
        !reach_finds(root->block, holder->block))
      return true;
  return false;
}

static bool closes_cycle(const struct passed *holder, const struct passed *passed) {
  block_t block = holder->object->block;
  return !holder->is_fresh && (block == passed->object->block || set_has(&passed->before, block));
}

/* Of two objects that now point to each other, the earlier argument holds the later one, which has
 * a mere link to its parent. Fresh storage comes last. */
static bool is_parent_link(struct passed *holder, struct passed *passed) {
  return (holder > passed || holder->is_fresh) && stores(passed, holder);
}

static bool follow_store(struct watched_call *call, struct passed *holder, struct passed *passed) {
  struct known_object *object = passed->object;
  if (closes_cycle(holder, passed)) {
    call->effects |= STEP_CLOSES_CYCLE;
    *call->doubts |= STEP_OVERWRITES;
    return passed->count_change == 1 && holder->object->block != object->block;
  }
  if (passed_is_const(passed) || is_parent_link(holder, passed)) return true;
  if (passed->count_change == 1) return true;
  if (!passed->was_owned && !holder->is_fresh && has_other_holder(object, holder->object))
    return false;
  object->is_lent = holder->is_fresh && object->references == 1;
  give_up_reference(object);
  return true;
}

/* Only a call that has nothing else to do is taken to hand out a reference. */
static void follow_counter(struct watched_call *call, const struct passed *passed) {
  struct known_object *object = passed->object;
  if (object->is_storage || heap.changes.kept || heap.changes.freed_any) return;
  if (passed->count_change == 1 && call->function->slot_count == 1 &&
      object->references < UINT8_MAX)
    object->references++;
  if (passed->count_change == -1 && (passed != call->passed || call->function->slot_count == 1) &&
      (object->references > 1 || object->is_shared))
    give_up_reference(object);
}

/* A static object cannot be searched, so it is taken to keep what it is given. */
static void follow_static_holder(struct watched_call *call, const struct passed *passed) {
  const struct passed *first = call->passed;
  if (!first->object->block && !passed_is_const(first) && !passed_is_const(passed) &&
      passed->object->references && !passed->object->is_storage && passed->count_change != 1)
    passed->object->references--;
}

static void release(struct watched_call *call, const struct passed *passed) {
  struct known_object *object = passed->object;
  if (!passed->was_owned) *call->doubts |= STEP_FREES_BORROWED;
  if (object->references) object->references--;
  if (object->references && !(passed->slot->flags & SLOT_DELETES)) return;
  EACH_OBJECT (other)
    other->is_dead |= other->address == object->address;
}

bool ownership_follow_arguments(struct watched_call *call) {
  bool any_stored = false, any_freed = false;
  EACH_PASSED (passed, call) {
    if (passed->slot->flags & (SLOT_RELEASES | SLOT_DELETES | SLOT_MOVES)) {
      release(call, passed);
      continue;
    }
    any_freed |= passed != call->passed && heap_is_freed(passed->object->block);
    if (!is_old_and_live(passed)) continue;
    bool is_stored = false;
    EACH_PASSED (holder, call) {
      if (is_stored || !stores(holder, passed)) continue;
      if (!follow_store(call, holder, passed)) return false;
      is_stored = any_stored = true;
      passed->object->is_shared |= passed->count_change == 1;
    }
    if (!is_stored) follow_counter(call, passed);
    follow_static_holder(call, passed);
    if (!passed_is_const(passed)) passed->object->met_in = heap.call;
  }
  /* A call that replaces one object with another expects the first to be in its place. */
  if (any_stored && any_freed) *call->doubts |= STEP_FREES_BORROWED;
  return true;
}

static bool is_reached_now(struct watched_call *call, block_t block) {
  EACH_PASSED (passed, call)
    if (passed->knows_after ? passed->object->block == block || set_has(&passed->after, block)
                            : reach_finds(passed->object->block, block))
      return true;
  return false;
}

static bool was_reached(struct watched_call *call, block_t block) {
  EACH_PASSED (passed, call)
    if (set_has(&passed->before, block)) return true;
  return false;
}

/* A new object that points to an argument may free it in the end, as a wrapper does. One that
 * points to a const argument of its own type puts that in two structures at once. */
static void lend_arguments(struct watched_call *call, const struct known_object *result) {
  EACH_PASSED (passed, call) {
    struct known_object *object = passed->object;
    bool is_const = passed_is_const(passed);
    if (!is_old_and_live(passed) || passed->count_change == 1 ||
        (is_const ? object->type != result->type : !object->references) ||
        !reach_finds(result->block, object->block))
      continue;
    if (is_const) {
      *call->doubts |= STEP_KEEPS_BORROWED;
      continue;
    }
    object->is_lent = object->references == 1;
    give_up_reference(object);
  }
}

static bool is_in_other_result(const struct watched_call *call, const struct known_object *object) {
  for (uint32_t i = handles.count; i > 0 && handles.items[i - 1].step == call->step; i--)
    if (reach_finds(handles.items[i - 1].object->block, object->block)) return true;
  return false;
}

static struct known_object *add_object(struct watched_call *call, uintptr_t address, uint16_t type,
                                       unsigned flags) {
  struct known_object *object = handles_add_object(address, type);
  if (!object->block) return object;
  handles_set_table(object);
  object->is_held = is_reached_now(call, object->block) || is_in_other_result(call, object);
  bool is_made = flags & (RESULT_IS_NEW | RESULT_IS_STORAGE);
  if (is_made || (heap_is_new(object->block) && !object->is_held && !(flags & RESULT_IS_CONST))) {
    object->references = !object->is_held;
    object->is_new = flags & RESULT_IS_NEW;
    object->is_storage = flags & RESULT_IS_STORAGE;
    if (object->is_new) handles_set_view(object);
    if (object->references) lend_arguments(call, object);
  }
  return object;
}

static bool add_result(struct watched_call *call, unsigned output, uintptr_t address, uint16_t type,
                       unsigned flags) {
  block_t block = heap_find(address);
  if (address <= UINT16_MAX || address > INTPTR_MAX)
    return false;                                     /* null, or a code for an error */
  if (!block && heap_find(address - 1)) return false; /* the end of an array */
  if (heap_is_freed(block)) {
    /* We have released what the library had only lent to us. */
    if (heap.blocks[block].freed_in != heap.call) *call->doubts |= STEP_FREES_BORROWED;
    return false;
  }
  struct known_object *object = handles_object_at(address, type);
  if (!object) object = add_object(call, address, type, flags);
  bool is_unlinked = !object->references && was_reached(call, object->block) &&
                     !is_reached_now(call, object->block);
  object->is_held |= is_unlinked;
  if (!(flags & RESULT_IS_CONST)) object->met_in = heap.call;
  handles_add(
      (struct handle){object, type, call->step, output, .is_const = flags & RESULT_IS_CONST});
  return is_unlinked;
}

bool ownership_add_results(struct watched_call *call) {
  const struct driver_function *function = call->function;
  if (call->has_thrown) return false;
  bool any_unlinked =
      function->result_type &&
      add_result(call, 0, call->result, function->result_type, function->result_flags);
  for (uint32_t i = 0; !call->has_failure && i < function->slot_count; i++) {
    const struct slot *slot = &function->slots[i];
    if (slot->kind != SLOT_OUT || !slot->type || !call->slots[i] ||
        heap_is_freed(heap_find(call->slots[i])))
      continue;
    any_unlinked |= add_result(call, i + 1, *(const uintptr_t *)call->slots[i], slot->type,
                               slot->flags & SLOT_CONST ? RESULT_IS_CONST : 0);
  }
  return any_unlinked;
}

static bool depends_on_holder(const struct known_object *object) {
  return !object->is_dead && object->block && !is_root(object);
}

static void hold(const struct known_object *root) {
  if (set_has(held, root->block)) return;
  set_add(held, root->block);
  reach_add(held, root->block);
}

static void take_back(struct watched_call *call, struct known_object *object) {
  EACH_PASSED (passed, call)
    if (passed->object == object && !passed->was_owned && !object->is_lent)
      *call->doubts |= STEP_KEEPS_BORROWED;
  object->references = 1;
  object->is_held = object->is_lent = false;
  hold(object);
}

void ownership_settle_borrowed(struct watched_call *call) {
  bool any = false;
  EACH_OBJECT (object)
    any |= depends_on_holder(object);
  if (!any) return;
  set_clear(held);
  EACH_OBJECT (object)
    if (is_root(object)) hold(object);
  EACH_OBJECT (object)
    if (depends_on_holder(object) && !set_has(held, object->block) &&
        (object->is_lent || object->met_in == heap.call))
      take_back(call, object);
  EACH_OBJECT (object)
    if (depends_on_holder(object) && !set_has(held, object->block)) object->is_dead = true;
}
