#include "engine/export/mutants/subsumed.h"

#include "engine/api/sequence.h"
#include "engine/export/mutants/oracle.h"
#include "support/hash.h"
#include "support/process.h"

#include <string.h>

struct groups {
  const struct export_plan *plan;
  VEC(case_list_t) list; /* each of one last function, and all with or all without a failure */
};

static int longest_first(const void *a, const void *b) {
  const struct stored_case *first = (*(struct exported_case *const *)a)->stored,
                           *second = (*(struct exported_case *const *)b)->stored;
  size_t left = first->bytes.size, right = second->bytes.size;
  return left != right ? (left < right) - (left > right) : strcmp(first->id, second->id);
}

static bool take_over(const struct export_plan *plan, struct exported_case *taker,
                      const struct exported_case *giver) {
  goals_t kills = {0};
  bool takes = true;
  VEC_EACH (goal, &giver->goals)
    if (goal->aim == AIM_REACH)
      takes &= goals_have(&taker->goals, goal->key);
    else if (goal->aim != AIM_KILL_IN_PASSING)
      VEC_PUSH(&kills, *goal);
  struct oracle *oracle =
      takes ? oracle_open(plan->options, case_candidate(taker->stored, taker->target), 0) : NULL;
  VEC_EACH (goal, &kills)
    takes = takes && oracle_confirms(oracle, *goal);
  if (takes) goals_add_all(&taker->goals, &kills);
  oracle_close(oracle);
  VEC_FREE(&kills);
  return takes;
}

/* Long cases go first, and to the shortest that will do. */
static void reduce_group(void *context, size_t index) {
  const struct groups *groups = context;
  case_list_t *cases = &groups->list.items[index];
  VEC_SORT(cases, longest_first);
  VEC_EACH (giver, cases)
    for (size_t i = cases->count; (*giver)->chosen && i-- > 0 && !process_interrupted();) {
      struct exported_case *taker = cases->items[i];
      if (taker != *giver && taker->chosen && !taker->is_contrived &&
          take_over(groups->plan, taker, *giver))
        (*giver)->chosen = false;
    }
}

/* 0 for a case that belongs to none. */
static uint64_t group_key(const struct exported_case *exported) {
  if (!exported_case_awaits_draft(exported) || exported_case_is_pinned(exported) ||
      !exported->target->input->kind->is_sequence)
    return 0;
  const struct input *input = exported->target->input;
  sequence_t sequence = {0};
  uint64_t key = 0;
  if (sequence_decode(input->invocation->api, &exported->stored->bytes, &sequence) &&
      sequence.count)
    key = hash_number(sequence.items[sequence.count - 1].function->id,
                      input->id + !exported->stored->failure.place);
  sequence_free(&sequence);
  return key;
}

void subsumed_cases_drop(struct export_plan *plan) {
  struct groups groups = {.plan = plan};
  struct table numbers = {0};
  VEC_EACH (exported, &plan->cases) {
    uint64_t key = group_key(exported);
    if (!key) continue;
    uint64_t *number = table_at(&numbers, key);
    if (!*number) *number = numbers.count;
    size_t index = *number - 1;
    while (groups.list.count <= index)
      VEC_PUSH(&groups.list, (case_list_t){0});
    VEC_PUSH(&groups.list.items[index], exported);
  }
  pool_for(plan->options->executors->pool, groups.list.count, reduce_group, &groups);
  VEC_EACH (group, &groups.list)
    VEC_FREE(group);
  VEC_FREE(&groups.list);
  table_free(&numbers);
}
