#include "engine/search/sweeps.h"

#include "engine/api/names.h"
#include "engine/search/evaluate.h"
#include "engine/search/sequences/generate.h"
#include "engine/search/sequences/patterns.h"
#include "support/hash.h"

static const char deriving_words[] =
    "detach unlink remove take extract pop copy clone duplicate dup";

/* What keeps the keys of feedback_first_time apart. */
enum sweep { SWEEP_STAIRCASE = 1, SWEEP_CYCLE, SWEEP_PATH, SWEEP_OWN_TEXT, SWEEP_FORMAT };

static uint64_t key_of(enum sweep sweep, uint32_t first, uint32_t second, uint64_t detail) {
  return hash_number((uint64_t)first << 32 | second, hash_number(detail, sweep));
}

static bool is_first(struct task *task, uint64_t key) {
  return feedback_first_time(&task->feedback, key);
}

static struct run run_plain(struct task *task, const sequence_t *sequence) {
  struct bytes bytes = {0};
  sequence_encode(sequence, &bytes);
  struct run run = {.result.outcome = OUTCOME_NOT_RUN};
  uint64_t before = task_meter(task);
  if (bytes.size <= SEQUENCE_MAX_BYTES)
    run = executor_run(task_executor(task), task->target, MODE_PLAIN, &bytes,
                       (struct run_options){0});
  task->work += WORK_PER_FORK + task_work_of_result(task, &run.result, bytes.size);
  task_charge(task, BUDGET_SWEEP, before);
  bytes_free(&bytes);
  return run;
}

static void sanitize(struct task *task, const sequence_t *sequence, uint64_t cost) {
  struct bytes bytes = {0};
  sequence_encode(sequence, &bytes);
  if (bytes.size <= SEQUENCE_MAX_BYTES) evaluate_sanitized(task, BUDGET_SWEEP, &bytes, cost, false);
  bytes_free(&bytes);
}

static const struct api_function *maker_of(const sequence_t *sequence, size_t step) {
  return sequence->items[step_first_object(&sequence->items[step])->step].function;
}

/* Whether the run had no doubts, and a call of the function other than the first had the effect. */
static bool has_effect(const struct run *run, const sequence_t *sequence,
                       const struct api_function *function, enum step_effect effect) {
  bool has = false, is_later = false;
  for (size_t i = 0; run->sequence && i < run->sequence->step_count && i < sequence->count; i++) {
    if (run->sequence->steps[i].doubts & ~STEP_OVERWRITES) return false;
    if (sequence->items[i].function != function) continue;
    has |= is_later && run->sequence->steps[i].effects & effect;
    is_later = true;
  }
  return has && run->result.outcome <= OUTCOME_FAULT;
}

/* A taker that cannot change the object needs one staircase. Any other may add, remove or neither,
 * and may have been given an index that is in range only now and then. */
static void sweep_sizes(struct task *task, const sequence_t *from, size_t adder, size_t taker) {
  const struct step *step = &from->items[taker];
  const struct api_function *adds = from->items[adder].function;
  size_t slot = step_first_object(step) - step->arguments;
  bool may_change = !(step->function->slots.items[slot].slot.flags & SLOT_CONST);
  for (unsigned rise = 1; rise <= 1U + may_change; rise++) {
    uint64_t key = key_of(SWEEP_STAIRCASE, adds->id, step->function->id, rise);
    if (!is_first(task, hash_number(maker_of(from, adder)->id, key))) continue;
    sequence_t stairs = pattern_staircase(from, (struct staircase){adder, taker, rise, rise > 1});
    struct run run = run_plain(task, &stairs);
    if (has_effect(&run, &stairs, adds, STEP_CHANGES_OBJECT) && is_first(task, key))
      sanitize(task, &stairs, run.result.cost);
    sequence_free(&stairs);
  }
}

static void call_each_taker(struct task *task, sequence_t *cycle) {
  const struct api *api = task->target->input->invocation->api;
  struct sequence_argument object = *step_first_object(&cycle->items[cycle->count - 1]);
  uint16_t type = api_output_type(cycle->items[object.step].function, object.output);
  VEC_EACH (function, &api->functions) {
    struct step step;
    if (!step_create_on(api, function, type, object, &step)) continue;
    VEC_PUSH(cycle, step);
    struct run_result result = run_plain(task, cycle).result;
    if (result.outcome == OUTCOME_FAULT || result.outcome == OUTCOME_TOO_SLOW)
      sanitize(task, cycle, result.cost);
    sequence_remove(cycle, cycle->count - 1);
  }
}

static void sweep_cycle(struct task *task, const sequence_t *from, size_t adder) {
  const struct api_function *adds = from->items[adder].function, *makes = maker_of(from, adder);
  if (!is_first(task, key_of(SWEEP_CYCLE, adds->id, makes->id, 0))) return;
  sequence_t cycle = pattern_cycle(from, adder);
  if (cycle.count) {
    struct run run = run_plain(task, &cycle);
    if (has_effect(&run, &cycle, adds, STEP_CLOSES_CYCLE) &&
        is_first(task, key_of(SWEEP_CYCLE, 0, makes->id, 0)))
      call_each_taker(task, &cycle);
  }
  sequence_free(&cycle);
}

static sequence_t copy_up_to(const sequence_t *from, size_t last) {
  sequence_t copy = {0};
  for (size_t i = 0; i <= last; i++)
    VEC_PUSH(&copy, step_copy(&from->items[i]));
  return copy;
}

static struct sequence_argument result_of(size_t step) {
  return (struct sequence_argument){ARGUMENT_OBJECT, step, 0, {0}};
}

/* The sequence ends with a getter. Any other object that a taker needs is the result of `source`.
 */
static void give_text_back(struct task *task, const struct vocabulary *vocabulary,
                           sequence_t *sequence, size_t source) {
  size_t getter = sequence->count - 1;
  VEC_EACH (borrowing, &vocabulary->borrowings) {
    struct step step;
    if (borrowing->getter != sequence->items[getter].function ||
        !step_create_on(vocabulary->api, borrowing->taker,
                        sequence->items[source].function->result_type, result_of(source), &step))
      continue;
    step.arguments[borrowing->object] = result_of(getter - 1);
    step.arguments[borrowing->text] = result_of(getter);
    VEC_PUSH(sequence, step);
    struct run_result result = run_plain(task, sequence).result;
    if (result.outcome == OUTCOME_FAULT) sanitize(task, sequence, result.cost);
    sequence_remove(sequence, getter + 1);
  }
}

/* Whether the last step gives something other than 0, and no step has a doubt. */
static bool gives_result(struct task *task, const sequence_t *sequence) {
  const struct sequence_log *log = run_plain(task, sequence).sequence;
  if (!log || log->step_count != sequence->count) return false;
  for (size_t i = 0; i < log->step_count; i++)
    if (log->steps[i].doubts) return false;
  return log->steps[log->step_count - 1].result;
}

/* Looks for texts in the last result. */
static void try_getters(struct task *task, const struct vocabulary *vocabulary,
                        sequence_t *sequence, size_t source) {
  size_t last = sequence->count - 1;
  const struct api_function *maker = sequence->items[last].function, *getter = NULL;
  VEC_EACH (borrowing, &vocabulary->borrowings) {
    struct step step;
    if (borrowing->getter == getter) continue;
    getter = borrowing->getter;
    if (!step_create_on(vocabulary->api, getter, maker->result_type, result_of(last), &step))
      continue;
    VEC_PUSH(sequence, step);
    if (gives_result(task, sequence) &&
        is_first(task, key_of(SWEEP_OWN_TEXT, maker->id, getter->id, 0)))
      give_text_back(task, vocabulary, sequence, source);
    sequence_remove(sequence, last + 1);
  }
}

/* An object that has a text and is ours to give away was often detached or copied from another. */
static void sweep_own_texts(struct task *task, const struct vocabulary *vocabulary,
                            const sequence_t *from, size_t at) {
  const struct api_function *maker = from->items[at].function;
  uint16_t type = maker->result_type;
  if (!vocabulary->borrowings.count || type == NO_TYPE || at + 4 > SEQUENCE_MAX_STEPS ||
      !is_first(task, key_of(SWEEP_OWN_TEXT, maker->id, 0, rng_below(&task->rng, SWEEP_SOURCES))))
    return;
  sequence_t sequence = copy_up_to(from, at);
  try_getters(task, vocabulary, &sequence, at);
  VEC_EACH (callable, &vocabulary->callables) {
    const struct api_function *function = callable->function;
    struct step step;
    if (function->result_type != type || !name_has(function->name, deriving_words) ||
        !step_create_on(vocabulary->api, function, type, result_of(at), &step))
      continue;
    VEC_PUSH(&sequence, step);
    if (gives_result(task, &sequence)) try_getters(task, vocabulary, &sequence, at);
    sequence_remove(&sequence, at + 1);
  }
  sequence_free(&sequence);
}

static void sweep_paths(struct task *task, const sequence_t *from, size_t at) {
  const struct api_function *function = from->items[at].function;
  for (size_t i = 0; i < function->slots.count; i++) {
    if (function->slots.items[i].slot.kind != SLOT_PATH) continue;
    uint64_t key = key_of(SWEEP_PATH, function->id, i, 0);
    if (!is_first(task, hash_number(at % SWEEP_PATH_PLACES, key))) continue;
    sequence_t changed = copy_up_to(from, at);
    for (int form = ARGUMENT_DIRECTORY; form <= ARGUMENT_NO_FILE; form++) {
      changed.items[at].arguments[i].form = form;
      sanitize(task, &changed, 0);
    }
    sequence_free(&changed);
  }
}

/* Any step that adds to the taker's first object, or SIZE_MAX. */
static size_t some_adder(struct task *task, const sequence_t *sequence, size_t taker) {
  const struct sequence_argument *object = step_first_object(&sequence->items[taker]);
  for (size_t i = 0, start = rng_below(&task->rng, sequence->count); i < sequence->count; i++) {
    size_t at = (start + i) % sequence->count;
    const struct sequence_argument *own = step_first_object(&sequence->items[at]);
    if (own && own->step == object->step && own->output == object->output &&
        step_adds(&sequence->items[at]))
      return at;
  }
  return SIZE_MAX;
}

/* A sequence that was kept for its taker may have nothing that adds, so a few calls are made up. */
static void sweep_object(struct task *task, const struct sequence_mutator *mutator,
                         const sequence_t *from, size_t taker) {
  sequence_t grown = {0};
  size_t adder = some_adder(task, from, taker);
  if (adder == SIZE_MAX &&
      is_first(task, key_of(SWEEP_STAIRCASE, 0, from->items[taker].function->id,
                            rng_below(&task->rng, SWEEP_MADE_UP_TRIES)))) {
    grown = copy_up_to(from, taker);
    from = &grown;
    for (int i = 0; adder == SIZE_MAX && i < SWEEP_MADE_UP_CALLS; i++) {
      generate_call(mutator, &grown, grown.count);
      adder = some_adder(task, from, taker);
    }
  }
  if (adder != SIZE_MAX) {
    sweep_sizes(task, from, adder, taker);
    sweep_cycle(task, from, adder);
  }
  sequence_free(&grown);
}

void sweeps_run(struct task *task, const struct sequence_mutator *mutator) {
  const test_sequences_t *tests = &mutator->vocabulary->test_sequences;
  for (int draws = 0; draws < SWEEP_DRAWS && budgets_allow(&task->budgets, BUDGET_SWEEP); draws++) {
    const sequence_t *from =
        tests->count && draws % 2 ? &tests->items[rng_below(&task->rng, tests->count)].steps
        : mutator->donor_count    ? &mutator->donors[rng_below(&task->rng, mutator->donor_count)]
                                  : NULL;
    if (!from || !from->count) continue;
    size_t at = rng_below(&task->rng, from->count);
    sweep_paths(task, from, at);
    sweep_own_texts(task, mutator->vocabulary, from, at);
    if (step_first_object(&from->items[at]) && !step_releases(&from->items[at]))
      sweep_object(task, mutator, from, at);
  }
}

/* The first overruns a buffer, and the second follows what is no pointer. */
static void try_directives(struct task *task, sequence_t *sequence, struct bytes *data,
                           size_t start, size_t size) {
  static const char *const directives[] = {"%9999d", "%s%s%s%s%s%s%s%s%s%s%s%s"};
  struct bytes original = *data;
  for (size_t i = 0; i < COUNT_OF(directives); i++) {
    *data = bytes_copy(original.data, start);
    bytes_printf(data, "%s", directives[i]);
    bytes_append(data, original.data + start + size, original.size - start - size);
    sanitize(task, sequence, 0);
    bytes_free(data);
  }
  *data = original;
}

static void try_format(struct task *task, sequence_t *sequence, const struct freeze *freeze) {
  size_t at = 1; /* after SEQUENCE_FORMAT */
  VEC_EACH (step, sequence) {
    at += sizeof(struct step_header);
    for (size_t i = 0; i < step->function->slots.count; i++) {
      struct bytes *data = &step->arguments[i].data;
      size_t start = at + sizeof(struct argument_header);
      at = start + data->size;
      if (freeze->offset < start || (size_t)freeze->offset + freeze->size > at ||
          memchr(bytes_text(data), '%', data->size))
        continue;
      uint32_t last = sequence->items[sequence->count - 1].function->id;
      if (is_first(task, key_of(SWEEP_FORMAT, step->function->id, 0, i)) ||
          (budgets_allow(&task->budgets, BUDGET_SWEEP) &&
           is_first(task, key_of(SWEEP_FORMAT, step->function->id, last, i))))
        try_directives(task, sequence, data, freeze->offset - start, freeze->size);
    }
  }
}

void sweeps_try_formats(struct task *task, const struct bytes *traced,
                        const struct trace_copy *trace) {
  sequence_t sequence = {0};
  if (trace->freezes.count &&
      sequence_decode(task->target->input->invocation->api, traced, &sequence))
    VEC_EACH (freeze, &trace->freezes)
      if (freeze->reason == FREEZE_FORMAT && !freeze->is_incidental && freeze->size)
        try_format(task, &sequence, freeze);
  sequence_free(&sequence);
}
