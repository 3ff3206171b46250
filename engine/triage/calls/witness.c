#include "engine/triage/calls/witness.h"

#include "engine/triage/calls/numbers.h"
#include "support/tuning.h"

#include <string.h>
#include <sys/param.h>

struct hunt {
  struct trial *trial;
  struct witness *witness;
  size_t tries;
  const char *nearby[2]; /* the function and its caller, once passing one of them will do */
};

static void note_sites(struct witness *witness, const struct run *run) {
  for (uint32_t i = 0; i < run->hit_count; i++)
    table_add(&witness->sites, run->hits[i].site);
}

/* A generated function's sites are in another file than its lines, so only its entry will do. */
static void find_way(struct trial *trial, const struct symbol *place, struct witness *witness) {
  const struct sites *sites = trial->options->sites.of[VARIANT_COVERAGE];
  struct run run = trial_run(trial, &trial->sequence, MODE_COVERAGE);
  note_sites(witness, &run);
  uint32_t nearest = 0;
  for (uint32_t i = 0; i < run.hit_count; i++) {
    const struct site_info *site = sites_at(sites, run.hits[i].site);
    if (strcmp(site->function, place->linkage_name) != 0) continue;
    uint32_t line = site->kind == SITE_ENTRY ? 0 : site->line;
    if (line < nearest || (line && (line > place->line || strcmp(site->file, place->file) != 0)))
      continue;
    if (line > nearest) witness->way.count = 0;
    nearest = line;
    VEC_PUSH(&witness->way, run.hits[i].site);
  }
  witness->any_will_do = nearest == place->line || !nearest;
}

bool witness_passes_line(const struct witness *witness, const struct run *run) {
  size_t passed = 0;
  for (uint32_t i = 0; i < run->hit_count; i++)
    VEC_EACH (site, &witness->way)
      passed += *site == run->hits[i].site;
  return passed && (witness->any_will_do || passed == witness->way.count);
}

static bool enters_nearby(const struct hunt *hunt, const struct run *run) {
  const struct sites *sites = hunt->trial->options->sites.of[VARIANT_COVERAGE];
  for (size_t i = 0; i < COUNT_OF(hunt->nearby) && hunt->nearby[i]; i++)
    for (uint32_t hit = 0; hit < run->hit_count; hit++)
      if (strcmp(sites_at(sites, run->hits[hit].site)->function, hunt->nearby[i]) == 0) return true;
  return false;
}

/* Takes the variation. */
static void try_variation(struct hunt *hunt, sequence_t variation, size_t dropped_step) {
  struct witness *witness = hunt->witness;
  struct trial *trial = hunt->trial;
  if (!witness->is_found && hunt->tries++ < WITNESS_TRIES) {
    struct run run = trial_run(trial, &variation, MODE_COVERAGE);
    if (run.result.outcome > OUTCOME_DROPPED) hunt->tries += WITNESS_TRIES / MAX_LOOPING_TRIES;
    bool passes_line = witness_passes_line(witness, &run);
    bool is_clean = run.result.outcome <= OUTCOME_EXITED &&
                    (passes_line || (!witness->passes_nearby && enters_nearby(hunt, &run))) &&
                    !trial_shows(trial, &variation) && trial_was_clean(trial);
    witness->passes_nearby |= is_clean;
    witness->is_found = is_clean && passes_line;
    if (witness->is_found) {
      witness->log = trial->last_log;
      witness->dropped_step = dropped_step;
      run = trial_run(trial, &variation, MODE_COVERAGE);
      note_sites(witness, &run);
    }
  }
  sequence_free(&variation);
}

static void try_data(struct hunt *hunt, struct argument_place place, struct bytes data) {
  try_variation(hunt, trial_vary(hunt->trial, place, data), SIZE_MAX);
}

static void vary_bytes(struct hunt *hunt, struct argument_place place, const struct bytes *data) {
  static const char *const endings[] = {
      "a", "0", " ", "\n", "aaaaaaaaaaaaaaaa", "0000000000000000"};
  const size_t lengths[] = {data->size - 1, data->size / 2, 1, 0};
  for (size_t i = 0; i < COUNT_OF(lengths); i++)
    if (lengths[i] < data->size) try_data(hunt, place, bytes_copy(data->data, lengths[i]));
  for (size_t i = 0; i < COUNT_OF(endings) + 2; i++) {
    struct bytes longer = bytes_copy(bytes_text(data), data->size);
    if (i < COUNT_OF(endings))
      bytes_printf(&longer, "%s", endings[i]);
    else if (i == COUNT_OF(endings))
      bytes_append(&longer, bytes_text(data), data->size);
    else
      bytes_resize(&longer, data->size + ROOMY_BUFFER);
    try_data(hunt, place, longer);
  }
  for (size_t kept = 0; kept < MIN(data->size, 2); kept++) { /* a stream's first byte is its mode */
    struct bytes letters = bytes_copy(data->data, data->size);
    memset(letters.data + kept, 'a', data->size - kept);
    try_data(hunt, place, letters);
  }
  for (size_t back = 1; back <= MIN(data->size, CHANGED_BYTES); back++) {
    const uint8_t values[] = {data->data[data->size - back] - 1, 1, '1', 'a'};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
      struct bytes changed = bytes_copy(data->data, data->size);
      changed.data[data->size - back] = values[i];
      try_data(hunt, place, changed);
    }
  }
}

static void vary_objects(struct hunt *hunt, struct argument_place place) {
  const struct trial *trial = hunt->trial;
  for (size_t step = 0; step < place.step; step++) {
    uint16_t type = api_output_type(trial->sequence.items[step].function, 0);
    if (type == NO_TYPE || !api_converts(trial->api, type, trial_slot(trial, place)->slot.type))
      continue;
    sequence_t variation = sequence_copy(&trial->sequence);
    struct sequence_argument *changed = &variation.items[place.step].arguments[place.slot];
    *changed = (struct sequence_argument){ARGUMENT_OBJECT, step, 0, changed->data};
    try_variation(hunt, variation, SIZE_MAX);
  }
}

static void vary_value(struct hunt *hunt, struct argument_place place) {
  const struct slot *slot = &trial_slot(hunt->trial, place)->slot;
  const struct sequence_argument *argument = trial_argument(hunt->trial, place);
  struct number_type type = number_type_of(slot, argument);
  if (type.size) {
    number_t value = number_furthest(type, &argument->data);
    const number_t others[] = {1, 0, value - 1, value + 1, value / 2, 2 * value, 100};
    for (size_t i = 0; i < COUNT_OF(others); i++)
      try_data(hunt, place, number_fill(type, &argument->data, others[i]));
  }
  for (size_t i = 0; slot->kind == SLOT_CHOICE && i < slot->value_count; i++)
    try_data(hunt, place, bytes_copy(&slot->values[i], MIN(slot->size, sizeof(int64_t))));
  if (slot->kind == SLOT_BUFFER)
    try_data(hunt, place, bytes_copy(&(uint16_t){ROOMY_BUFFER}, sizeof(uint16_t)));
  if (slot->kind == SLOT_OBJECT && argument->form == ARGUMENT_OBJECT) vary_objects(hunt, place);
}

/* A missing call leaves a null, a 0 or a block that is too small. It does not explain a fault of
 * arithmetic, nor one in memory that the faulting call has itself allocated. */
static bool is_self_contained(const struct trial *trial, const frames_t *stack) {
  const struct sanitizer_report *report = trial->report;
  if (misuse_meets_nothing(report)) return false;
  if (report->fault_class == FAULT_CLASS_ARITHMETIC || strstr(report->kind, "shift")) return true;
  const struct api_function *last = trial->sequence.items[trial->sequence.count - 1].function;
  size_t calls = 0;
  VEC_EACH (step, &trial->sequence)
    calls += step->function == last;
  frames_t allocation = stack_resolve(trial->options, &report->allocation);
  const struct stack_frame *maker = stack_entered(&allocation), *entered = stack_entered(stack);
  bool is_own =
      maker && entered &&
      (report->fault_class == FAULT_CLASS_OVERRUN || /* on the stack */
       (calls == 1 && !strcmp(maker->symbol->linkage_name, entered->symbol->linkage_name)));
  VEC_FREE(&allocation);
  return is_own;
}

struct witness witness_find(struct trial *trial) {
  static const bool has_bytes[SLOT_KIND_COUNT] = {
      [SLOT_TEXT] = true,   [SLOT_ARRAY] = true,      [SLOT_TEXTS] = true, [SLOT_UNSIZED] = true,
      [SLOT_STREAM] = true, [SLOT_DESCRIPTOR] = true, [SLOT_PATH] = true,  [SLOT_CALLBACK] = true};
  struct witness witness = {0};
  struct hunt hunt = {trial, .witness = &witness};
  frames_t stack = stack_resolve(trial->options, &trial->report->stack);
  size_t owner = stack_owner(&stack);
  const struct symbol *place = stack.items[owner].symbol;
  const char *nearby[COUNT_OF(hunt.nearby)] = {0};
  size_t end = is_self_contained(trial, &stack) ? MIN(stack.count, owner + COUNT_OF(nearby)) : 0;
  for (size_t i = owner; i < end && stack.items[i].role == ROLE_LIBRARY; i++)
    nearby[i - owner] = stack.items[i].symbol->linkage_name;
  VEC_FREE(&stack);
  find_way(trial, place, &witness);
  TRIAL_EACH_ARGUMENT (argument, trial)
    vary_value(&hunt, argument);
  for (size_t step = trial->sequence.count; step-- > 0;)
    try_variation(&hunt, trial_without(trial, step), step);
  memcpy(hunt.nearby, nearby, sizeof nearby);
  TRIAL_EACH_ARGUMENT (argument, trial)
    if (has_bytes[trial_slot(trial, argument)->slot.kind])
      vary_bytes(&hunt, argument, &trial_argument(trial, argument)->data);
  return witness;
}

void witness_free(struct witness *witness) {
  VEC_FREE(&witness->way);
  table_free(&witness->sites);
}
