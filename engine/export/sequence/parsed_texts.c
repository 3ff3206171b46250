#include "engine/export/sequence/parsed_texts.h"

#include "engine/export/examine.h"
#include "engine/export/mutants/programs.h"
#include "engine/export/sequence/restate.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/progress.h"

#include <string.h>

typedef VEC(const struct bytes *) texts_t;

static void add_text(texts_t *texts, const struct stored_case *stored,
                     const struct target *target) {
  const struct input_kind *kind = target ? target->input->kind : NULL;
  if (kind && !kind->is_sequence && !kind->is_number && !stored->finding &&
      stored->bytes.size <= SEQUENCE_MAX_DATA)
    VEC_PUSH(texts, &stored->bytes);
}

static int by_size(const void *a, const void *b) {
  const struct bytes *first = *(const struct bytes *const *)a,
                     *second = *(const struct bytes *const *)b;
  if (first->size != second->size) return first->size < second->size ? -1 : 1;
  return memcmp(bytes_text(first), bytes_text(second), first->size);
}

/* What a text leads to shows best if it is accepted, so that counts apart. */
static bool is_novel(struct table *seen, const struct run *run) {
  size_t before = seen->count;
  uint64_t way = 1 + (run->sequence->step_count && run->sequence->steps->result);
  for (uint32_t i = 0; i < run->hit_count; i++)
    table_add(seen, hash_number(run->hits[i].site, way));
  for (uint32_t i = 0; i < run->mutant_count + run->boundary_count; i++)
    table_add(seen, hash_number(run_switch_at(run, i), way));
  return seen->count > before;
}

static void add_for_type(struct export_plan *plan, struct target *driver, uint16_t type,
                         const texts_t *texts) {
  const struct api *api = driver->input->invocation->api;
  const struct api_function *parser = plainest_parser(api, type);
  const struct api_function *printer = plainest_printer(api, type);
  if (!parser) return;
  sequence_t sequence = {0};
  VEC_PUSH(&sequence, step_create(parser));
  if (printer) {
    VEC_PUSH(&sequence, step_create(printer));
    sequence.items[1].arguments->form = ARGUMENT_OBJECT;
  }
  struct table seen = {0};
  struct bytes program = {0}, *given = &sequence.items->arguments->data;
  for (size_t i = 0; i < texts->count && !process_interrupted(); i++) {
    bytes_resize(given, 0);
    bytes_printf(given, "%s", bytes_text(texts->items[i]));
    sequence_encode(&sequence, &program);
    struct target_candidate candidate = {driver, .bytes = &program};
    struct run run;
    if (program_run(plan->options, candidate, &run) && is_novel(&seen, &run))
      plan_add(plan, case_create(candidate, NULL, NULL), driver);
  }
  bytes_free(&program);
  table_free(&seen);
  sequence_free(&sequence);
}

void parsed_texts_add(struct export_plan *plan, const matched_cases_t *sample) {
  texts_t texts = {0};
  targets_t drivers = {0};
  struct table known = {0};
  VEC_EACH (exported, &plan->cases) {
    if (exported->refusal.reason || !exported->target) continue;
    add_text(&texts, exported->stored, exported->target);
    if (exported->target->input->kind->is_sequence &&
        table_add(&known, (uintptr_t)exported->target))
      VEC_PUSH(&drivers, exported->target);
  }
  VEC_EACH (matched, sample)
    add_text(&texts, matched->stored, matched_target(matched));
  VEC_SORT(&texts, by_size);
  size_t first = plan->cases.count;
  progress_begin("giving the cases to the parsers", 0);
  VEC_EACH (driver, &drivers)
    for (size_t type = NO_TYPE + 1; type < (*driver)->input->invocation->api->types.count; type++)
      add_for_type(plan, *driver, type, &texts);
  examine_goals(plan, first);
  table_free(&known);
  VEC_FREE(&drivers);
  VEC_FREE(&texts);
}
