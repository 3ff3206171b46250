#include "engine/search/solve_task.h"

#include "engine/execute/work.h"
#include "engine/search/combinations.h"
#include "engine/search/evaluate.h"
#include "engine/search/padding.h"
#include "engine/search/queries.h"
#include "engine/search/shape/growth.h"
#include "engine/search/shape/insertions.h"
#include "engine/search/shape/streaks.h"
#include "engine/search/shape/words.h"
#include "engine/search/sweeps.h"
#include "engine/search/tracing.h"
#include "engine/search/windows.h"
#include "support/hash.h"
#include "support/table.h"

struct solving {
  struct task *task;
  struct traced_candidate traced;
  struct query_plan plan;
  struct answer *answers;
  size_t fault_checks;
  struct table passed; /* the sites of the traced run */
  struct run_result result;
  answer_list_t harmless; /* that turned a branch, and went about as far as that run */
};

static void trace(struct solving *solving, struct trace_copy *copy) {
  struct task *task = solving->task;
  struct run run = tracing_run(task, &solving->traced, copy);
  solving->result = run.result;
  for (uint32_t i = 0; i < run.hit_count; i++)
    table_add(&solving->passed, run.hits[i].site);
  VEC_EACH (loss, &copy->losses)
    VEC_PUSH(&task->losses, *loss);
}

/* The stretch of bytes that an answer changed, if it is short enough to be a keyword or a number.
 */
static void note_token(struct task *task, const struct answer *answer,
                       const struct bytes *candidate) {
  struct patched_range range = answer_range(answer);
  if (!range.end || range.end - range.first > TOKEN_MAX_BYTES || range.end > candidate->size)
    return;
  struct token token = {.size = range.end - range.first};
  memcpy(token.bytes, candidate->data + range.first, token.size);
  VEC_PUSH(&task->new_tokens, token);
}

/* The first answer for a site is checked whatever is left of the budget. */
static bool may_check_fault(struct solving *solving, uint32_t site) {
  struct task *task = solving->task;
  uint64_t hash = sites_at(task->context->sites, site)->hash;
  return feedback_first_time(&task->feedback, hash_number(PURPOSE_FAULT, hash)) ||
         (budgets_allow(&task->budgets, BUDGET_FAULT) &&
          solving->fault_checks++ < SOLVE_MAX_FAULT_RUNS);
}

/* The entries that take a known direction may all have run out of input there, and the trace of one
 * that has not would show what the next branch needs. Nor does any counter show a longer match
 * inside a model of libc. */
static bool is_lead(struct task *task, struct aim aim, const struct run_result *result) {
  if (aim.shows_keys) return true;
  bool is_close = aim.is_direction ? aim.purpose <= PURPOSE_VARIETY && result->arrived &&
                                         task_has_untaken_near(task, aim.site, 0)
                                   : aim.purpose == PURPOSE_MATCH;
  uint64_t hash = sites_at(task->context->sites, aim.site)->hash;
  return is_close &&
         feedback_has_try(&task->feedback, hash_number(PURPOSE_VARIETY, hash), LEADS_OF_SITE);
}

static void learn(struct solving *solving, size_t index, const struct bytes *candidate,
                  const struct run_result *result) {
  struct task *task = solving->task;
  const struct answer *answer = &solving->answers[index];
  struct aim aim = solving->plan.aims.items[index];
  bool normal = outcome_is_normal(result->outcome);
  /* A counter tells that an answer arrived only if the traced run did not pass there as well. */
  if (aim.is_direction && answer->status == ANSWER_SOLVED && result->outcome <= OUTCOME_FAULT &&
      !table_get(&solving->passed, aim.site)) {
    task->stats.aimed++;
    task->stats.arrived += result->arrived != 0;
  }
  if (aim.purpose == PURPOSE_FAULT && normal && may_check_fault(solving, aim.site))
    evaluate_sanitized(task, BUDGET_FAULT, candidate, result->cost, false);
  if (aim.purpose <= PURPOSE_MATCH && aim.is_direction && answer->status == ANSWER_SOLVED &&
      result->outcome == solving->result.outcome && result->status == solving->result.status &&
      result->cost + 2 >= solving->result.cost - solving->result.cost / 8)
    VEC_PUSH(&solving->harmless, answer);
  if (aim.purpose == PURPOSE_BOUNDARY)
    VEC_PUSH(&task->boundary_answers, bytes_copy(candidate->data, candidate->size));
  if (result->novel && aim.purpose <= PURPOSE_MATCH) note_token(task, answer, candidate);
  if (!normal || result->novel || task->partials.count == SOLVE_MAX_PARTIALS) return;
  bool leads = is_lead(task, aim, result);
  if (leads || (aim.purpose == PURPOSE_MATCH && answer->status == ANSWER_SOLVED))
    VEC_PUSH(&task->partials,
             (struct partial){bytes_copy(candidate->data, candidate->size), leads});
}

static void run_answers(struct solving *solving) {
  struct task *task = solving->task;
  struct candidates *candidates = &task_buffers(task)->candidates;
  struct bytes candidate = {0};
  size_t indexes[BATCH_MAX_RUNS] = {0};
  /* The answers have been paid for, so they are run even if the task's work is used up. */
  task->max_work = task->work + ANSWERS_WORK_FACTOR * task->max_work;
  for (size_t next = 0; next < solving->plan.asked.queries.count && task_has_room(task);) {
    candidates_clear(candidates);
    for (; next < solving->plan.asked.queries.count &&
           task->stats.runs + candidates->count < task->max_runs;
         next++) {
      const struct answer *answer = &solving->answers[next];
      if (!answers_apply(&solving->traced, answer, &candidate)) continue;
      if (!candidates_have_room(candidates, candidate.size)) break;
      indexes[candidates->count] = next;
      candidates_add(candidates, &candidate, solving->plan.aims.items[next].site);
    }
    uint32_t added = candidates->count;
    evaluate_batch(task, candidates);
    if (candidates->count < added) next = indexes[candidates->count];
    for (uint32_t i = 0; i < candidates->count; i++) {
      struct bytes ran = candidates_at(candidates, i);
      learn(solving, indexes[i], &ran, &candidates->results[i]);
    }
  }
  bytes_free(&candidate);
}

static void count_answer(struct task *task, const struct answer *answer, struct aim aim) {
  task_count_answer(task, answer);
  /* A fault that is out of reach on one path says little of the next, and cost no run. */
  if (aim.purpose == PURPOSE_FAULT && answer->status == ANSWER_UNSATISFIABLE &&
      task->feedback.tries[aim.site] && !rng_one_in(&task->rng, REFUTATIONS_PER_TRY))
    task->feedback.tries[aim.site]--;
  bool open = answer->status == ANSWER_UNKNOWN || answer->status == ANSWER_LAST_BRANCH;
  if (open && (aim.purpose == PURPOSE_FAULT ||
               (aim.purpose == PURPOSE_UNTAKEN && !task->feedback.seen[aim.site])))
    VEC_PUSH(&task->hard_sites, aim.site);
}

static void follow_shape(struct task *task, const input_reads_t *reads, const streaks_t *streaks) {
  const struct search_options *options = task->context->options;
  const struct entry *entry = task->parents[0].entry;
  struct repeatables repeatables = {0};
  task->shape = shape_learn(reads, &entry->bytes, &repeatables);
  VEC_EACH (streak, streaks)
    VEC_PUSH(&repeatables.turns, (struct input_span){streak->end - 1, streak->end, streak->line});
  if (!options->structure) shape_free(&task->shape);
  if (options->words && !task->traces) words_try_near(task, entry);
  if (options->words) words_try(task, &entry->bytes, reads);
  if (options->growth) growth_try(task, &entry->bytes, &repeatables);
  repeatables_free(&repeatables);
}

/* What had no budget at an entry's first trace gets its turn at a later one of the same bytes. */
static void follow_reads(struct solving *solving, struct trace_copy *copy) {
  struct task *task = solving->task;
  const struct entry *entry = task->parents[0].entry;
  size_t size = solving->traced.length;
  input_reads_t reads = reads_of_trace(copy, task->context->sites, size);
  streaks_t streaks = streaks_of_trace(copy, &reads);
  task->work += reads.count * WORK_PER_NODE;
  if (!task->traces && !task->is_cut_short)
    task->paddings = padding_traces_wanted(task->target->input, &reads, size);
  if (size == entry->bytes.size && !task->window.size && !entry->is_partial)
    follow_shape(task, &reads, &streaks);
  if (task->context->options->streaks) streaks_try(task, &solving->traced, copy, &streaks);
  VEC_FREE(&streaks);
  VEC_FREE(&reads);
}

void solve_task_run(struct task *task) {
  struct solving solving = {.task = task};
  struct trace_copy *copy = &task_buffers(task)->trace;
  task->basis = &task->parents[0].entry->bytes;
  const struct input *input = task->target->input;
  solving.traced =
      (struct traced_candidate){input, .bytes = bytes_copy(task->basis->data, task->basis->size)};
  padding_add(task, &solving.traced.bytes);
  trace(&solving, copy);
  task->is_cut_short = task->context->options->windows && !task->traces &&
                       windows_are_needed(task->parents[0].entry, copy);
  solving.plan = queries_plan(task, copy);
  solving.answers = answers_solve(task->context->solver, &solving.traced, copy, &solving.plan.asked,
                                  rng_next(&task->rng), task->max_work);
  run_answers(&solving);
  if (task->context->options->structure && task_has_room(task))
    insertions_try(task, &solving.traced, &solving.plan, solving.answers);
  if (task->context->options->combinations && task_has_room(task))
    combinations_try(task, &solving.traced, &solving.harmless);
  if (task->kind == TASK_SOLVE && !input->kind->is_sequence && input->format.element_size == 1)
    follow_reads(&solving, copy);
  if (input->kind->is_sequence)
    sweeps_try_formats(task, &(struct bytes){solving.traced.bytes.data, solving.traced.length, 0},
                       copy);
  for (size_t i = 0; i < solving.plan.asked.queries.count; i++) {
    count_answer(task, &solving.answers[i], solving.plan.aims.items[i]);
    free(solving.answers[i].patches);
  }
  free(solving.answers);
  table_free(&solving.passed);
  VEC_FREE(&solving.harmless);
  query_plan_free(&solving.plan);
  bytes_free(&solving.traced.bytes);
}
