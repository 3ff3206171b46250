#include "engine/export/recorded/releases.h"

#include "engine/export/recorded/reach.h"
#include "engine/export/recorded/source/habits.h"

#include <string.h>
#include <sys/param.h>

static struct holding *holding_named(const struct writer *writer, const char *name) {
  VEC_EACH (holding, &writer->holdings)
    if (holding->name && strcmp(holding->name, name) == 0) return holding;
  return NULL;
}

void releases_hold(struct writer *writer, struct holding holding) {
  struct holding *known = holding_named(writer, holding.name);
  if (!known) {
    VEC_PUSH(&writer->holdings, holding);
  } else if (holding.release) {
    known->release = holding.release;
    known->order = holding.order;
  } else {
    holding.release = known->release;
    holding.order = known->order;
    *known = holding;
  }
}

/* What the test freed in other calls, the draft has not. */
static bool is_freed(const struct writer *writer, const struct object *object) {
  if (object->bytes) return false;
  for (size_t i = 0; i <= writer->selection->last; i++)
    for (size_t at = recording_call(writer->recording, i)->before;
         writer->selection->calls[i].use && at < writer->recording->results[i].after; at++)
      if (writer->memory->changes.items[at].object == object &&
          !writer->memory->changes.items[at].to)
        return true;
  return false;
}

static bool leads_to(const struct writer *writer, const struct holding *from,
                     const struct holding *to) {
  return from->name && from->object && from->object->bytes &&
         reach_leads_to(writer->memory, from->object->address, to->object);
}

static bool has_library_block(const struct writer *writer, const struct object *object) {
  struct table reached = {0};
  reach_add(&reached, writer->memory, object->address, 1);
  bool has = false;
  VEC_EACH (live, &writer->memory->live)
    has |= object_is_library_block(*live) && table_get(&reached, (uintptr_t)*live);
  table_free(&reached);
  return has;
}

/* Of variables that lead to each other, as a tree and its node do, the first is the owner. */
static bool is_owner(const struct writer *writer, const struct holding *holding) {
  if (!holding->object) return false;
  if (!object_is_library_block(holding->object))
    return !holding->object->bytes || has_library_block(writer, holding->object);
  VEC_EACH (other, &writer->holdings)
    if (other != holding && leads_to(writer, other, holding) &&
        (other < holding || !leads_to(writer, holding, other)))
      return false;
  return true;
}

/* The index of the last line that mentions a variable, if all that do may be needless; or 0. If it
 * is followed, the variables that are made from it count too. */
static size_t last_optional_use(const struct draft *draft, const char *name, bool is_followed) {
  size_t last = 0;
  for (size_t i = 0; i < draft->lines.count; i++) {
    const struct draft_line *line = &draft->lines.items[i];
    if (!code_mentions(line->code, name) && !code_mentions(line->declarator, name)) continue;
    if (line->use != GROUP_SETUP) return 0;
    last = MAX(last, i + 1);
    if (!line->name || strcmp(line->name, name) == 0 || !is_followed) continue;
    size_t of_user = last_optional_use(draft, line->name, false);
    if (!of_user) return 0;
    last = MAX(last, of_user);
  }
  return last;
}

/* Whether the object holds one that the needed calls get. */
static bool holds_needed(const struct writer *writer, const struct object *object) {
  struct table reached = {0};
  if (object && object->bytes) reach_add(&reached, writer->memory, object->address, 1);
  bool holds = false;
  VEC_EACH (live, &writer->memory->live)
    holds |= table_get(&reached, (uintptr_t)*live) &&
             table_get(&writer->selection->objects, (uintptr_t)*live) == CALL_NEEDED;
  table_free(&reached);
  return holds;
}

/* A finding may lie in the release, or keep the probe from getting there, so its test has no guess.
 */
static void add_release(struct writer *writer, const struct holding *holding, const char *code) {
  struct draft *draft = writer->draft;
  size_t place =
      holds_needed(writer, holding->object) ? 0 : last_optional_use(draft, holding->name, true);
  draft_begin_group(draft, place                                ? GROUP_SETUP
                           : writer->recording->request->faults ? GROUP_NONE
                                                                : GROUP_RELEASE);
  draft_add(draft, LINE_CODE, "%s", code);
  if (place) draft_move_last(draft, place);
  draft_begin_group(draft, GROUP_NONE);
}

/* A block that no function of the library's is known to free. */
static void guess_release(struct writer *writer, const struct holding *holding) {
  struct draft *draft = writer->draft;
  if (holding->start != holding->object->address) return;
  if (!draft->is_cxx) writer_include(writer, "stdlib.h");
  draft_begin_group(draft, GROUP_RELEASE);
  draft_add(draft, LINE_CODE, draft->is_cxx ? "delete %s;" : "free(%s);", holding->name);
  draft_begin_group(draft, GROUP_NONE);
}

static void release_as_usual(struct writer *writer, const struct holding *holding) {
  const struct recording *recording = writer->recording;
  const struct type *type = holding->type;
  struct draft *draft = writer->draft;
  if (!type->name) return;
  bool is_block = object_is_library_block(holding->object);
  char *usual = recording->syntax ? habits_release(recording->syntax, type->name, is_block,
                                                   holding->address, draft)
                                  : NULL;
  if (usual) {
    add_release(writer, holding, usual);
  } else if (type_is_byte(type) || type->kind == TYPE_VOID) {
    writer_include(writer, "stdlib.h");
    interface_free_text(recording->interface, draft, holding->name);
  } else if ((is_block || !draft->is_cxx) &&
             !interface_release(recording->interface, draft, type->name, holding->address) &&
             is_block) {
    guess_release(writer, holding);
  }
  free(usual);
}

static void release(struct writer *writer, const struct holding *holding) {
  if (!holding->name || (holding->object && is_freed(writer, holding->object))) return;
  if (holding->release)
    add_release(writer, holding, holding->release);
  else if (writer_declares(writer, holding->name) && is_owner(writer, holding))
    release_as_usual(writer, holding);
}

void releases_write_one(struct writer *writer, const char *name) {
  struct holding *holding = holding_named(writer, name);
  if (!holding) return;
  enum group_use use = writer->draft->use;
  release(writer, holding);
  draft_begin_group(writer->draft, use);
}

void releases_forget(struct writer *writer, const char *name) {
  struct holding *holding = holding_named(writer, name);
  if (holding) *holding = (struct holding){0};
}

static int in_order_of_release(const void *a, const void *b) {
  const struct holding *first = *(void *const *)a, *second = *(void *const *)b;
  if (!first->release != !second->release) return first->release ? -1 : 1;
  if (!first->release) return (first < second) - (first > second);
  return (first->order > second->order) - (first->order < second->order);
}

void releases_write(struct writer *writer) {
  VEC(const struct holding *) holdings = {0};
  VEC_EACH (holding, &writer->holdings)
    VEC_PUSH(&holdings, holding);
  VEC_SORT(&holdings, in_order_of_release);
  memory_seek(writer->memory, writer->recording->results[writer->selection->last].after);
  VEC_EACH (holding, &holdings)
    release(writer, *holding);
  VEC_FREE(&holdings);
  draft_begin_group(writer->draft, GROUP_NONE);
  for (size_t i = writer->closing.count; i-- > 0;)
    draft_add(writer->draft, LINE_CODE, "%s", writer->closing.items[i]);
}
