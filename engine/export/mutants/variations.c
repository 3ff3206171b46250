#include "engine/export/mutants/variations.h"

#include "engine/execute/work.h"
#include "engine/search/sequences/generate.h"
#include "engine/search/sequences/mutate.h"
#include "support/hash.h"
#include "support/process.h"

#include <ctype.h>
#include <sys/param.h>

struct varied_case {
  struct target *target;
  struct failure failure;
  struct bytes bytes;
  goals_t kills;
};

typedef VEC(struct varied_case) variations_t;

struct driver_words {
  struct target *target;
  struct vocabulary vocabulary;
  double *weights;
  VEC(const struct bytes *) programs;
};

/* One function of the library. */
struct fuzzed_function {
  uint32_t number; /* as in the table */
  size_t open;     /* how many of its mutants have no killer */
  uint64_t spent;
  unsigned barren_turns; /* in a row, in which no new path was taken */
  bool looks_beyond;     /* see path_of */
  variations_t parents;
  const struct api_function *callable; /* if it is public; and then a driver that can call it: */
  const struct driver_words *driver;
  struct table tried; /* the hashes of a mutant and a path */
};

struct fuzzing_turn {
  struct fuzzed_function *function;
  struct rng rng;
  uint64_t work;
  bool has_new_path;
  variations_t found;
};

struct fuzzer {
  const struct killer_search *search;
  struct killer *killers;
  VEC(struct driver_words) drivers; /* one for each driver */
  VEC(struct fuzzed_function) functions;
  VEC(struct fuzzing_turn) turns;
};

static bool is_open(const struct fuzzer *fuzzer, uint32_t index) {
  return fuzzer->search->is_wanted[index] && !fuzzer->killers[index].is_found &&
         !fuzzer->search->table->all.items[index].hangs;
}

/* The shorter of two. */
static const struct varied_case *pick_parent(struct fuzzing_turn *turn) {
  const variations_t *parents = &turn->function->parents;
  const struct varied_case *a = &parents->items[rng_below(&turn->rng, parents->count)];
  const struct varied_case *b = &parents->items[rng_below(&turn->rng, parents->count)];
  return a->bytes.size <= b->bytes.size ? a : b;
}

static struct bytes *some_text(struct rng *rng, const sequence_t *sequence) {
  struct bytes *text = NULL;
  size_t seen = 0;
  VEC_EACH (step, sequence)
    for (size_t i = 0; i < step->function->slots.count; i++)
      if (step->function->slots.items[i].slot.kind == SLOT_TEXT && step->arguments[i].data.size &&
          rng_one_in(rng, ++seen))
        text = &step->arguments[i].data;
  return text;
}

/* Many mutants show only between texts that are nearly alike. So one may become a copy of another,
 * and then perhaps has a letter added, or its case changed. False if there is no text. */
static bool nudge_text(struct rng *rng, const sequence_t *sequence) {
  struct bytes *text = some_text(rng, sequence), *other = some_text(rng, sequence);
  if (!text) return false;
  const struct bytes *model = rng_one_in(rng, 2) ? text : other;
  size_t at = rng_below(rng, model->size);
  struct bytes near = bytes_copy(model->data, at);
  uint8_t byte = model->data[at];
  if (model != text && rng_one_in(rng, 2))
    bytes_append(&near, &byte, 1);
  else if (isalpha(byte) && !rng_one_in(rng, 3))
    bytes_printf(&near, "%c", byte ^ ('a' ^ 'A'));
  else
    bytes_append(&near, (uint8_t[]){'b', byte}, 2);
  bytes_append(&near, model->data + at + 1, model->size - at - 1);
  bytes_free(text);
  *text = near;
  return true;
}

static bool vary_sequence(const struct fuzzer *fuzzer, struct fuzzing_turn *turn,
                          const struct varied_case *parent, const struct varied_case *donor,
                          struct bytes *child) {
  const struct api *api = parent->target->input->invocation->api;
  const struct driver_words *words = fuzzer->drivers.items;
  while (words->vocabulary.api != api)
    words++;
  sequence_t own = {0}, other = {0};
  bool is_valid = sequence_decode(api, &parent->bytes, &own);
  bool has_donor = donor->target == parent->target && sequence_decode(api, &donor->bytes, &other);
  if (is_valid && rng_one_in(&turn->rng, MUTANTS_NEAR_TEXT_ONE_IN) && nudge_text(&turn->rng, &own))
    sequence_encode(&own, child);
  else if (is_valid)
    sequence_mutate(&(struct sequence_mutator){&words->vocabulary, words->weights, &turn->rng,
                                               .donors = &other, .donor_count = has_donor},
                    &own, child);
  sequence_free(&other);
  sequence_free(&own);
  return is_valid;
}

/* Its own result shows most of a function, so a public one is also called last, after any program.
 */
static void call_directly(struct fuzzing_turn *turn, struct varied_case *child) {
  const struct driver_words *driver = turn->function->driver;
  const struct bytes *a = driver->programs.items[rng_below(&turn->rng, driver->programs.count)];
  const struct bytes *b = driver->programs.items[rng_below(&turn->rng, driver->programs.count)];
  sequence_t sequence = {0};
  if (rng_one_in(&turn->rng, 4) ||
      !sequence_decode(driver->vocabulary.api, a->size <= b->size ? a : b, &sequence))
    sequence_free(&sequence);
  generate_call_of(
      &(struct sequence_mutator){&driver->vocabulary, driver->weights, .rng = &turn->rng},
      &sequence, turn->function->callable);
  *child = (struct varied_case){.target = driver->target};
  sequence_encode(&sequence, &child->bytes);
  sequence_free(&sequence);
}

static bool vary(const struct fuzzer *fuzzer, struct fuzzing_turn *turn,
                 struct varied_case *child) {
  if (turn->function->callable && (!turn->function->parents.count || rng_one_in(&turn->rng, 3))) {
    call_directly(turn, child);
    return true;
  }
  const struct varied_case *parent = pick_parent(turn), *donor = pick_parent(turn);
  const struct input *input = parent->target->input;
  *child = (struct varied_case){parent->target, .failure = parent->failure};
  if (input->kind->is_sequence) return vary_sequence(fuzzer, turn, parent, donor, &child->bytes);
  const struct bytes *donors[] = {donor->target->input->kind->is_sequence ? &input->original
                                                                          : &donor->bytes};
  mutator_make(&(struct mutator){.rng = &turn->rng,
                                 .fields = &(fields_t){0},
                                 .donors = donors,
                                 .donor_count = donors[0]->size != 0,
                                 .min_size = input_min_size(input),
                                 .max_size = input_max_size(input),
                                 .element_size = input->format.element_size},
               &parent->bytes, &child->bytes);
  return input_fit(input, &child->bytes);
}

/* With it goes whether the last call gave anything: a path shows more in a call that succeeds.
 * Once the function's own paths have run out, those through the rest of the library count too. */
static uint64_t path_of(const struct fuzzer *fuzzer, const struct fuzzed_function *function,
                        const struct run *run) {
  const struct sites *sites = fuzzer->search->plan->options->sites.of[VARIANT_COVERAGE];
  const struct sequence_log *log = run->sequence;
  uint64_t path = log ? 2U + (log->step_count && log->steps[log->step_count - 1].result)
                      : run->calls.went_wrong;
  for (uint32_t i = 0; i < run->hit_count; i++)
    if (function->looks_beyond ||
        mutant_table_function(fuzzer->search->table, run->hits[i].site) == function->number)
      path += hash_number(run->hits[i].bit, sites_at(sites, run->hits[i].site)->hash);
  return path;
}

/* The function's open mutants that the run meets, and that have not been tried on its path. */
static mutant_copies_t list_untried(const struct fuzzer *fuzzer, struct fuzzed_function *function,
                                    const struct run *run) {
  const struct mutant_table *table = fuzzer->search->table;
  uint64_t path = path_of(fuzzer, function, run);
  mutant_copies_t untried = {0};
  for (uint32_t i = 0; i < run->mutant_count + run->boundary_count; i++) {
    uint32_t site = run_switch_at(run, i), number = mutant_table_number(table, site);
    if (!number || mutant_table_function(table, site) != function->number ||
        !is_open(fuzzer, number - 1))
      continue;
    uint64_t *tries = table_at(&function->tried, hash_number(number, path));
    if (*tries >= MUTANTS_TRIES_ON_PATH) continue;
    ++*tries;
    VEC_PUSH(&untried, (struct mutant_copy){number - 1, site});
  }
  return untried;
}

static bool is_killed_in(const struct fuzzing_turn *turn, uint64_t key) {
  VEC_EACH (found, &turn->found)
    if (goals_have(&found->kills, key)) return true;
  return false;
}

static void try_mutants(const struct fuzzer *fuzzer, struct fuzzing_turn *turn,
                        struct varied_case *child, const mutant_copies_t *untried) {
  const struct killer_search *search = fuzzer->search;
  struct target_candidate candidate = {child->target, &child->bytes, child->failure};
  struct oracle *oracle = oracle_open(search->plan->options, candidate, 0);
  VEC_EACH (copy, untried) {
    uint64_t key = search->table->all.items[copy->mutant].key;
    enum verdict verdict =
        !oracle || is_killed_in(turn, key) ? VERDICT_SURVIVES : oracle_judge(oracle, copy->site);
    if (verdict >= killer_least_verdict(search, candidate))
      goals_add(&child->kills, (struct test_goal){key, copy->site, verdict_aim(verdict)});
  }
  if (child->kills.count) {
    turn->work += WORK_PER_SANITIZED_RUN;
    if (!oracle_repeats(oracle) || !program_is_clean(search->plan->options, candidate))
      child->kills.count = 0;
  }
  turn->work += oracle ? oracle->work : 0;
  oracle_close(oracle);
}

static void try_child(const struct fuzzer *fuzzer, struct fuzzing_turn *turn,
                      struct varied_case *child) {
  struct run run;
  struct target_candidate candidate = {child->target, &child->bytes, child->failure};
  bool is_clean = program_run(fuzzer->search->plan->options, candidate, &run) &&
                  !program_is_doubtful(candidate, &run);
  turn->work += WORK_PER_BATCH + work_of_coverage_run(child->target->input, run.result);
  mutant_copies_t untried =
      is_clean ? list_untried(fuzzer, turn->function, &run) : (mutant_copies_t){0};
  if (!untried.count) return;
  turn->has_new_path = true;
  try_mutants(fuzzer, turn, child, &untried);
  VEC_FREE(&untried);
  VEC_PUSH(&turn->function->parents,
           (struct varied_case){child->target, child->failure,
                                .bytes = bytes_copy(bytes_text(&child->bytes), child->bytes.size)});
  if (!child->kills.count) return;
  VEC_PUSH(&turn->found, *child);
  *child = (struct varied_case){0};
}

/* No two turns of a wave have the same function. */
static void take_turn(void *context, size_t index) {
  const struct fuzzer *fuzzer = context;
  struct fuzzing_turn *turn = &fuzzer->turns.items[index];
  while (turn->work < MUTANTS_TURN_WORK && !process_interrupted()) {
    struct varied_case child;
    turn->work += WORK_PER_RUN;
    if (vary(fuzzer, turn, &child) && child.bytes.size <= MUTANTS_MAX_CASE_BYTES)
      try_child(fuzzer, turn, &child);
    bytes_free(&child.bytes);
    VEC_FREE(&child.kills);
  }
}

static void merge(struct fuzzer *fuzzer, struct export_plan *plan, struct fuzzing_turn *turn) {
  const struct mutant_table *table = fuzzer->search->table;
  VEC_EACH (found, &turn->found) {
    struct target_candidate candidate = {found->target, &found->bytes, found->failure};
    struct exported_case *added = plan_add(plan, case_create(candidate, NULL, NULL), found->target);
    VEC_EACH (goal, &found->kills)
      fuzzer->killers[mutant_table_find(table, goal->key) - table->all.items] =
          (struct killer){true, added - plan->cases.items, *goal};
    turn->function->open -= found->kills.count;
    bytes_free(&found->bytes);
    VEC_FREE(&found->kills);
  }
  VEC_FREE(&turn->found);
  turn->function->barren_turns = turn->has_new_path ? 0 : turn->function->barren_turns + 1;
  turn->function->looks_beyond |= !turn->has_new_path;
  turn->function->spent += turn->work;
  *fuzzer->search->work_left -= MIN(*fuzzer->search->work_left, turn->work);
}

static bool is_worth_a_turn(const struct fuzzed_function *function) {
  return function->open && (function->parents.count || function->callable) &&
         function->barren_turns < MUTANTS_BARREN_TURNS;
}

/* Work goes to a function in proportion to the root of its open mutants. */
static double spent_share(const struct fuzzed_function *function) {
  return (double)function->spent * (double)function->spent / (double)function->open;
}

static bool plan_wave(struct fuzzer *fuzzer, struct rng *rng) {
  fuzzer->turns.count = 0;
  while (fuzzer->turns.count < MUTANTS_SHARES_AT_ONCE) {
    struct fuzzed_function *best = NULL;
    VEC_EACH (function, &fuzzer->functions) {
      bool is_free =
          is_worth_a_turn(function) && (!best || spent_share(function) < spent_share(best));
      VEC_EACH (turn, &fuzzer->turns)
        is_free = is_free && turn->function != function;
      if (is_free) best = function;
    }
    if (!best) break;
    VEC_PUSH(&fuzzer->turns, (struct fuzzing_turn){best, .rng = {rng_next(rng)}});
  }
  return fuzzer->turns.count;
}

static struct driver_words *driver_of(struct fuzzer *fuzzer, struct target *target,
                                      const struct inventory *inventory) {
  VEC_EACH (words, &fuzzer->drivers)
    if (words->target == target) return words;
  const struct sites *sites = fuzzer->search->plan->options->sites.of[VARIANT_INSTRUMENTED];
  struct driver_words words = {target, .vocabulary = vocabulary_create(&(struct vocabulary_request){
                                           target->input->invocation->api, inventory,
                                           &(sample_files_t){0}, .sites = sites})};
  words.weights = vocabulary_weigh(&words.vocabulary, sites, NULL, 0);
  VEC_PUSH(&fuzzer->drivers, words);
  return &fuzzer->drivers.items[fuzzer->drivers.count - 1];
}

static void find_callables(struct fuzzer *fuzzer, const struct driver_words *driver) {
  struct table by_symbol = {0};
  VEC_EACH (callable, &driver->vocabulary.callables)
    if (callable->function->symbol)
      *table_at(&by_symbol, hash_text(callable->function->symbol, 0)) =
          (uintptr_t)callable->function;
  VEC_EACH (mutant, &fuzzer->search->table->all) {
    struct fuzzed_function *function = &fuzzer->functions.items[mutant->function];
    if (function->callable) continue;
    const char *symbol = plan_site(fuzzer->search->plan, mutant->site)->function;
    function->callable = (const struct api_function *)table_get(&by_symbol, hash_text(symbol, 0));
    function->driver = driver;
  }
  table_free(&by_symbol);
}

/* A program is a parent for each function in which it meets some mutant. */
static void add_parents(struct fuzzer *fuzzer, const struct tried_program *program) {
  struct target_candidate candidate = program_candidate(fuzzer->search->plan, program);
  struct table seen = {0};
  VEC_EACH (copy, &program->met) {
    struct fuzzed_function *function =
        &fuzzer->functions.items[mutant_table_function(fuzzer->search->table, copy->site)];
    if (function->open && table_add(&seen, function->number + 1))
      VEC_PUSH(&function->parents,
               (struct varied_case){
                   candidate.target, candidate.failure,
                   .bytes = bytes_copy(bytes_text(&program->bytes), program->bytes.size)});
  }
  table_free(&seen);
}

static void fuzzer_free(struct fuzzer *fuzzer) {
  VEC_EACH (function, &fuzzer->functions) {
    VEC_EACH (parent, &function->parents)
      bytes_free(&parent->bytes);
    VEC_FREE(&function->parents);
    table_free(&function->tried);
  }
  VEC_EACH (words, &fuzzer->drivers) {
    vocabulary_free(&words->vocabulary);
    free(words->weights);
    VEC_FREE(&words->programs);
  }
  VEC_FREE(&fuzzer->functions);
  VEC_FREE(&fuzzer->drivers);
  VEC_FREE(&fuzzer->turns);
}

void variations_try(struct export_plan *plan, const struct killer_search *search,
                    const struct inventory *inventory, struct killer *killers) {
  const struct mutant_table *table = search->table;
  struct fuzzer fuzzer = {search, .killers = killers};
  for (uint32_t number = 0; number <= table->function_count; number++)
    VEC_PUSH(&fuzzer.functions, (struct fuzzed_function){.number = number});
  for (size_t i = 0; i < table->all.count; i++)
    fuzzer.functions.items[table->all.items[i].function].open += is_open(&fuzzer, i);
  VEC_EACH (program, search->programs) {
    struct target *target = plan->cases.items[program->origin].target;
    struct driver_words *driver =
        target->input->kind->is_sequence ? driver_of(&fuzzer, target, inventory) : NULL;
    if (driver) VEC_PUSH(&driver->programs, &program->bytes);
    add_parents(&fuzzer, program);
  }
  VEC_EACH (driver, &fuzzer.drivers)
    find_callables(&fuzzer, driver);
  struct rng rng = {0};
  while (*search->work_left && !process_interrupted() && plan_wave(&fuzzer, &rng)) {
    pool_for(plan->options->executors->pool, fuzzer.turns.count, take_turn, &fuzzer);
    VEC_EACH (turn, &fuzzer.turns)
      merge(&fuzzer, plan, turn);
  }
  fuzzer_free(&fuzzer);
}
