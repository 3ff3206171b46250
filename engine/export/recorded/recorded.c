/* A case is run once more with its calls recorded, and the calls that matter are selected. The
 * draft is then made of the test's own statements if it can be, and otherwise of the recorded
 * values. */
#include "engine/export/recorded/recorded.h"

#include "engine/execute/fork_points.h"
#include "engine/execute/lift.h"
#include "engine/export/recorded/attempts.h"
#include "engine/export/recorded/selection.h"
#include "engine/export/recorded/source/syntax.h"
#include "support/files.h"
#include "support/tuning.h"

#include <string.h>

struct opened_program {
  char *path;
  struct debuginfo *debuginfo;
};

struct parsed_source {
  const struct source *source;
  struct syntax *syntax;
};

struct recorded_drafter {
  const struct export_options *options;
  const struct interface *interface;
  VEC(struct opened_program) programs;
  VEC(struct parsed_source) sources; /* the latest last */
};

struct recorded_drafter *recorded_drafter_create(const struct export_options *options,
                                                 const struct interface *interface) {
  struct recorded_drafter drafter = {options, .interface = interface};
  return xmemdup(&drafter, sizeof drafter);
}

void recorded_drafter_destroy(struct recorded_drafter *drafter) {
  VEC_EACH (parsed, &drafter->sources)
    if (parsed->syntax) syntax_close(parsed->syntax);
  VEC_EACH (opened, &drafter->programs) {
    debuginfo_close(opened->debuginfo);
    free(opened->path);
  }
  VEC_FREE(&drafter->sources);
  VEC_FREE(&drafter->programs);
  free(drafter);
}

static struct debuginfo *debuginfo_of(struct recorded_drafter *drafter,
                                      const named_addresses_t *modules) {
  VEC_EACH (opened, &drafter->programs)
    if (strcmp(opened->path, modules->items->name) == 0) return opened->debuginfo;
  struct debuginfo *debuginfo = debuginfo_open(modules);
  VEC_PUSH(&drafter->programs, (struct opened_program){xstrdup(modules->items->name), debuginfo});
  return debuginfo;
}

static struct syntax *syntax_of(struct recorded_drafter *drafter, const struct source *source) {
  VEC_EACH (parsed, &drafter->sources)
    if (parsed->source == source) return parsed->syntax;
  struct parsed_source *oldest = drafter->sources.items;
  if (drafter->sources.count == EXPORT_MAX_PARSED_SOURCES) {
    if (oldest->syntax) syntax_close(oldest->syntax);
    memmove(oldest, oldest + 1, --drafter->sources.count * sizeof *oldest);
  }
  struct syntax *syntax = syntax_open(source->path, &source->recipe);
  VEC_PUSH(&drafter->sources, (struct parsed_source){source, syntax});
  return syntax;
}

static struct run record(const struct recorded_drafter *drafter,
                         const struct recorded_request *request) {
  struct executor *executor = executors_current(drafter->options->executors);
  struct target *target = request->candidate.target;
  bool is_bounded = !request->faults && !request->breaks_property &&
                    !request->candidate.failure.place && request->calls <= EXPORT_MAX_CALLS;
  return executor_run(
      executor, target, MODE_SANITIZER, request->candidate.bytes,
      (struct run_options){BATCH_TRACE_CALLS,
                           .max_calls =
                               is_bounded ? request->calls + 1 + EXPORT_MAX_SHOWING_CALLS : 0,
                           .cpu_limit_ms = request->hangs ? EXPORT_HANG_CPU_MS : 0,
                           .examined = {.examines = request->breaks_property},
                           .failure = request->candidate.failure});
}

/* That of the innermost test function which makes the last call. */
static const struct source *source_of(const struct recording *recording,
                                      const struct debuginfo *debuginfo) {
  const struct call *call = recording_call(recording, selection_last_call(recording));
  uint64_t address = call->frames.count ? call->frames.items[call->frames.count - 1].address : 0;
  return debuginfo_source_at(debuginfo, (address ? address : call->caller) -
                                            recording->program->memory.modules.items->address);
}

static struct refusal draft_run(struct recorded_drafter *drafter, struct recording *recording,
                                struct draft *draft) {
  struct program *program = recording->program;
  if (program->input_call == program->calls.count || !program->memory.modules.count)
    return (struct refusal){.reason = REFUSAL_NO_CALLS};
  if (recording->request->candidate.failure.place && !recording->injection.function)
    return (struct refusal){.reason = REFUSAL_FAILURE_NOT_REACHED};
  if (recording->injection.call > program->calls.count - program->input_call)
    return (struct refusal){.reason = REFUSAL_TOO_LONG};
  struct debuginfo *debuginfo = debuginfo_of(drafter, &program->memory.modules);
  recording->source = source_of(recording, debuginfo);
  if (!recording->source) return (struct refusal){.reason = REFUSAL_FOREIGN_SOURCE};
  recording->syntax = syntax_of(drafter, recording->source);
  lift_types(program, debuginfo, recording->source, recording->symbolizer);
  return attempt_draft(recording, draft);
}

bool recorded_prepare(const struct executors *executors, struct target *target) {
  if (target->from_start) return false;
  for (size_t i = 0; i < executors->count; i++)
    fork_point_close(executors->all[i], target, MODE_SANITIZER);
  return target->from_start = true;
}

void recorded_restore(const struct executors *executors, struct target *target) {
  for (size_t i = 0; i < executors->count; i++)
    fork_point_close(executors->all[i], target, MODE_SANITIZER);
  target->from_start = false;
}

struct refusal recorded_draft(struct recorded_drafter *drafter,
                              const struct recorded_request *request, struct draft *draft) {
  struct run run = record(drafter, request);
  struct lifted_run lifted = lift_run(&run);
  struct recording recording = {request,
                                &lifted.program,
                                lifted.observation.results.items,
                                injection_of_run(&run, request->candidate.failure),
                                .root = drafter->options->root,
                                .interface = drafter->interface,
                                .symbolizer = drafter->options->symbolizer};
  char *relation_file = NULL;
  if (run.properties && run.properties->state == PROPERTY_BROKEN) {
    char *file = xmemdup(run.properties->file, sizeof run.properties->file);
    recording.relation_file = relation_file = path_absolute(recording.root, file);
    recording.relation_line = run.properties->line;
    free(file);
  }
  struct refusal refusal = draft_run(drafter, &recording, draft);
  free(relation_file);
  lifted_run_free(&lifted);
  return refusal;
}
