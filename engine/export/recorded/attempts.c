#include "engine/export/recorded/attempts.h"

#include "engine/export/recorded/groups.h"
#include "engine/export/recorded/literals.h"
#include "engine/export/recorded/releases.h"
#include "engine/export/recorded/source/habits.h"
#include "engine/export/recorded/source/reuse.h"
#include "engine/export/recorded/values/values.h"
#include "support/text.h"
#include "support/tuning.h"

#include <inttypes.h>

static const struct method {
  void (*write)(struct writer *writer);
  bool is_thorough;
} methods[] = {
    {reuse_write, false}, {reuse_write, true}, {values_write, false}, {values_write, true}};

static void finish(struct writer *writer) {
  const struct recording *recording = writer->recording;
  struct draft *draft = writer->draft;
  releases_write(writer);
  interface_polish(recording->interface, draft);
  size_t written = 0;
  VEC_EACH (line, &draft->lines) {
    written += line->use != GROUP_ACCESSOR;
    if (recording->syntax && line->code) habits_require(recording->syntax, line->code, draft);
    if (recording->syntax && line->declarator)
      habits_require(recording->syntax, line->declarator, draft);
  }
  if (written > EXPORT_MAX_DRAFT_LINES) writer_refuse(writer, REFUSAL_TOO_LONG, NULL);
  groups_settle(draft);
  if (recording->injection.function && !writer->refusal.reason)
    refusal_take(&writer->refusal, injection_add(draft, draft->subject_line, recording->injection));
}

/* So that a table's column for one is unsigned too. */
static void note_sizes(const struct call *call, struct draft *draft) {
  for (size_t i = 0; i < call->arguments.count; i++) {
    const struct value *value = &call->arguments.items[i];
    if (!value->type || value->type->kind != TYPE_INTEGER || value->type->is_signed ||
        value->type->size < sizeof(int) || !parameter_name(call, i))
      continue;
    char *spelling = xformat("%" PRIu64, value->words[0]);
    draft_name_datum(draft, spelling, parameter_name(call, i))->is_size = true;
    free(spelling);
  }
}

static struct refusal write_draft(const struct recording *recording, const struct method *method,
                                  const struct selection *selection, struct draft *draft) {
  const struct function *subject = recording_call(recording, selection->subject)->function;
  if (!subject) return (struct refusal){.reason = REFUSAL_NO_DEBUG_INFORMATION};
  if (recording->results[selection->subject].end == CALL_UNFINISHED && !recording->request->faults)
    return (struct refusal){.reason = REFUSAL_CALL_DOES_NOT_RETURN};
  const char *class =
      subject->kind == FUNCTION_FREE ? NULL : subject->parameters.items->type->target->name;
  draft->subject = class ? xformat("%s::%s", class, subject->name) : xstrdup(subject->name);
  draft->class_name = class ? xstrdup(class) : NULL;
  for (size_t i = subject->kind != FUNCTION_FREE; i < subject->parameters.count; i++)
    strings_add(&draft->parameters, text_or(subject->parameters.items[i].name, ""));
  draft->source = xstrdup(recording->source->path);
  draft->is_cxx = recording->source->is_cxx;
  struct writer writer = {recording, selection, &recording->program->memory, .draft = draft};
  method->write(&writer);
  if (!writer.refusal.reason) finish(&writer);
  note_sizes(recording_call(recording, selection->subject), draft);
  writer_free(&writer);
  return writer.refusal;
}

struct refusal attempt_draft(const struct recording *recording, struct draft *draft) {
  struct selection selections[] = {selection_make(recording, false), {0}};
  if (selections[0].is_trimmed) selections[1] = selection_make(recording, true);
  struct refusal refusal = {0};
  unsigned attempt = 0;
  bool is_done = false;
  for (size_t i = 0; i < COUNT_OF(methods) && !is_done; i++) {
    /* If the statements have not worked with fewer calls, the values will not. */
    bool is_hopeless = attempt && !methods[i].is_thorough && selections[0].is_trimmed;
    if (!selections[methods[i].is_thorough].calls || is_hopeless) continue;
    refusal_free(&refusal);
    refusal = write_draft(recording, &methods[i], &selections[methods[i].is_thorough], draft);
    is_done = !refusal.reason && attempt++ == recording->request->attempt;
    if (!is_done) draft_free(draft);
  }
  if (!is_done) refusal_set(&refusal, REFUSAL_NO_OTHER_DRAFT, NULL);
  selection_free(&selections[0]);
  selection_free(&selections[1]);
  return refusal;
}
