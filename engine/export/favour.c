#include "engine/export/favour.h"

#include "support/hash.h"

static uint64_t program_of(const struct target *target) {
  return hash_text(target->input->invocation->program, 0);
}

static bool has_short_input(const struct target *target) {
  return target->input->original.size <= EXPORT_SHORT_INPUT_BYTES;
}

/* The program that is not favoured yet, and has the greatest count; or 0. */
static uint64_t best_program(const struct export_plan *plan, const struct table *counts) {
  uint64_t best = 0;
  VEC_EACH (exported, &plan->cases) {
    uint64_t program = exported->target ? program_of(exported->target) : 0;
    if (!table_get(&plan->favoured, program) &&
        table_get(counts, program) > table_get(counts, best))
      best = program;
  }
  return best;
}

bool favour_finds_many_programs(const struct export_plan *plan) {
  struct table programs = {0};
  bool has_driver = false;
  VEC_EACH (exported, &plan->cases) {
    if (!exported->target) continue;
    if (exported->target->input->kind->is_sequence)
      has_driver = true;
    else
      table_add(&programs, program_of(exported->target));
  }
  bool has_many = has_driver && programs.count > EXPORT_FAVOURED_PROGRAMS;
  table_free(&programs);
  return has_many;
}

static struct table goals_of_new_calls(const struct export_plan *plan) {
  struct table keys = {0};
  VEC_EACH (exported, &plan->cases)
    if (exported->target && exported->target->input->kind->is_sequence)
      VEC_EACH (goal, &exported->goals)
        table_add(&keys, goal->key);
  return keys;
}

void favour_programs(struct export_plan *plan) {
  struct table counts = {0}, seen = {0};
  struct table taken = plan->prefers_new_calls ? goals_of_new_calls(plan) : (struct table){0};
  VEC_EACH (exported, &plan->cases) {
    const struct target *target = exported->target;
    if (!target) continue;
    if (target->input->kind->is_sequence) {
      table_add(&plan->favoured, program_of(target));
    } else if (has_short_input(target) && !exported->stored->failure.place) {
      VEC_EACH (goal, &exported->goals)
        *table_at(&counts, program_of(target)) +=
            !table_get(&taken, goal->key) &&
            (!plan->prefers_new_calls || !site_has_switch(plan_site(plan, goal->site)->kind)) &&
            table_add(&seen, hash_number(goal->key, program_of(target)));
    }
  }
  uint64_t least = plan->prefers_new_calls ? EXPORT_FAVOURED_BRANCHES : 1;
  for (int i = 0; plan->favoured.count && i < EXPORT_FAVOURED_PROGRAMS; i++) {
    uint64_t best = best_program(plan, &counts);
    if (table_get(&counts, best) >= least) table_add(&plan->favoured, best);
  }
  table_free(&taken);
  table_free(&seen);
  table_free(&counts);
}

bool target_is_favoured(const struct export_plan *plan, const struct target *target) {
  return !plan->favoured.count || (table_get(&plan->favoured, program_of(target)) &&
                                   (target->input->kind->is_sequence || has_short_input(target)));
}
