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

void favour_programs(struct export_plan *plan) {
  struct table counts = {0}, seen = {0};
  VEC_EACH (exported, &plan->cases) {
    const struct target *target = exported->target;
    if (!target) continue;
    if (target->input->kind->is_sequence) {
      table_add(&plan->favoured, program_of(target));
    } else if (has_short_input(target) && !exported->stored->failure.place) {
      VEC_EACH (goal, &exported->goals)
        *table_at(&counts, program_of(target)) +=
            table_add(&seen, hash_number(goal->key, program_of(target)));
    }
  }
  for (int i = 0; plan->favoured.count && i < EXPORT_FAVOURED_PROGRAMS; i++)
    table_add(&plan->favoured, best_program(plan, &counts));
  table_free(&seen);
  table_free(&counts);
}

bool target_is_favoured(const struct export_plan *plan, const struct target *target) {
  return !plan->favoured.count || (table_get(&plan->favoured, program_of(target)) &&
                                   (target->input->kind->is_sequence || has_short_input(target)));
}
