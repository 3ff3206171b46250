/* An invocation gets a pass for the inputs that cannot wait, and perhaps another for the rest.
 * Probes leave an agenda in its order, whichever thread is faster. So that plays no part in their
 * ids, or in which of them fit in --max-inputs. */
#include "engine/discover/discovery.h"

#include "engine/discover/probe_walk.h"
#include "support/deadline.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"

#include <pthread.h>
#include <sys/param.h>

struct discovery_piece {
  struct pass *pass;
  struct probe_walk walk;
  size_t passed; /* the inputs that it has dealt with; SIZE_MAX once it has ended */
  bool has_started, is_claimed;
};

struct pass {
  const struct invocation *invocation;
  uint64_t number;           /* of the invocation */
  struct table known, taken; /* keys: of inputs that need no probe, and of those that have left */
  probes_t waiting;          /* for their turn to leave */
  VEC(struct discovery_piece) pieces;
  struct skip failure;
  bool needs_walk, leaves_rest;
};

struct agenda {
  VEC(struct pass *) passes;
  size_t first; /* earlier ones are over */
};

struct discovery {
  const struct executors *executors;
  struct discovery_options options;
  struct wanted_inputs wanted;
  pthread_mutex_t lock;
  struct agenda urgent, later;
  size_t invocation_count;
  size_t room; /* how many more inputs --max-inputs allows */
  probes_t probes;
  struct table ids, programs, started; /* the last two by the programs' paths */
  invocations_t firsts;                /* of each program */
  double seconds, until;               /* of discovery_run */
};

struct discovery *discovery_create(const struct executors *executors,
                                   struct discovery_options options) {
  struct discovery *job = xcalloc(1, sizeof *job);
  *job = (struct discovery){executors, options, .room = options.max_inputs};
  pthread_mutex_init(&job->lock, NULL);
  return job;
}

static int in_order(const void *a, const void *b) {
  const struct probe *x = a, *y = b;
  if (x->order != y->order) return x->order < y->order ? -1 : 1;
  return input_compare_ranks(x->target->input, y->target->input);
}

/* Counts a probe against --max-inputs, and makes its input's id unique. */
static void admit(struct discovery *job, const struct pass *pass, struct probe probe) {
  struct input *input = probe.target->input;
  input->rank = pass->number << 32 | probe.order;
  if (!probe.is_no_input && !input->kind->is_sequence) {
    job->room -= job->room > 0;
    while (!table_add(&job->ids, input->id))
      input->id = hash_number(1, input->id);
  }
  VEC_PUSH(&job->probes, probe);
}

static bool has_room(const struct discovery *job, const struct pass *pass) {
  return job->room || pass->invocation->api;
}

/* Takes the probes up to that order. */
static void take_probes(struct discovery *job, struct pass *pass, size_t last) {
  VEC_SORT(&pass->waiting, in_order);
  size_t kept = 0;
  VEC_EACH (probe, &pass->waiting) {
    if (probe->order > last) {
      pass->waiting.items[kept++] = *probe;
    } else if (!has_room(job, pass)) {
      skip_set(&pass->failure, SKIP_TOO_MANY_INPUTS, NULL);
      probe_free(probe);
    } else {
      if (job->options.cache) probe_cache_put(job->options.cache, probe);
      table_add(&pass->taken, probe->target->input->key);
      admit(job, pass, *probe);
    }
  }
  pass->waiting.count = kept;
}

static void end_pass(struct discovery *job, struct pass *pass) {
  VEC_EACH (piece, &pass->pieces) {
    skip_set(&pass->failure, piece->walk.failure.reason, piece->walk.failure.detail);
    skip_free(&piece->walk.failure);
  }
  if (pass->failure.reason) {
    admit(job, pass, probe_stand_in(pass->invocation, pass->failure));
  } else if (pass->leaves_rest) {
    struct pass rest = {pass->invocation, pass->number, table_copy(&pass->taken),
                        .needs_walk = true};
    VEC_PUSH(&job->later.passes, xmemdup(&rest, sizeof rest));
  } else if (job->options.cache) {
    probe_cache_note_end(job->options.cache, pass->invocation);
  }
  skip_free(&pass->failure);
  table_free(&pass->known);
  table_free(&pass->taken);
  VEC_FREE(&pass->waiting);
  VEC_FREE(&pass->pieces);
  free(pass);
}

static void take_finished(struct discovery *job, struct agenda *agenda) {
  for (; agenda->first < agenda->passes.count; agenda->first++) {
    struct pass *pass = agenda->passes.items[agenda->first];
    if (!has_room(job, pass) && !pass->taken.count)
      skip_set(&pass->failure, SKIP_TOO_MANY_INPUTS, NULL);
    size_t passed = SIZE_MAX;
    VEC_EACH (piece, &pass->pieces)
      passed = MIN(passed, piece->passed);
    take_probes(job, pass, passed);
    if (passed != SIZE_MAX) break;
    end_pass(job, pass);
  }
}

/* The piece that is furthest behind in the first pass that has a free one. */
static struct discovery_piece *claim(struct discovery *job, const struct agenda *agenda) {
  pthread_mutex_lock(&job->lock);
  struct discovery_piece *chosen = NULL;
  for (size_t i = agenda->first; !chosen && i < agenda->passes.count; i++)
    VEC_EACH (piece, &agenda->passes.items[i]->pieces)
      if (!piece->is_claimed && piece->passed < (chosen ? chosen->passed : SIZE_MAX))
        chosen = piece;
  if (chosen && !chosen->has_started) {
    const struct invocation *invocation = chosen->pass->invocation;
    chosen->walk.room = invocation->api ? SIZE_MAX : job->room;
    table_add(&job->started, hash_text(invocation->program, 0));
  }
  if (chosen) chosen->is_claimed = chosen->has_started = true;
  pthread_mutex_unlock(&job->lock);
  return chosen;
}

static void work(struct discovery *job, struct agenda *agenda, struct discovery_piece *piece,
                 double until) {
  bool goes_on = probe_walk_go_on(&piece->walk, job->executors, until);
  pthread_mutex_lock(&job->lock);
  VEC_EACH (probe, &piece->walk.probes)
    VEC_PUSH(&piece->pass->waiting, *probe);
  VEC_FREE(&piece->walk.probes);
  piece->passed = goes_on ? piece->walk.seen.count : SIZE_MAX;
  piece->is_claimed = false;
  take_finished(job, agenda);
  pthread_mutex_unlock(&job->lock);
}

static void work_on_urgent(void *context, size_t thread) {
  struct discovery *job = context;
  (void)thread;
  for (struct discovery_piece *piece = NULL; (piece = claim(job, &job->urgent));) {
    work(job, &job->urgent, piece, clock_seconds() + PROBE_SLICE_SECONDS);
    pthread_mutex_lock(&job->lock);
    progress_note("%zu of %zu tests done, %zu inputs", job->urgent.first, job->urgent.passes.count,
                  job->ids.count);
    pthread_mutex_unlock(&job->lock);
  }
}

/* How many of the inputs that the cases name it has yet to give. */
static size_t count_missing(const struct discovery *job, const struct pass *pass) {
  size_t count = wanted_inputs_count(&job->wanted, pass->invocation);
  VEC_EACH (probe, &pass->waiting)
    count -= count && wanted_inputs_name(&job->wanted, pass->invocation, probe->target->input->key);
  return count;
}

static struct pass *plan_first_pass(struct discovery *job, struct invocation *invocation) {
  struct pass *pass = xcalloc(1, sizeof *pass);
  *pass = (struct pass){invocation, .number = job->invocation_count++};
  skip_set(&pass->failure, invocation->skip_reason, invocation->skip_detail);
  if (pass->failure.reason) return pass;
  if (table_add(&job->programs, hash_text(invocation->program, 0)))
    VEC_PUSH(&job->firsts, invocation);
  if (job->options.cache && probe_cache_get(job->options.cache, invocation, &pass->waiting))
    return pass;
  VEC_EACH (probe, &pass->waiting)
    table_add(&pass->known, probe->target->input->key);
  pass->leaves_rest = job->options.scope == DISCOVER_WANTED_FIRST && !invocation->api;
  pass->needs_walk = !pass->leaves_rest || count_missing(job, pass);
  return pass;
}

/* For the passes from that index on, which will have so many threads. */
static void plan_pieces(struct discovery *job, struct agenda *agenda, size_t first,
                        size_t threads) {
  size_t walks = 0;
  for (size_t i = first; i < agenda->passes.count; i++)
    walks += agenda->passes.items[i]->needs_walk;
  size_t parts = job->options.splits && walks ? MIN(threads / walks, DISCOVERY_MAX_PARTS) : 1;
  for (size_t i = first; i < agenda->passes.count; i++) {
    struct pass *pass = agenda->passes.items[i];
    struct probe_walk walk = {pass->invocation, job->options.root, 0,
                              MAX(parts, 1),    &pass->known,      .named_left = SIZE_MAX};
    if (pass->leaves_rest || job->options.scope == DISCOVER_WANTED) walk.wanted = &job->wanted;
    if (pass->leaves_rest) walk.named_left = wanted_inputs_count(&job->wanted, pass->invocation);
    for (; pass->needs_walk && walk.part < walk.parts; walk.part++)
      VEC_PUSH(&pass->pieces, (struct discovery_piece){pass, .walk = walk});
  }
}

/* The time may not do for a large suite, so each build starts somewhere else in it. A test's
 * invocations stay in their order, on which their inputs' ids depend. */
static void rotate(struct pass **passes, size_t count) {
  if (count <= DISCOVERY_FEW_TESTS) return;
  size_t start = passes[0]->invocation->fingerprint % count;
  while (start && strcmp(passes[start - 1]->invocation->test, passes[start]->invocation->test) == 0)
    start--;
  struct pass **old = (struct pass **)xmemdup((void *)passes, count * sizeof(struct pass *));
  for (size_t i = 0; i < count; i++)
    passes[i] = old[(start + i) % count];
  free((void *)old);
}

void discovery_probe(struct discovery *job, const invocations_t *invocations) {
  size_t threads = job->executors->count, first_later = job->later.passes.count;
  wanted_inputs_free(&job->wanted);
  job->wanted = wanted_inputs_of(job->options.cases, invocations);
  while (job->invocation_count < invocations->count)
    VEC_PUSH(&job->urgent.passes, plan_first_pass(job, invocations->items[job->invocation_count]));
  plan_pieces(job, &job->urgent, job->urgent.first, threads);
  take_finished(job, &job->urgent);
  if (job->urgent.first < job->urgent.passes.count)
    pool_for(job->executors->pool, threads, work_on_urgent, job);
  if (first_later == job->later.passes.count) return;
  rotate(job->later.passes.items + first_later, job->later.passes.count - first_later);
  plan_pieces(job, &job->later, first_later, threads / PREPARATION_SHARE);
}

struct discovery_piece *discovery_claim(struct discovery *job) { return claim(job, &job->later); }

void discovery_work(struct discovery *job, struct discovery_piece *piece) {
  work(job, &job->later, piece, clock_seconds() + PROBE_SLICE_SECONDS);
}

/* The time counts from when the first thread is free for it. */
static void work_for_a_while(void *context, size_t thread) {
  struct discovery *job = context;
  (void)thread;
  pthread_mutex_lock(&job->lock);
  if (!job->until) job->until = deadline_after(job->seconds, TOTAL_CHECK_PART);
  pthread_mutex_unlock(&job->lock);
  for (struct discovery_piece *piece = NULL;
       clock_seconds() < job->until && (piece = discovery_claim(job));)
    discovery_work(job, piece);
}

void discovery_run(struct discovery *job, double seconds) {
  job->seconds = seconds;
  job->until = 0;
  pool_for(job->executors->pool, job->executors->count, work_for_a_while, job);
}

static void start_program(void *context, size_t index) {
  const struct discovery *job = context;
  const struct invocation *invocation = job->firsts.items[index];
  if (table_get(&job->started, hash_text(invocation->program, 0)) || process_interrupted()) return;
  struct test_process *process =
      test_process_start(job->executors->sandbox, (struct launch){invocation, .mode = MODE_PLAIN});
  for (const struct announced_input *reached = NULL;
       (reached = test_process_next(process)) && reached->key != KEY_START;)
    continue;
  test_process_end(process);
}

void discovery_learn_sites(struct discovery *job) {
  pool_for(job->executors->pool, job->firsts.count, start_program, job);
  VEC_FREE(&job->firsts);
}

void discovery_stop(struct discovery *job, enum skip_reason reason) {
  for (size_t i = job->later.first; i < job->later.passes.count; i++)
    VEC_EACH (piece, &job->later.passes.items[i]->pieces) {
      if (piece->passed != SIZE_MAX) skip_set(&piece->walk.failure, reason, NULL);
      probe_walk_end(&piece->walk);
      piece->passed = SIZE_MAX;
    }
  take_finished(job, &job->later);
}

static int by_rank(const void *a, const void *b) {
  return input_compare_ranks(((const struct probe *)a)->target->input,
                             ((const struct probe *)b)->target->input);
}

probes_t discovery_collect(struct discovery *job, const struct invocation **unfinished) {
  pthread_mutex_lock(&job->lock);
  const struct agenda *later = &job->later;
  probes_t probes = job->probes;
  job->probes = (probes_t){0};
  *unfinished =
      later->first < later->passes.count ? later->passes.items[later->first]->invocation : NULL;
  pthread_mutex_unlock(&job->lock);
  VEC_SORT(&probes, by_rank);
  return probes;
}

void discovery_destroy(struct discovery *job) {
  if (job->options.cache) probe_cache_close(job->options.cache);
  wanted_inputs_free(&job->wanted);
  VEC_FREE(&job->urgent.passes);
  VEC_FREE(&job->later.passes);
  VEC_FREE(&job->firsts);
  table_free(&job->ids);
  table_free(&job->programs);
  table_free(&job->started);
  pthread_mutex_destroy(&job->lock);
  free(job);
}
