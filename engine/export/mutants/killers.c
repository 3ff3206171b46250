#include "engine/export/mutants/killers.h"

#include "engine/execute/work.h"
#include "support/hash.h"
#include "support/process.h"

#include <sys/param.h>

struct result {
  const struct tried_program *program;
  struct mutant_copy copy;
  enum verdict verdict;
};

/* Some programs of one target, for one thread. */
struct share {
  const struct tried_program *first, *end;
  VEC(struct result) results;
  uint64_t work;
};

struct pass {
  const struct killer_search *search;
  struct killer *killers;
  uint32_t *chances;      /* for each mutant, how many programs meet it */
  uint32_t tried, wanted; /* as for mutant_is_due */
  VEC(struct share) wave;
};

static bool is_open(const struct pass *pass, uint32_t index) {
  return pass->search->is_wanted[index] && !pass->search->table->all.items[index].hangs &&
         (!pass->killers[index].is_found ||
          (pass->killers[index].goal.aim == AIM_KILL_BY_LEAK && !pass->tried));
}

/* A script sees less than a test of calls does. Blocks can be counted only in C, where all that a
 * test has made is freed before its last line; and a test for another purpose counts them only
 * after a failure. */
enum verdict killer_least_verdict(const struct killer_search *search,
                                  struct target_candidate candidate) {
  const struct input *input = candidate.target->input;
  if (table_get(search->scripted, input->id)) return VERDICT_SHOWS;
  bool can_count = input->kind->is_sequence && !input->invocation->api->is_cxx;
  return can_count && (!search->is_for_drafts || candidate.failure.place) ? VERDICT_LEAKS
                                                                          : VERDICT_DIFFERS;
}

static bool is_taken(const struct killer_search *search, const struct tried_program *program) {
  return search->takes_doubtful || !program->is_doubtful;
}

static void try_program(const struct pass *pass, struct share *share,
                        const struct tried_program *program, struct table *settled) {
  const struct export_plan *plan = pass->search->plan;
  struct target_candidate candidate = program_candidate(plan, program);
  uint64_t chance = bytes_hash(&program->bytes, candidate.target->input->id);
  if (!is_taken(pass->search, program)) return;
  struct oracle *oracle = NULL;
  bool is_clean = pass->search->is_for_drafts;
  VEC_EACH (copy, &program->met) {
    const struct mutant *mutant = &pass->search->table->all.items[copy->mutant];
    if (!is_open(pass, copy->mutant) || table_get(settled, copy->mutant + 1) ||
        !mutant_is_due(mutant, chance, pass->chances[copy->mutant], pass->tried, pass->wanted) ||
        table_get(pass->search->spent, hash_number(program->origin, mutant->key)))
      continue;
    if (!oracle) {
      oracle = oracle_open(plan->options, candidate, 0);
      if (!oracle || !oracle_repeats(oracle)) break;
    }
    enum verdict verdict = oracle_judge(oracle, copy->site);
    if (verdict != VERDICT_HANGS && verdict < killer_least_verdict(pass->search, candidate))
      continue;
    if (verdict != VERDICT_HANGS && !is_clean) {
      share->work += WORK_PER_SANITIZED_RUN;
      if (!(is_clean = program_is_clean(plan->options, candidate))) break;
    }
    VEC_PUSH(&share->results, (struct result){program, *copy, verdict});
    table_add(settled, copy->mutant + 1);
  }
  share->work += oracle ? oracle->work : 0;
  oracle_close(oracle);
}

static void run_share(void *context, size_t index) {
  const struct pass *pass = context;
  struct share *share = &pass->wave.items[index];
  struct table settled = {0};
  for (const struct tried_program *program = share->first; program < share->end; program++)
    try_program(pass, share, program, &settled);
  table_free(&settled);
}

/* A result that differs is a better check than a count of blocks. */
static void merge(struct pass *pass, struct share *share) {
  const struct killer_search *search = pass->search;
  VEC_EACH (result, &share->results) {
    struct mutant *mutant = &search->table->all.items[result->copy.mutant];
    struct killer *killer = &pass->killers[result->copy.mutant];
    enum aim aim = verdict_aim(result->verdict);
    if (result->verdict == VERDICT_HANGS)
      mutant->hangs |= !killer->is_found;
    else if (!killer->is_found || aim < killer->goal.aim)
      *killer =
          (struct killer){true, result->program->origin, {mutant->key, result->copy.site, aim}};
  }
  *search->work_left -= MIN(*search->work_left, share->work);
  VEC_FREE(&share->results);
}

static const struct target *target_of(const struct pass *pass,
                                      const struct tried_program *program) {
  return pass->search->plan->cases.items[program->origin].target;
}

static void run_pass(struct pass *pass) {
  const struct killer_search *search = pass->search;
  const struct tried_program *next = search->programs->items, *end = next + search->programs->count;
  while (next < end && *search->work_left && !process_interrupted()) {
    for (pass->wave.count = 0; next < end && pass->wave.count < MUTANTS_SHARES_AT_ONCE;) {
      struct share share = {.first = next};
      while (next < end && next < share.first + MUTANTS_PROGRAMS_PER_SHARE &&
             target_of(pass, next) == target_of(pass, share.first))
        share.end = ++next;
      VEC_PUSH(&pass->wave, share);
    }
    pool_for(search->plan->options->executors->pool, pass->wave.count, run_share, pass);
    VEC_EACH (share, &pass->wave)
      merge(pass, share);
  }
}

struct killer *killers_find(const struct killer_search *search) {
  size_t count = search->table->all.count;
  struct pass pass = {search, xcalloc(count + 1, sizeof(struct killer)),
                      .chances = xcalloc(count + 1, sizeof(uint32_t))};
  VEC_EACH (program, search->programs)
    VEC_EACH (copy, &program->met)
      pass.chances[copy->mutant] += is_taken(search, program);
  for (pass.wanted = MUTANTS_FIRST_TRIES; search->programs->count && pass.tried < search->max_tries;
       pass.tried = pass.wanted, pass.wanted *= MUTANTS_TRIES_FACTOR)
    run_pass(&pass);
  VEC_FREE(&pass.wave);
  free(pass.chances);
  return pass.killers;
}
