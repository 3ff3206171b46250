#include "engine/cli/finding_fates.h"

#include "engine/cli/replay_cases.h"
#include "engine/compare/ages.h"
#include "engine/triage/aborts.h"
#include "engine/triage/subject.h"
#include "report/coverage/hit_counts.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <string.h>

struct telling {
  const struct run_context *context;
  const struct base_comparison *comparison;
  faults_t *faults;
  struct results *results;
  cases_t earlier; /* the output directory's, whose sightings are brought up to date */
  uint64_t library, tests;
};

static struct stored_case *case_named(const cases_t *cases, const char *id) {
  VEC_EACH (stored, cases)
    if (stored->finding && strcmp(stored->id, id) == 0) return stored;
  return NULL;
}

static struct fault *finding_named(const faults_t *faults, const char *id) {
  VEC_EACH (fault, faults)
    if (!doubt_is_misuse(fault->doubt) && strcmp(fault->finding.id, id) == 0) return fault;
  return NULL;
}

/* Sums, so that the order of the sites plays no part. Drivers are not among the tests. */
static void digest_sources(struct telling *job, size_t first_added_site) {
  const struct sites *sites = job->context->sites.of[VARIANT_COVERAGE];
  struct table seen = {0};
  for (uint32_t i = 0; i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    bool is_library = site->role == ROLE_LIBRARY;
    if (site->kind == SITE_ENTRY &&
        (is_library || (site->role == ROLE_TEST && i < first_added_site)) &&
        table_add(&seen, hash_text(site->file, is_library)))
      *(is_library ? &job->library : &job->tests) += coverage_digest_file(NULL, site->file);
  }
  table_free(&seen);
}

static uint64_t limits_for(const struct settings *settings, const char *kind) {
  if (!fault_class_is_limit(fault_class_of_kind(kind))) return 0;
  return hash_bytes(&settings->run_timeout_s, sizeof settings->run_timeout_s,
                    settings->run_memory_mb);
}

/* A hash of each function of the library's that a candidate runs, by its name in stacks. */
static struct table functions_run(const struct run_context *context,
                                  struct target_candidate candidate) {
  struct run run =
      executor_run(executors_current(&context->executors), candidate.target, MODE_COVERAGE,
                   candidate.bytes, (struct run_options){.go_on = true});
  struct table linkage_names = {0}, names = {0};
  for (uint32_t i = 0; i < run.hit_count; i++) {
    const struct site_info *site = sites_at(context->sites.of[VARIANT_COVERAGE], run.hits[i].site);
    if (site->role != ROLE_LIBRARY || !table_add(&linkage_names, hash_text(site->function, 0)))
      continue;
    char *name = symbolizer_demangle(site->function);
    table_add(&names, hash_text(name, 0));
    free(name);
  }
  table_free(&linkage_names);
  return names;
}

static bool is_library_frame(const struct run_context *context, const struct frame *frame) {
  const struct sites *sites = context->sites.of[VARIANT_COVERAGE];
  bool is_library = false;
  for (uint32_t i = 0; frame->file && !is_library && i < sites_count(sites); i++) {
    const struct site_info *site = sites_at(sites, i);
    if (site->kind != SITE_ENTRY || site->role != ROLE_LIBRARY ||
        strcmp(path_shown(context->settings->root, site->file), frame->file) != 0)
      continue;
    char *name = symbolizer_demangle(site->function);
    is_library = strcmp(name, frame->function) == 0;
    free(name);
  }
  return is_library;
}

/* 0 where the case itself fixes the calls: a sequence names them, and a failure has its place. */
static uint64_t function_entered(const struct run_context *context, const struct fault *fault) {
  const frame_list_t *stack = &fault->finding.stack;
  for (size_t i = fault->finding.cause == CAUSE_INPUT ? stack->count : 0; i-- > 0;)
    if (is_library_frame(context, &stack->items[i])) return hash_text(stack->items[i].function, 0);
  return 0;
}

static void note_sighting(const struct telling *job, const struct fault *fault,
                          struct sighting *sighting) {
  const struct finding *finding = &fault->finding;
  struct sighting seen = {fault->doubt == DOUBT_NOT_REPEATED ? FATE_UNTOLD : FATE_OPEN,
                          {text_printable("%s", text_or(finding->place.function, "")),
                           text_printable("%s", text_or(finding->place.file, "")), 0},
                          function_entered(job->context, fault),
                          job->library,
                          job->tests,
                          limits_for(job->context->settings, finding->kind)};
  frame_free(&sighting->place);
  *sighting = seen;
}

static bool is_looked_for(const struct triage_options *options, const char *kind) {
  enum fault_class fault_class = fault_class_of_kind(kind);
  return !strings_match(options->ignore, kind) &&
         (options->properties ||
          (fault_class != FAULT_CLASS_PROPERTY && fault_class != FAULT_CLASS_UNCAUGHT));
}

/* Reads the sanitizers' reports themselves, since triage drops those that are ignored, or that it
 * takes for the caller's doing. A library may reject an input by an exception. */
static bool ends_well(const struct triage_options *options, struct target_candidate candidate,
                      const char *kind) {
  struct subject subject = {options, candidate.target, candidate.bytes,
                            .failure = candidate.failure};
  subject_run(&subject, (struct run_options){.go_on = candidate.failure.place});
  const struct observation *seen = &subject.run.observation;
  bool is_in_library = seen->ended_in_call || !subject.run.program.call_count;
  bool has_died = subject.result.outcome == OUTCOME_FAULT;
  VEC_EACH (report, &seen->reports) /* ASan ends the program with a plain exit */
    has_died |= report->sanitizer == SANITIZER_ADDRESS;
  bool ends_well = subject.result.outcome <= OUTCOME_FAULT &&
                   (!has_died || !is_in_library ||
                    (fault_class_of_kind(kind) != FAULT_CLASS_UNCAUGHT &&
                     abort_is_library_throw(options, &seen->reports)));
  VEC_EACH (report, &seen->reports)
    ends_well &= report->sanitizer != SANITIZER_UNDEFINED || strcmp(report->kind, kind) != 0;
  ends_well &= fault_class_of_kind(kind) != FAULT_CLASS_LEAK || subject_can_find_leaks(&subject);
  lifted_run_free(&subject.run);
  return ends_well;
}

/* Why a case that now runs well does not show that the library was mended; or null. */
static const char *doubt_about_fix(const struct telling *job, const struct stored_case *stored,
                                   struct target_candidate candidate) {
  const struct sighting *seen = &stored->sighting;
  if (seen->limits != limits_for(job->context->settings, stored->finding))
    return "--run-timeout or --run-memory has changed";
  if (seen->library == job->library && seen->tests != job->tests)
    return "only the tests have changed";
  if (!seen->entered) return NULL;
  /* The library may open a file itself, and a run then starts in the middle of the call. */
  struct table run = functions_run(job->context, candidate);
  bool arrives =
      table_get(&run, seen->entered) || (candidate.target->input->kind->is_stream &&
                                         table_get(&run, hash_text(seen->place.function, 0)));
  table_free(&run);
  return arrives ? NULL : "its case no longer calls the function that led to it";
}

static bool is_in_function(const struct finding *finding, const struct frame *place) {
  return !place->function || strcmp(text_or(finding->place.function, ""), place->function) == 0;
}

/* An edit to the faulting line changes the id. The old case then shows the same kind of fault in
 * the same function, and that finding is the stored one's successor. */
static void pass_on(const struct telling *job, const struct replayed_case *replay,
                    struct stored_case *stored) {
  VEC_EACH (shown, &replay->faults) {
    struct fault *heir = finding_named(job->faults, shown->finding.id);
    if (!heir || stored->sighting.fate == FATE_CLOSED ||
        strcmp(heir->finding.kind, stored->finding) != 0 ||
        !is_in_function(&heir->finding, &stored->sighting.place))
      continue;
    heir->finding.is_stored |=
        stored->sighting.fate == FATE_OPEN || !case_named(&job->earlier, heir->finding.id);
    stored->sighting.fate = FATE_CLOSED;
  }
}

/* Whether another input shows what may be the same fault, as after half a fix. A finding that was
 * open beside it is another one. */
static bool may_live_on(const struct telling *job, const struct stored_case *stored,
                        const struct frame *place) {
  VEC_EACH (fault, job->faults)
    if (!doubt_is_misuse(fault->doubt) && strcmp(fault->finding.kind, stored->finding) == 0 &&
        is_in_function(&fault->finding, place) &&
        (!fault->finding.is_stored || stored->sighting.fate != FATE_OPEN))
      return true;
  return false;
}

static void add_fixed(fixed_findings_t *list, const struct stored_case *stored,
                      const struct frame *place) {
  struct fixed_finding fixed = {.kind = xstrdup(stored->finding), .place = frame_copy(place)};
  memcpy(fixed.id, stored->id, sizeof fixed.id);
  fixed.place.line = 0; /* the lines of then are not the file's */
  VEC_PUSH(list, fixed);
}

static void warn_not_fixed(const struct telling *job, const struct stored_case *stored,
                           const char *why) {
  if (stored->sighting.fate == FATE_OPEN)
    strings_addf(&job->results->warnings,
                 "cases/%s, a finding (%s), did not show, but may not be fixed: %s", stored->id,
                 stored->finding, why);
}

/* For a case that was run, and did not show its finding. */
static void judge(const struct telling *job, struct stored_case *stored, struct target *target) {
  const struct triage_options *triage = &job->context->triage;
  const struct comparer *comparer = job->comparison->comparer;
  struct target_candidate candidate = case_candidate(stored, target);
  struct sighting *seen = &stored->sighting;
  if (!ends_well(triage, candidate, stored->finding)) {
    if (!strings_match(triage->ignore, FINDING_KINDS_UNDEFINED))
      warn_not_fixed(job, stored, "its case still does not run cleanly");
    return;
  }
  struct frame in_base = {0};
  bool base_has_it =
      comparer && age_of_fault(comparer, triage, candidate, stored->finding, &in_base) == AGE_OLD;
  const struct frame *place = in_base.function ? &in_base : &seen->place;
  const char *doubt = NULL;
  if (base_has_it || seen->fate == FATE_OPEN) {
    if (may_live_on(job, stored, place))
      doubt = "another input has that kind of fault in the same function";
    else if (!base_has_it)
      doubt = doubt_about_fix(job, stored, candidate);
    if (doubt) warn_not_fixed(job, stored, doubt);
    if (!doubt) add_fixed(&job->results->fixed, stored, place);
    if (!doubt && base_has_it) add_fixed(&job->comparison->result->fixed, stored, place);
    if (seen->fate == FATE_OPEN) seen->fate = doubt ? FATE_UNTOLD : FATE_CLOSED;
  }
  frame_free(&in_base);
}

/* Copies that own nothing, of the cases whose findings are not among today's and of which there may
 * be something to say. */
static cases_t list_missing(const struct telling *job) {
  bool has_new = false;
  VEC_EACH (fault, job->faults)
    has_new |= !fault->finding.is_stored && !doubt_is_misuse(fault->doubt);
  cases_t missing = {0};
  VEC_EACH (stored, &job->earlier) {
    enum finding_fate fate = stored->sighting.fate;
    if (stored->finding && !finding_named(job->faults, stored->id) &&
        is_looked_for(&job->context->triage, stored->finding) &&
        (fate == FATE_OPEN || job->comparison->comparer || (fate == FATE_UNTOLD && has_new)))
      VEC_PUSH(&missing, *stored);
  }
  /* A committed case is no stored run's, but the base revision may have its fault. */
  for (size_t i = 0; job->comparison->comparer && i < job->context->committed_count; i++) {
    const struct stored_case *stored = &job->context->stored.items[i];
    if (stored->finding && !case_named(&job->earlier, stored->id) &&
        !finding_named(job->faults, stored->id) &&
        is_looked_for(&job->context->triage, stored->finding))
      VEC_PUSH(&missing, *stored);
  }
  return missing;
}

static void examine_missing(struct telling *job, const struct inventory *inventory) {
  cases_t missing = list_missing(job);
  matched_cases_t matches = match_cases(&missing, inventory);
  replayed_cases_t replays = replay_cases(job->context, inventory, &matches, true);
  VEC_EACH (replay, &replays)
    if (replay->shows_its_finding) pass_on(job, replay, replay->matched->stored);
  VEC_EACH (replay, &replays) {
    struct stored_case *stored = replay->matched->stored,
                       *own = case_named(&job->earlier, stored->id);
    struct target *target = matched_target(replay->matched);
    /* Past --total-time, the case may not have been run. */
    if (!replay->shows_its_finding && !replay->why_not_run && target && !deadline_passed())
      judge(job, stored, target);
    if (own) own->sighting.fate = stored->sighting.fate;
  }
  replayed_cases_free(&replays);
  VEC_FREE(&matches);
  VEC_FREE(&missing);
}

void finding_fates_tell(const struct run_context *context, const struct found_inputs *found,
                        const struct base_comparison *comparison, faults_t *faults, cases_t *kept,
                        struct results *results) {
  struct telling job = {context, comparison, faults, .results = results};
  free(store_load_sightings(context->output.path, &job.earlier)); /* it was read once already */
  digest_sources(&job, found->added.first_site);
  VEC_EACH (fault, faults) {
    const struct stored_case *stored = case_named(&job.earlier, fault->finding.id);
    fault->finding.is_stored = stored && stored->sighting.fate != FATE_CLOSED;
  }
  examine_missing(&job, &found->inventory);
  VEC_EACH (stored, kept) {
    if (!stored->finding) continue;
    const struct fault *fault = finding_named(faults, stored->id);
    const struct stored_case *earlier = case_named(&job.earlier, stored->id);
    if (fault)
      note_sighting(&job, fault, &stored->sighting);
    else if (earlier)
      sighting_assign(&stored->sighting, &earlier->sighting);
  }
  cases_free(&job.earlier);
}
