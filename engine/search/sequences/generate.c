#include "engine/search/sequences/generate.h"

/* An output of a step that may be an object. */
struct variable {
  uint8_t step, output;
  uint16_t type;
  bool is_const;
};

enum { MAX_VARIABLES = 256 };

struct variables {
  struct variable all[MAX_VARIABLES];
  size_t count;
};

struct generator {
  const struct sequence_mutator *mutator;
  sequence_t *sequence;
  size_t at;      /* where the next step goes */
  unsigned depth; /* of calls that make an argument for another */
};

static size_t below(const struct generator *generator, size_t limit) {
  return rng_below(generator->mutator->rng, limit);
}

static void forget(struct variables *variables, const struct sequence_argument *argument) {
  for (size_t i = 0; i < variables->count; i++)
    if (variables->all[i].step == argument->step && variables->all[i].output == argument->output)
      variables->all[i].type = NO_TYPE;
}

/* Those before `at` that no step has released. Only a run can tell which of them are alive. */
static void list_variables(const struct generator *generator, struct variables *variables) {
  variables->count = 0;
  for (size_t at = 0; at < generator->at; at++) {
    const struct step *step = &generator->sequence->items[at];
    const struct api_function *function = step->function;
    for (unsigned output = 0; output <= function->slots.count; output++) {
      const struct sequence_argument *argument = output ? &step->arguments[output - 1] : NULL;
      unsigned flags = output ? function->slots.items[output - 1].slot.flags : 0;
      if (argument && argument->form == ARGUMENT_OBJECT &&
          flags & (SLOT_RELEASES | SLOT_DELETES | SLOT_MOVES))
        forget(variables, argument);
      uint16_t type = api_output_type(function, output);
      if (type != NO_TYPE && (!argument || argument->form == ARGUMENT_DATA) &&
          variables->count < MAX_VARIABLES)
        variables->all[variables->count++] = (struct variable){
            at, output, type, !output && function->result_flags & RESULT_IS_CONST};
    }
  }
}

static bool fits(const struct generator *generator, const struct variable *variable,
                 const struct slot *slot) {
  return api_converts(generator->mutator->vocabulary->api, variable->type, slot->type) &&
         (!variable->is_const || slot->flags & SLOT_CONST);
}

/* One that fits the slot, or with null any. The latest is favoured: it is what the calls so far
 * have led up to. */
static bool pick_variable(const struct generator *generator, const struct slot *slot,
                          struct variable *picked) {
  struct variables variables;
  list_variables(generator, &variables);
  size_t count = 0;
  for (size_t i = 0; i < variables.count; i++)
    if (slot ? fits(generator, &variables.all[i], slot) : variables.all[i].type != NO_TYPE)
      variables.all[count++] = variables.all[i];
  if (count) *picked = variables.all[below(generator, 4) ? below(generator, count) : count - 1];
  return count;
}

/* Draws by weight, from a few of the uses. Null stands for every callable. */
static struct use pick_use(const struct generator *generator, const uses_t *uses) {
  const struct sequence_mutator *mutator = generator->mutator;
  struct use picked = {0};
  double total = 0;
  for (int i = 0; i < SEQUENCE_CALL_RIVALS; i++) {
    struct use use = uses ? uses->items[below(generator, uses->count)]
                          : (struct use){below(generator, mutator->vocabulary->callables.count), 0};
    double weight = mutator->weights[use.callable];
    total += weight;
    if ((double)(rng_next(mutator->rng) >> 11) * 0x1p-53 * total <= weight) picked = use;
  }
  return picked;
}

static const struct api_function *function_of(const struct generator *generator, struct use use) {
  return generator->mutator->vocabulary->callables.items[use.callable].function;
}

static bool needs_object(const struct api_function *function) {
  VEC_EACH (each, &function->slots)
    if (each->slot.kind == SLOT_OBJECT &&
        !(each->slot.flags & (SLOT_INITIALISES | SLOT_MAY_BE_FRESH)))
      return true;
  return false;
}

static struct sequence_argument refer_to(struct variable variable) {
  return (struct sequence_argument){ARGUMENT_OBJECT, variable.step, variable.output, {0}};
}

static bool insert_call(struct generator *generator, struct step step, size_t settled);

/* Makers that need no object themselves are favoured, and more so further down. */
static bool make_object(struct generator *generator, const struct slot *slot,
                        struct variable *made) {
  const uses_t *makers = &generator->mutator->vocabulary->makers[slot->type];
  if (!makers->count || generator->depth >= SEQUENCE_MAX_DEPTH) return false;
  struct use use = pick_use(generator, makers);
  for (size_t tries = below(generator, 2) + 8 * generator->depth;
       tries && needs_object(function_of(generator, use)); tries--)
    use = makers->items[below(generator, makers->count)];
  generator->depth++;
  bool inserted =
      insert_call(generator, step_create(function_of(generator, use)), (size_t)use.position - 1);
  generator->depth--;
  *made = (struct variable){generator->at - 1, .output = use.position};
  return inserted;
}

static bool choose_object(struct generator *generator, const struct api_slot *wanted,
                          struct sequence_argument *argument) {
  const struct slot *slot = &wanted->slot;
  struct variable variable;
  bool may_be_fresh = slot->flags & (SLOT_INITIALISES | SLOT_MAY_BE_FRESH);
  argument->form = ARGUMENT_DATA;
  if (slot->flags & SLOT_INITIALISES || (may_be_fresh && below(generator, 2))) return true;
  bool wants_new = !below(generator, SEQUENCE_NEW_OBJECT_ONE_IN);
  if ((wants_new && make_object(generator, slot, &variable)) ||
      pick_variable(generator, slot, &variable) || make_object(generator, slot, &variable)) {
    bytes_free(&argument->data);
    *argument = refer_to(variable);
    return true;
  }
  if (!may_be_fresh) argument->form = ARGUMENT_NULL;
  return may_be_fresh || wanted->is_optional || slot->flags & SLOT_NULLABLE;
}

/* Takes the step, and fills in all its arguments but number `settled`. */
static bool insert_call(struct generator *generator, struct step step, size_t settled) {
  bool is_whole = true;
  for (size_t i = 0; is_whole && i < step.function->slots.count; i++) {
    const struct slot *slot = &step.function->slots.items[i].slot;
    if (i == settled) continue;
    if (slot->flags & SLOT_NULLABLE && !below(generator, SEQUENCE_NULL_ONE_IN))
      step.arguments[i].form = ARGUMENT_NULL;
    else if (slot->kind == SLOT_OBJECT)
      is_whole = choose_object(generator, &step.function->slots.items[i], &step.arguments[i]);
    else if (slot_has_data(slot))
      value_make(generator->mutator, generator->sequence, &step, i);
  }
  if (is_whole && generator->sequence->count < SEQUENCE_MAX_STEPS) {
    sequence_insert(generator->sequence, generator->at++, step);
    return true;
  }
  step_free(&step);
  return false;
}

size_t generate_call(const struct sequence_mutator *mutator, sequence_t *sequence, size_t at) {
  struct generator generator = {mutator, sequence, at, 0};
  struct variable variable;
  const uses_t *takers = below(&generator, 4) && pick_variable(&generator, NULL, &variable)
                             ? &mutator->vocabulary->takers[variable.type]
                             : NULL;
  if (takers && !takers->count) takers = NULL;
  struct use use = pick_use(&generator, takers);
  struct step step = step_create(function_of(&generator, use));
  bool takes =
      takers && fits(&generator, &variable, &step.function->slots.items[use.position].slot);
  if (takes) step.arguments[use.position] = refer_to(variable);
  insert_call(&generator, step, takes ? use.position : SIZE_MAX);
  return generator.at;
}

void generate_call_of(const struct sequence_mutator *mutator, sequence_t *sequence,
                      const struct api_function *function) {
  insert_call(&(struct generator){mutator, sequence, sequence->count, 0}, step_create(function),
              SIZE_MAX);
}

/* An object that has a text and is ours was often detached or copied from another. */
static bool derive_object(struct generator *generator, const struct slot *slot,
                          struct variable *made) {
  const uses_t *makers = &generator->mutator->vocabulary->makers[slot->type];
  if (!makers->count) return false;
  struct use use = makers->items[below(generator, makers->count)];
  bool inserted =
      insert_call(generator, step_create(function_of(generator, use)), (size_t)use.position - 1);
  *made = (struct variable){generator->at - 1, .output = use.position};
  return inserted;
}

void generate_borrowing(const struct sequence_mutator *mutator, sequence_t *sequence) {
  struct generator generator = {mutator, sequence, sequence->count, 0};
  const struct vocabulary *vocabulary = mutator->vocabulary;
  struct borrowing borrowing =
      vocabulary->borrowings.items[below(&generator, vocabulary->borrowings.count)];
  const struct slot *slot = &borrowing.taker->slots.items[borrowing.object].slot;
  struct variable variable;
  if (below(&generator, 2) ? !derive_object(&generator, slot, &variable)
                           : !pick_variable(&generator, slot, &variable))
    return;
  struct step taker = step_create(borrowing.taker);
  taker.arguments[borrowing.object] = refer_to(variable);
  if (!insert_call(&generator, taker, borrowing.object) || sequence->count == SEQUENCE_MAX_STEPS)
    return;
  struct step getter = step_create(borrowing.getter);
  getter.arguments[0] = refer_to(variable);
  sequence_insert(sequence, generator.at - 1, getter);
  bytes_free(&taker.arguments[borrowing.text].data);
  taker.arguments[borrowing.text] = refer_to((struct variable){.step = generator.at - 1});
}

size_t generate_object(const struct sequence_mutator *mutator, sequence_t *sequence, size_t at,
                       size_t index) {
  struct generator generator = {mutator, sequence, at, 0};
  struct sequence_argument argument = {0};
  if (choose_object(&generator, &sequence->items[at].function->slots.items[index], &argument)) {
    bytes_free(&sequence->items[generator.at].arguments[index].data);
    sequence->items[generator.at].arguments[index] = argument;
  }
  return generator.at;
}
