#include "engine/search/sequences/mutate.h"

#include "engine/search/sequences/generate.h"

#include <sys/param.h>

/* One child in the making. It has at least one step, except for insert_calls. */
struct change {
  const struct sequence_mutator *mutator;
  sequence_t *sequence;
};

static size_t below(const struct change *change, size_t limit) {
  return rng_below(change->mutator->rng, limit);
}

/* Mostly the last few, which did whatever the sequence was kept for. */
static size_t some_step(const struct change *change) {
  size_t count = change->sequence->count;
  return count - 1 - below(change, below(change, 2) ? count : MIN(count, 3));
}

static void insert_calls(const struct change *change) {
  size_t count = change->sequence->count;
  size_t at = !count || below(change, 2) ? count : some_step(change);
  do
    at = generate_call(change->mutator, change->sequence, at);
  while (!below(change, 3));
}

static void change_argument(const struct change *change) {
  for (int tries = 0; tries < 8; tries++) {
    size_t at = some_step(change);
    struct step *step = &change->sequence->items[at];
    if (!step->function->slots.count) continue;
    size_t index = below(change, step->function->slots.count);
    const struct slot *slot = &step->function->slots.items[index].slot;
    struct sequence_argument *argument = &step->arguments[index];
    if (slot->flags & SLOT_NULLABLE && !below(change, SEQUENCE_NULL_ONE_IN / 2))
      argument->form = ARGUMENT_NULL;
    else if (slot->kind == SLOT_PATH && !below(change, SEQUENCE_NULL_ONE_IN / 2))
      argument->form = below(change, 2) ? ARGUMENT_DIRECTORY : ARGUMENT_NO_FILE;
    else if (slot_has_data(slot))
      value_change(change->mutator, change->sequence, step, index);
    else if (slot->kind == SLOT_OBJECT && !(slot->flags & SLOT_INITIALISES) && !below(change, 3))
      generate_object(change->mutator, change->sequence, at, index);
    else if (slot->kind != SLOT_OBJECT && argument->form == ARGUMENT_NULL)
      argument->form = ARGUMENT_DATA;
    else
      continue;
    return;
  }
}

static void drop_call(const struct change *change) {
  sequence_remove(change->sequence, below(change, change->sequence->count));
}

static void replace_call(const struct change *change) {
  size_t at = some_step(change);
  sequence_remove(change->sequence, at);
  generate_call(change->mutator, change->sequence, at);
}

/* Inserts at `at` a copy of the steps of `from` in [first, end). What they made themselves they
 * make anew; earlier objects keep their numbers. If `from` is the sequence itself, `at` is `end` or
 * later. */
static void insert_copy(const struct change *change, size_t at, const sequence_t *from,
                        size_t first, size_t end) {
  for (size_t i = first; i < end && change->sequence->count < SEQUENCE_MAX_STEPS; i++) {
    struct step step = step_copy(&from->items[i]);
    for (size_t j = 0; j < step.function->slots.count; j++)
      if (step.arguments[j].form == ARGUMENT_OBJECT && step.arguments[j].step >= first)
        step.arguments[j].step += at - first;
    sequence_insert(change->sequence, at + i - first, step);
  }
}

/* Makes loops, such as one that parses an event and emits it, and large containers. */
static void repeat_calls(const struct change *change) {
  size_t end = some_step(change) + 1, first = end - 1 - below(change, MIN(end, 4));
  size_t at = below(change, 4) ? end : change->sequence->count;
  for (size_t times = (size_t)1 << below(change, 1 + below(change, 6)); times > 0; times--)
    insert_copy(change, at, change->sequence, first, end);
}

/* A call moves to just after a later one, with those that use what it made left out. */
static void move_call(const struct change *change) {
  size_t at = some_step(change), count = change->sequence->count;
  insert_copy(change, at + 1 + below(change, count - at), change->sequence, at, at + 1);
  sequence_remove(change->sequence, at);
}

/* Has the steps from `first` on use one of the earlier objects in place of one of their own. */
static void rebind(const struct change *change, size_t first) {
  sequence_t *sequence = change->sequence;
  size_t ours = below(change, first), theirs = first + below(change, sequence->count - first);
  if (below(change, 2)) ours = 0, theirs = first;
  const struct api *api = change->mutator->vocabulary->api;
  for (size_t at = theirs + 1; at < sequence->count; at++)
    for (size_t i = 0; i < sequence->items[at].function->slots.count; i++) {
      struct sequence_argument *argument = &sequence->items[at].arguments[i];
      uint16_t type = api_output_type(sequence->items[ours].function, argument->output);
      if (argument->form == ARGUMENT_OBJECT && argument->step == theirs &&
          api_converts(api, type, sequence->items[at].function->slots.items[i].slot.type))
        argument->step = ours;
    }
}

static void splice(const struct change *change) {
  const struct sequence_mutator *mutator = change->mutator;
  const sequence_t *donor =
      mutator->donor_count ? &mutator->donors[below(change, mutator->donor_count)] : NULL;
  size_t first = change->sequence->count;
  if (!donor || !donor->count || first + donor->count > SEQUENCE_MAX_STEPS) return;
  insert_copy(change, first, donor, 0, donor->count);
  if (below(change, 4)) rebind(change, first);
  if (below(change, 2)) generate_call(mutator, change->sequence, change->sequence->count);
}

static void copy_start(const struct change *change, const sequence_t *from, size_t count) {
  for (size_t i = 0; i < count; i++)
    VEC_PUSH(change->sequence, step_copy(&from->items[i]));
}

static void make_changes(const struct change *change) {
  static void (*const changes[])(const struct change *) = {
      insert_calls,    insert_calls,    insert_calls,    insert_calls,    insert_calls,
      change_argument, change_argument, change_argument, change_argument, change_argument,
      change_argument, change_argument, drop_call,       replace_call,    repeat_calls,
      repeat_calls,    move_call,       splice};
  for (size_t count = 1 + below(change, 1 + below(change, 4)); count > 0; count--)
    (change->sequence->count ? changes[below(change, COUNT_OF(changes))] : insert_calls)(change);
}

/* Stops a test at some call. Most changes would spoil what it has built, so half of the time the
 * new calls only follow. */
static void grow_from_test(const struct change *change, const sequence_t *test) {
  copy_start(change, test, below(change, 2) ? test->count : 1 + below(change, test->count));
  if (below(change, 2)) {
    make_changes(change);
    return;
  }
  do
    generate_call(change->mutator, change->sequence, change->sequence->count);
  while (below(change, 2));
}

void sequence_mutate(const struct sequence_mutator *mutator, const sequence_t *parent,
                     struct bytes *child) {
  const test_sequences_t *tests = &mutator->vocabulary->test_sequences;
  sequence_t sequence = {0};
  struct change change = {mutator, &sequence};
  if (tests->count && !below(&change, SEQUENCE_FROM_TEST_ONE_IN)) {
    grow_from_test(&change, &tests->items[below(&change, tests->count)].steps);
  } else {
    copy_start(&change, parent, below(&change, SEQUENCE_AFRESH_ONE_IN) ? parent->count : 0);
    make_changes(&change);
  }
  if (mutator->vocabulary->borrowings.count && !below(&change, SEQUENCE_BORROW_ONE_IN))
    generate_borrowing(mutator, &sequence);
  sequence_encode(&sequence, child);
  sequence_free(&sequence);
}
