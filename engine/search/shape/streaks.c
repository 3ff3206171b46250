#include "engine/search/shape/streaks.h"

#include "engine/search/evaluate.h"
#include "engine/search/padding.h"
#include "engine/search/queries.h"
#include "engine/search/tracing.h"
#include "support/hash.h"
#include "support/process.h"

/* Reads in a row of one byte. */
struct look {
  const struct input_read *first, *end;
};

static struct look look_from(const input_reads_t *reads, const struct input_read *first) {
  struct look look = {first, first};
  while (look.end < reads->items + reads->count && look.end->at == first->at)
    look.end++;
  return look;
}

/* Where the second look begins as a loop's next turn would. Null if it is no such turn. */
static const struct input_read *turn_within(struct look before, struct look look) {
  if (look.first == look.end || look.first->at != before.first->at + 1) return NULL;
  for (const struct input_read *read = before.first; read < before.end; read++)
    if (read->line == look.first->line && read->depth == look.first->depth) return read;
  return NULL;
}

static void add_streak(streaks_t *streaks, const struct trace_copy *trace, uint32_t start,
                       struct look turn, struct look last) {
  const struct branch *branches = trace->branches.items;
  for (const struct input_read *read = last.first; read < last.end && turn.first < turn.end;
       read++, turn.first++) {
    if (read->line != turn.first->line) return;
    if (branches[read->branch].kind != BRANCH_IF ||
        branches[read->branch].site == branches[turn.first->branch].site)
      continue;
    VEC_PUSH(streaks, (struct streak){start, read->at, last.first->line, read->branch});
    return;
  }
}

streaks_t streaks_of_trace(const struct trace_copy *trace, const input_reads_t *reads) {
  streaks_t streaks = {0};
  if (!reads->count) return streaks;
  struct look look = look_from(reads, reads->items), turn = {0};
  for (uint32_t start = look.first->at; look.first < look.end;) {
    struct look next = look_from(reads, look.end);
    const struct input_read *from = turn_within(look, next);
    if (turn.first && from != look.first) add_streak(&streaks, trace, start, turn, look);
    if (!turn.first || from != look.first) start = look.first->at;
    turn = (struct look){from, look.end};
    look = next;
  }
  return streaks;
}

/* One loop may match many words, so what the byte is compared with counts too. */
static bool is_due(struct task *task, const struct trace_copy *trace, const struct streak *streak) {
  const struct branch *branch = &trace->branches.items[streak->branch];
  uint64_t wanted = queries_hash_equality(&trace->exprs, &trace->exprs.nodes[branch->label]);
  return streak->end - streak->start < STREAK_MAX_BYTES &&
         task_has_untaken_near(task, branch->site, NEAR_SITES) &&
         feedback_has_try(&task->feedback,
                          hash_number(sites_at(task->context->sites, branch->site)->hash, wanted),
                          STREAK_TRIES);
}

/* Makes a candidate in which the streak's last byte is accepted, and another follows it. */
static bool lengthen(struct task *task, const struct traced_candidate *traced,
                     const struct trace_copy *trace, const struct streak *streak,
                     struct bytes *candidate) {
  const struct branch *branches = trace->branches.items;
  struct path_queries asked = {0};
  for (uint32_t i = 0; i < streak->branch; i++)
    if (branch_constrains(&branches[i])) VEC_PUSH(&asked.constraints, branches[i].label);
  label_t label = branches[streak->branch].label;
  bool only_z3 = !task->context->options->jigsaw;
  VEC_PUSH(&asked.queries,
           (struct query){label, asked.constraints.count, !trace->exprs.nodes[label].value,
                          .use_z3 = only_z3, .only_z3 = only_z3, .optimist = true});
  struct answer *answer = answers_solve(task->context->solver, traced, trace, &asked,
                                        rng_next(&task->rng), (uint64_t)TASK_WORK);
  task_count_answer(task, answer);
  bool is_made = answers_apply(traced, answer, candidate);
  if (is_made && candidate->size < streak->end + 2 &&
      padding_has_room(traced->input, candidate->size))
    answers_grow(candidate, candidate->size + SOLVE_PADDING_BYTES);
  free(answer->patches);
  free(answer);
  VEC_FREE(&asked.constraints);
  VEC_FREE(&asked.queries);
  return is_made && input_fit(traced->input, candidate);
}

/* Traces the candidate, and lengthens the streak once more if it has grown there. */
static bool follow(struct task *task, struct trace_copy *trace, struct streak *streak,
                   struct bytes *candidate) {
  struct traced_candidate traced = {task->target->input,
                                    .bytes = bytes_copy(candidate->data, candidate->size)};
  tracing_run(task, &traced, trace);
  input_reads_t reads = reads_of_trace(trace, task->context->sites, traced.length);
  streaks_t streaks = streaks_of_trace(trace, &reads);
  bool has_grown = false;
  VEC_EACH (other, &streaks) {
    has_grown = other->line == streak->line && other->start <= streak->end &&
                other->end > streak->end && other->end - streak->start < STREAK_MAX_BYTES;
    if (!has_grown) continue;
    streak->end = other->end, streak->branch = other->branch;
    break;
  }
  has_grown = has_grown && lengthen(task, &traced, trace, streak, candidate);
  VEC_FREE(&streaks);
  VEC_FREE(&reads);
  bytes_free(&traced.bytes);
  return has_grown;
}

static void try_streak(struct task *task, const struct traced_candidate *traced,
                       const struct trace_copy *trace, struct streak streak) {
  struct candidates *candidates = &task_buffers(task)->candidates;
  struct bytes candidate = {0};
  struct trace_copy later = {0};
  uint64_t before = task_meter(task);
  candidates_clear(candidates);
  bool goes_on = lengthen(task, traced, trace, &streak, &candidate);
  while (goes_on && task->stats.runs + candidates->count + 1 < task->max_runs &&
         clock_seconds() < task->deadline && candidates_have_room(candidates, candidate.size)) {
    candidates_add(candidates, &candidate, SITE_UNKNOWN);
    goes_on = follow(task, &later, &streak, &candidate);
  }
  if (candidates->count) evaluate_batch(task, candidates);
  task_charge(task, BUDGET_STREAKS, before);
  trace_copy_free(&later);
  bytes_free(&candidate);
}

void streaks_try(struct task *task, const struct traced_candidate *traced,
                 const struct trace_copy *trace, const streaks_t *streaks) {
  if (task->parents[0].entry->cost > STREAK_MAX_COST) return;
  VEC_EACH (streak, streaks)
    if (budgets_allow(&task->budgets, BUDGET_STREAKS) && is_due(task, trace, streak))
      try_streak(task, traced, trace, *streak);
}
