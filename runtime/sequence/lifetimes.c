#include "runtime/sequence/lifetimes.h"

#include "runtime/sequence/ownership.h"
#include "runtime/sequence/storage.h"

/* A larger number is not taken for a count of references. */
enum { MAX_COUNTER = 1 << 16 };

static struct block_set *known, *dangling;

void lifetimes_prepare(void) {
  known = heap_table(sizeof *known);
  dangling = heap_table(sizeof *dangling);
  ownership_prepare();
}

static bool may_change(struct watched_call *call) {
  EACH_PASSED (passed, call)
    if (!passed_is_const(passed) && !passed->is_fresh) return true;
  return false;
}

static bool returns_objects(const struct driver_function *function) {
  for (uint32_t i = 0; i < function->slot_count; i++)
    if (function->slots[i].kind == SLOT_OUT && function->slots[i].type) return true;
  return function->result_type;
}

static void note_head(struct passed *passed) {
  const struct known_object *object = passed->object;
  const struct block *block = &heap.blocks[object->block];
  size_t count = (block->start + block->size - object->address) / sizeof *passed->head;
  if (!object->block || object->address % sizeof *passed->head || passed->is_fresh) count = 0;
  passed->head_count = count < CALL_HEAD_WORDS ? count : CALL_HEAD_WORDS;
  for (unsigned i = 0; i < passed->head_count; i++)
    passed->head[i] = ((const uint32_t *)object->address)[i];
}

static bool are_related(const struct passed *a, const struct passed *b) {
  block_t first = a->object->block, second = b->object->block;
  return first && second &&
         (first == second || set_has(&a->before, second) || set_has(&b->before, first) ||
          sets_meet(&a->before, &b->before));
}

/* Such calls have preconditions that no header states: that the one is the other's child, or not
 * its ancestor, or in no other list. */
static bool is_suspect(struct watched_call *call, const struct passed *passed) {
  if (passed == call->passed || passed->is_fresh || !passed->object->block) return false;
  if (!passed_is_const(passed) && !passed->was_owned) return true;
  for (const struct passed *other = call->passed; other < passed; other++)
    if (!(passed_is_const(passed) && passed_is_const(other)) && are_related(passed, other))
      return true;
  return false;
}

void lifetimes_before(struct watched_call *call) {
  unsigned old_count = 0;
  EACH_PASSED (passed, call)
    old_count += !passed->is_fresh;
  bool needs_reach = may_change(call) && (old_count > 1 || returns_objects(call->function));
  EACH_PASSED (passed, call) {
    const struct known_object *object = passed->object;
    passed->was_owned = object->references;
    passed->knows_after = false;
    note_head(passed);
    passed->content_count =
        object->is_storage && !passed->is_fresh && !passed_is_const(passed)
            ? reach_list_direct(object->block, passed->contents, CALL_MAX_CONTENTS)
            : 0;
    set_clear(&passed->before);
    if (needs_reach) reach_add(&passed->before, object->block);
    passed->is_suspect = is_suspect(call, passed);
    /* In remove(list, node), the node must be that list's, even if it is ours. */
    bool is_removed = passed != call->passed && passed->slot->flags & SLOT_RELEASES;
    if (passed->is_suspect || is_removed) *call->doubts |= STEP_KEEPS_BORROWED;
    if (object->has_failed) *call->doubts |= STEP_USES_FAILED;
  }
}

void lifetimes_at_fault(struct watched_call *call) {
  storage_review_doubt(call);
  if (heap.changes.freed_ours) *call->doubts |= STEP_TAKES_DATA;
  EACH_PASSED (passed, call) {
    block_t block = passed->object->block;
    if (!passed->was_owned && (block ? heap_is_freed(block) : heap.changes.freed_unknown))
      *call->doubts |= STEP_FREES_BORROWED;
  }
}

/* A counter counts references if it is all that has changed in the object. */
static void compare_head(struct passed *passed) {
  unsigned differences = 0;
  int change = 0;
  bool is_freed = heap_is_freed(passed->object->block);
  for (unsigned i = 0; !is_freed && i < passed->head_count; i++) {
    uint32_t before = passed->head[i], now = ((const uint32_t *)passed->object->address)[i];
    if (now == before) continue;
    differences++;
    if (before && now && before < MAX_COUNTER) change = (now == before + 1) - (now == before - 1);
  }
  passed->has_changed = is_freed || differences;
  passed->count_change = differences == 1 ? change : 0;
}

/* Ends the objects that the call has freed, or given back to a pool. */
static bool end_freed_objects(struct watched_call *call) {
  EACH_PASSED (passed, call) {
    struct known_object *object = passed->object;
    if (passed_is_const(passed)) continue;
    /* The call may have pointed it elsewhere. */
    if (object->is_new && passed->has_changed) handles_set_view(object);
    if (object->block && handles_has_ended(object) && (!passed->was_owned || object->is_held))
      *call->doubts |= STEP_FREES_BORROWED;
  }
  bool any = false;
  EACH_OBJECT (object)
    if (!object->is_dead && handles_has_ended(object)) any = object->is_dead = true;
  return any;
}

static void add_with_reach(struct block_set *set, block_t block) {
  if (!block || heap_is_freed(block) || set_has(set, block)) return;
  set_add(set, block);
  reach_add(set, block);
}

/* The library answers for the pointers that it could reach from the call's first object: they may
 * be stale ones that it never follows, and if not, the fault is its own. Any other pointer to what
 * the call freed belongs to a view or an iterator, which must not be used again. */
static bool end_dangling_objects(struct watched_call *call) {
  set_clear(known);
  if (call->passed_count) add_with_reach(known, call->passed->object->block);
  for (block_t block = 1; block < heap.first_new; block++)
    if (heap.blocks[block].freed_in == heap.call) add_with_reach(known, heap.blocks[block].giver);
  bool any = false;
  set_clear(dangling);
  for (block_t block = 1; block < heap.count; block++)
    if (!set_has(known, block) && !heap_is_freed(block) && reach_dangles(block)) {
      set_add(dangling, block);
      any = true;
    }
  if (!any) return false;
  EACH_OBJECT (object) {
    if (object->is_dead) continue;
    set_clear(known);
    add_with_reach(known, object->block);
    object->is_dead = sets_meet(known, dangling);
  }
  return true;
}

static void end_const_results(struct watched_call *call) {
  for (struct handle *handle = handles.items; handle < handles.items + handles.count; handle++) {
    const struct known_object *object = handle->object;
    if (!handle->is_const || handle->is_dead || handle->step == call->step || object->is_dead ||
        !object->block || object->references)
      continue;
    EACH_PASSED (passed, call)
      if (!passed_is_const(passed) && !passed->is_fresh &&
          (passed->object->block == object->block || set_has(passed_after(passed), object->block)))
        handle->is_dead = true;
  }
}

static void settle_suspects(struct watched_call *call, bool has_changed) {
  *call->doubts &= ~STEP_KEEPS_BORROWED;
  EACH_PASSED (passed, call)
    if (passed->is_suspect && has_changed && passed->count_change != 1)
      *call->doubts |= STEP_KEEPS_BORROWED;
}

/* A call that is to take an object over may or may not do so when it fails. Where the heap does not
 * show which, the object is neither used nor destroyed. */
static void abandon_unsure_objects(struct watched_call *call) {
  EACH_PASSED (passed, call)
    if (passed != call->passed && !passed_is_const(passed) &&
        (passed->object->is_storage || passed->count_change == -1))
      passed->object->is_dead = true;
}

bool lifetimes_after(struct watched_call *call) {
  if (heap.changes.freed_ours) *call->doubts |= STEP_TAKES_DATA;
  bool has_changed = heap.changes.freed_old || heap.changes.kept;
  EACH_PASSED (passed, call) {
    compare_head(passed);
    has_changed |= passed->has_changed;
    passed->object->has_failed |=
        call->has_thrown && !call->has_failure && !passed_is_const(passed);
  }
  bool changes_first = call->passed_count && (call->passed->has_changed || heap.changes.kept);
  call->effects = changes_first ? STEP_CHANGES_OBJECT : 0;
  if (!storage_settle_fresh(call)) return false;
  bool any_ended = end_freed_objects(call);
  if (call->has_failure) abandon_unsure_objects(call);
  has_changed |= any_ended || ownership_links_changed(call);
  settle_suspects(call, has_changed);
  if (!ownership_follow_arguments(call)) return false;
  storage_settle_contents(call);
  if (heap.changes.freed_old) any_ended |= end_dangling_objects(call);
  has_changed |= ownership_add_results(call);
  EACH_PASSED (passed, call) {
    any_ended |= passed->object->is_dead;
    if (passed->is_fresh) handles_set_table(passed->object);
  }
  has_changed &= may_change(call);
  if (has_changed) end_const_results(call);
  if (has_changed || any_ended) ownership_settle_borrowed(call);
  return true;
}
