/* Nothing here depends on the order in which cases were found, so a second export agrees. */
#include "engine/export/export.h"

#include "engine/discover/survey.h"
#include "engine/export/spell.h"
#include "engine/judge/confirm.h"
#include "report/formats/text.h"
#include "support/table.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_CALLS = 256 };

struct chooser {
  struct export *export;
  const struct bytes *covered;
  inputs_t inputs;
};

static const struct site_info *site_info(const struct export *export, uint32_t site) {
  return sites_at(export->workspace->sites[VARIANT_COVERAGE], site);
}

static bool is_new(const struct chooser *chooser, uint32_t site) {
  return (site >= chooser->covered->size || !chooser->covered->data[site]) &&
         site_info(chooser->export, site)->role == ROLE_LIBRARY;
}

static struct run run_counted(const struct chooser *chooser, const struct draft *draft) {
  return executor_run(workspace_executor(chooser->export->workspace), draft->stored->input,
                      MODE_COUNTED, &draft->stored->bytes, (struct run_options){0});
}

static size_t new_sites_within(const struct chooser *chooser, const struct draft *draft,
                               uint32_t calls) {
  struct call_rules *rules = &draft->stored->input->rules, usual = *rules;
  rules->max_calls = calls;
  struct run run = run_counted(chooser, draft);
  *rules = usual;
  size_t count = 0;
  for (uint32_t i = 0; i < run.hit_count; i++)
    count += is_new(chooser, run.hits[i].site);
  return count;
}

static void measure(const struct chooser *chooser, struct draft *draft) {
  struct run run = run_counted(chooser, draft);
  if (!outcome_is_normal(run.result.outcome)) draft_refuse(draft, "it does not run to its end");
  for (uint32_t i = 0; i < run.hit_count; i++)
    if (is_new(chooser, run.hits[i].site)) VEC_PUSH(&draft->sites, run.hits[i].site);
  draft->calls = run.calls.count < MAX_CALLS ? run.calls.count : MAX_CALLS;
  /* The case of a fault that is mended needs all its calls, whatever they reach. */
  if (draft->stored->finding || !draft->sites.count) return;
  uint32_t reader = draft->stored->input->rules.reader;
  for (uint32_t least = reader ? reader : 1; least < draft->calls;) {
    uint32_t middle = (least + draft->calls) / 2;
    if (new_sites_within(chooser, draft, middle) >= draft->sites.count)
      draft->calls = middle;
    else
      least = middle + 1;
  }
}

static void describe_finding(struct draft *draft, const struct finding *finding) {
  draft->fails = finding->status != FINDING_UNCONFIRMED;
  draft->leaks = strcmp(finding->kind, "leak") == 0;
  if (!draft->fails)
    draft_refuse(draft, "its finding is unconfirmed: %s", text_or(finding->doubt, "in doubt"));
  if (strcmp(finding->kind, "runaway-memory") == 0)
    draft_refuse(draft, "its test would use up the memory");
  draft->purpose = xformat("Expected to fail: %s at %s:%" PRIu32 ".", finding->kind,
                           text_or(finding->place.file, "?"), finding->place.line);
}

static void judge(const struct workspace *workspace, struct draft *draft) {
  struct stored_case *stored = draft->stored;
  suspects_t found = {0};
  if (stored->finding)
    verdict_replay(workspace, stored->input, &stored->bytes, stored->finding, &found);
  else /* it was kept for its coverage, but may show some other case's finding on the way */
    verdict_check(workspace, stored->input, &stored->bytes, false, &found);
  confirm_suspects(workspace, &found, false);
  if (found.count) describe_finding(draft, &found.items[0].finding);
  suspects_free(&found);
}

static void measure_input(void *context, size_t index) {
  const struct chooser *chooser = context;
  const struct workspace *workspace = chooser->export->workspace;
  struct input *input = chooser->inputs.items[index];
  executor_calibrate(workspace_executor(workspace), input, MODE_COUNTED, (struct run_options){0});
  VEC_EACH (draft, &chooser->export->drafts)
    if (draft->stored->input == input && !draft->refusal &&
        !(draft->fails && draft->stored->finding))
      measure(chooser, draft);
  survey_close_origin(workspace, input, MODE_COUNTED);
}

static size_t gain_of(const struct draft *draft, const struct table *reached) {
  size_t gain = 0;
  VEC_EACH (site, &draft->sites)
    gain += !table_get(reached, *site);
  return gain;
}

static void take(struct draft *draft, struct table *reached) {
  draft->chosen = true;
  VEC_EACH (site, &draft->sites)
    ++*table_at(reached, *site);
}

static struct draft *next_best(const struct export *export, const struct table *reached) {
  struct draft *best = NULL;
  size_t best_gain = 0;
  VEC_EACH (draft, &export->drafts) {
    size_t gain = draft->refusal ? 0 : gain_of(draft, reached);
    if (gain > best_gain) best = draft, best_gain = gain;
  }
  return best;
}

static bool comes_before(const struct site_info *a, const struct site_info *b) {
  int order = strcmp(a->file, b->file);
  return order ? order < 0 : a->line < b->line;
}

/* Names the line that the fewest other tests reach. */
static char *describe_reach(const struct export *export, const struct draft *draft,
                            const struct table *reached) {
  const struct site_info *best = NULL;
  uint64_t fewest = UINT64_MAX;
  VEC_EACH (site, &draft->sites) {
    const struct site_info *info = site_info(export, *site);
    uint64_t count = table_get(reached, *site);
    if (info->line && (count < fewest || (best && count == fewest && comes_before(info, best))))
      best = info, fewest = count;
  }
  if (draft->stored->finding) return xformat("This once caused a %s.", draft->stored->finding);
  if (!best) return xstrdup("The other tests now reach all that this does.");
  return xformat("Newly reaches %s:%" PRIu32 ".",
                 workspace_shown_path(export->workspace, best->file), best->line);
}

static void prepare(struct chooser *chooser, struct draft *draft, struct table *seen) {
  struct stored_case *stored = draft->stored;
  char *stem = spell_identifier(stored->test);
  draft->name = xformat("%s_%s", stem, stored->id);
  free(stem);
  if (!stored->input)
    draft_refuse(draft, "it is stale: the test no longer has this %s", stored->kind);
  else if (stored->input->skip_reason)
    draft_refuse(draft, "its input is skipped: %s", stored->input->skip_reason);
  else if (!input_fit(stored->input, &stored->bytes))
    draft_refuse(draft, "it no longer fits its input");
  else if (table_add(seen, stored->input->id))
    VEC_PUSH(&chooser->inputs, stored->input);
  if (!draft->refusal) judge(chooser->export->workspace, draft);
}

void export_choose(struct export *export, const struct bytes *covered) {
  struct chooser chooser = {export, covered, {0}};
  struct table seen = {0}, reached = {0};
  VEC_EACH (draft, &export->drafts)
    prepare(&chooser, draft, &seen);
  pool_for(export->workspace->pool, chooser.inputs.count, measure_input, &chooser);
  VEC_EACH (draft, &export->drafts)
    if (draft->committed || (draft->stored->finding && draft->stored->input)) take(draft, &reached);
  for (struct draft *best = NULL; (best = next_best(export, &reached));)
    take(best, &reached);
  VEC_EACH (draft, &export->drafts)
    if (!draft->purpose) draft->purpose = describe_reach(export, draft, &reached);
  table_free(&reached);
  table_free(&seen);
  VEC_FREE(&chooser.inputs);
}
