#include "engine/triage/calls/misuse.h"

#include "engine/api/own_texts.h"
#include "support/files.h"
#include "support/tuning.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

unsigned misuse_doubts(const struct call_evidence *evidence, size_t first) {
  unsigned doubts = 0;
  for (size_t i = first; i < evidence->log->step_count; i++)
    if (evidence->log->steps[i].end != STEP_PASSED_OVER) doubts |= evidence->log->steps[i].doubts;
  return evidence->report->fault_class == FAULT_CLASS_LEAK ? doubts : doubts & ~STEP_OVERWRITES;
}

/* An assertion, an abort or a trap states a precondition. An exception ends in an abort too. */
static bool refuses(const struct sanitizer_report *report) {
  enum fault_class fault = report->fault_class;
  return fault == FAULT_CLASS_ABORT || fault == FAULT_CLASS_ILLEGAL ||
         fault == FAULT_CLASS_BREAKPOINT || strcmp(report->kind, "unreachable-call") == 0;
}

static bool is_refusal(const struct call_evidence *evidence) { return refuses(evidence->report); }

bool misuse_is_refused(const sanitizer_reports_t *reports) {
  VEC_EACH (report, reports)
    if (refuses(report)) return true;
  return false;
}

/* Whether the last call that was made has a number. */
static bool ends_with_number(const struct call_evidence *evidence) {
  size_t count = MIN(evidence->log->step_count, evidence->sequence->count);
  if (count)
    VEC_EACH (each, &evidence->sequence->items[count - 1].function->slots)
      if (each->slot.kind == SLOT_NUMBER) return true;
  return false;
}

/* One huge allocation is left for the verdict, which looks at the numbers of earlier calls. */
static bool asks_for_too_much(const struct call_evidence *evidence) {
  enum fault_class fault = evidence->report->fault_class;
  return fault == FAULT_CLASS_HANG || strstr(evidence->report->kind, "alloc-overflow") ||
         (fault == FAULT_CLASS_MEMORY_LIMIT && ends_with_number(evidence));
}

bool misuse_closes_cycle(const struct call_evidence *evidence) {
  for (size_t i = 0; i < evidence->log->step_count; i++)
    if (evidence->log->steps[i].effects & STEP_CLOSES_CYCLE) return true;
  return false;
}

/* A cycle may well break a count of references. All that can be asked is not to go round it. */
static bool suffers_from_cycle(const struct call_evidence *evidence) {
  return evidence->report->fault_class != FAULT_CLASS_RECURSION && misuse_closes_cycle(evidence);
}

static bool borrows_other_text(const struct call_evidence *evidence) {
  for (size_t i = 0; i < evidence->sequence->count; i++)
    if (!own_texts_only(evidence->sequence, i)) return true;
  return false;
}

static bool recurses_without_data(const struct call_evidence *evidence) {
  size_t size = 0;
  VEC_EACH (step, evidence->sequence)
    for (size_t i = 0; i < step->function->slots.count; i++)
      size += step->arguments[i].data.size;
  return evidence->report->fault_class == FAULT_CLASS_RECURSION && size < DEEP_RECURSION_BYTES &&
         !misuse_closes_cycle(evidence);
}

static bool crashes_on_our_null(const struct call_evidence *evidence) {
  const struct sequence_log *log = evidence->log;
  return evidence->report->fault_class == FAULT_CLASS_SIGNAL && log->step_count &&
         log->steps[log->step_count - 1].doubts & STEP_PASSES_NULL;
}

/* ASan gives an empty block one byte. */
static bool is_block_of(uint64_t size, const struct slot *slot, const struct bytes *data) {
  uint16_t count = 0;
  switch (slot->kind) {
  case SLOT_TEXT:
    return size == strlen(bytes_text(data)) + 1;
  case SLOT_TEXTS:
    for (size_t at = 0; at < data->size; at += strlen(bytes_text(data) + at) + 1)
      if (size == strlen(bytes_text(data) + at) + 1) return true;
    return false;
  case SLOT_ARRAY:
    return slot->size && size == MAX(1, data->size / slot->size * slot->size);
  case SLOT_BUFFER:
    memcpy(&count, bytes_text(data), MIN(data->size, sizeof count));
    return size == MAX(1, (uint64_t)count * slot->size);
  default:
    return false;
  }
}

/* Whether the object of the report is as large as a text, or else as a block with its length. */
static bool is_in_data(const struct call_evidence *evidence, bool text) {
  uint64_t size = evidence->report->object_end - evidence->report->object_start;
  VEC_EACH (step, evidence->sequence)
    for (size_t i = 0; i < step->function->slots.count; i++) {
      const struct slot *slot = &step->function->slots.items[i].slot;
      bool is_text = slot->kind == SLOT_TEXT || slot->kind == SLOT_TEXTS;
      if ((text ? is_text : api_slot_has_length(step->function, i)) &&
          step->arguments[i].form == ARGUMENT_DATA &&
          is_block_of(size, slot, &step->arguments[i].data))
        return true;
    }
  return false;
}

static bool overruns_our_object(const struct call_evidence *evidence) {
  const struct sanitizer_report *report = evidence->report;
  if ((report->fault_class != FAULT_CLASS_HEAP_OVERRUN &&
       report->fault_class != FAULT_CLASS_OVERRUN) ||
      !report->allocation.count)
    return false;
  frames_t stack = stack_resolve(evidence->options, &report->allocation);
  bool is_ours = !stack_has_role(&stack, ROLE_LIBRARY);
  VEC_FREE(&stack);
  return is_ours;
}

bool misuse_overruns_text(const struct call_evidence *evidence) {
  return overruns_our_object(evidence) && is_in_data(evidence, true);
}

/* Such as an output with no stated size, an options struct that is meant to be an array, or a
 * `void *`. Only a terminator or a length tells the library where a block of ours ends. */
static bool overruns_unsized_block(const struct call_evidence *evidence) {
  return overruns_our_object(evidence) && !is_in_data(evidence, true) &&
         !is_in_data(evidence, false);
}

static bool is_use_after_free(const struct call_evidence *evidence) {
  return strcmp(evidence->report->kind, "heap-use-after-free") == 0 ||
         strcmp(evidence->report->kind, "double-free") == 0;
}

/* A null that is not checked for cannot cause these faults. If they need one, the library has
 * seen it, and has gone wrong in dealing with it. */
static bool has_doubts(const struct call_evidence *evidence) {
  bool allows_null =
      is_use_after_free(evidence) || evidence->report->fault_class == FAULT_CLASS_LEAK;
  /* The objects of a cycle are all related, so any call with two of them has this doubt. */
  unsigned excused = misuse_closes_cycle(evidence) ? STEP_KEEPS_BORROWED : 0;
  return misuse_doubts(evidence, 0) & ~(allows_null ? STEP_PASSES_NULL : 0) & ~excused;
}

/* The callback may be the one that is meant to free the block. */
static bool leaks_with_callback(const struct call_evidence *evidence) {
  VEC_EACH (step, evidence->sequence)
    VEC_EACH (each, &step->function->slots)
      if (each->slot.kind == SLOT_CALLBACK)
        return evidence->report->fault_class == FAULT_CLASS_LEAK;
  return false;
}

bool misuse_passes_null(const sequence_t *sequence) {
  VEC_EACH (step, sequence)
    for (size_t i = 0; i < step->function->slots.count; i++)
      if (step->arguments[i].form == ARGUMENT_NULL) return true;
  return false;
}

bool misuse_meets_nothing(const struct sanitizer_report *report) {
  return report->fault_class == FAULT_CLASS_SIGNAL || strstr(report->kind, "null") ||
         strstr(report->kind, "by-zero");
}

/* We know what the outermost function is given. One further in may be given a null that stands for
 * some state, such as the first node of an empty list. */
static bool passes_disabled_assertion(const struct call_evidence *evidence) {
  enum fault_class fault = evidence->report->fault_class;
  if (fault == FAULT_CLASS_LEAK || fault == FAULT_CLASS_MEMORY_LIMIT) return false;
  frames_t stack = stack_resolve(evidence->options, &evidence->report->stack);
  const struct stack_frame *entered = stack_entered(&stack);
  bool passes = false, passes_null = misuse_passes_null(evidence->sequence);
  VEC_EACH (frame, &stack) {
    bool may_have_null =
        passes_null || (frame != entered && misuse_meets_nothing(evidence->report));
    passes =
        passes || (frame->role == ROLE_LIBRARY &&
                   stack_frame_skips_assertion(evidence->options, frame->symbol, may_have_null));
  }
  VEC_FREE(&stack);
  return passes;
}

/* Whether a word of the name is one of those that mark the end: COLOR_COUNT, kNumColors, Max. */
static bool is_named_as_end(const char *name) {
  static const char *const words[] = {"count", "max", "last", "num", "end", "size", "sentinel"};
  for (const char *at = name; *at; at++) {
    bool starts = at == name || !isalpha((uint8_t)at[-1]) ||
                  (isupper((uint8_t)*at) && islower((uint8_t)at[-1]));
    for (size_t i = 0; starts && i < COUNT_OF(words); i++) {
      size_t size = strlen(words[i]);
      if (strncasecmp(at, words[i], size) == 0 && !islower((uint8_t)at[size]) &&
          !(isupper((uint8_t)at[size]) && isupper((uint8_t)at[size - 1])))
        return true;
    }
  }
  return false;
}

/* Whether the file has `[NAME]`, other than as the designator in `[NAME] = 1`. */
static bool bounds_array_in(const char *path, const char *name) {
  struct bytes source = {0};
  char *bound = xformat("%s]", name);
  bool bounds = false;
  const char *text = file_read(path, &source) ? bytes_text(&source) : "";
  for (const char *at = text; !bounds && (at = strstr(at, bound)); at++) {
    if (at == text || (at[-1] != '[' && at[-1] != ':')) continue;
    const char *open = memrchr(text, '[', at - text);
    bounds = open && open > text && (isalnum((uint8_t)open[-1]) || open[-1] == '_');
  }
  free(bound);
  bytes_free(&source);
  return bounds;
}

static bool bounds_array(const struct call_evidence *evidence, const char *name) {
  bool bounds = false;
  VEC_EACH (header, &evidence->api->headers)
    bounds = bounds || bounds_array_in(*header, name);
  frames_t stack = stack_resolve(evidence->options, &evidence->report->stack);
  VEC_EACH (frame, &stack)
    bounds = bounds || (frame->role == ROLE_LIBRARY && bounds_array_in(frame->symbol->file, name));
  VEC_FREE(&stack);
  return bounds;
}

/* The name of the enumerator that the data holds, if none is greater; otherwise null. */
static const char *last_enumerator(const struct api_slot *choice, const struct bytes *data) {
  const struct slot *slot = &choice->slot;
  size_t last = 0, size = MIN(slot->size, sizeof(int64_t));
  for (size_t i = 0; i < slot->value_count; i++)
    if (slot->values[i] >= slot->values[last]) last = i;
  uint64_t value = 0;
  memcpy(&value, bytes_text(data), MIN(data->size, size));
  if (last >= choice->labels.count || memcmp(&value, &slot->values[last], size) != 0) return NULL;
  const char *label = choice->labels.items[last], *scope = strrchr(label, ':');
  return scope ? scope + 1 : isdigit((uint8_t)*label) ? NULL : label;
}

static bool passes_end_of_enum(const struct call_evidence *evidence) {
  VEC_EACH (step, evidence->sequence)
    for (size_t i = 0; i < step->function->slots.count; i++) {
      const struct api_slot *slot = &step->function->slots.items[i];
      const char *name =
          slot->slot.kind == SLOT_CHOICE ? last_enumerator(slot, &step->arguments[i].data) : NULL;
      if (name && (is_named_as_end(name) || bounds_array(evidence, name))) return true;
    }
  return false;
}

bool misuse_follows_release(const struct call_evidence *evidence) {
  for (size_t i = 0; is_use_after_free(evidence) && i + 1 < evidence->sequence->count; i++)
    if (step_releases(&evidence->sequence->items[i])) return true;
  return false;
}

static bool joins_objects(const struct step *step) {
  size_t count = 0;
  bool returns_alike = false;
  for (size_t i = 0; i < step->function->slots.count; i++) {
    if (!step_passes_object(step, i)) continue;
    count++;
    returns_alike |= step->function->slots.items[i].slot.type == step->function->result_type;
  }
  return count > 1 || returns_alike;
}

bool misuse_follows_joining(const struct call_evidence *evidence) {
  const struct sanitizer_report *report = evidence->report;
  bool meets_null =
      report->fault_class == FAULT_CLASS_SIGNAL && report->address < NULL_OBJECT_BYTES;
  for (size_t i = 0; meets_null && i + 1 < evidence->sequence->count; i++)
    if (joins_objects(&evidence->sequence->items[i])) return true;
  return false;
}

/* Such as a list that borrows an item, which the sequence then frees. */
static bool uses_released_object(const struct call_evidence *evidence) {
  for (size_t i = 0; misuse_follows_release(evidence) && i < evidence->log->step_count; i++) {
    uint64_t result = evidence->log->steps[i].result;
    if (result >= evidence->report->object_start && result < evidence->report->object_end)
      return true;
  }
  return false;
}

/* Injected failures show that too, and know whether the library checks its other calls. */
static bool follows_unchecked_open(const struct call_evidence *evidence) {
  VEC_EACH (step, evidence->sequence)
    for (size_t i = 0; i < step->function->slots.count; i++)
      if (step->arguments[i].form == ARGUMENT_NO_FILE ||
          step->arguments[i].form == ARGUMENT_DIRECTORY)
        return misuse_meets_nothing(evidence->report);
  return false;
}

static const struct {
  bool (*applies)(const struct call_evidence *evidence);
  bool is_plain;
} rules[] = {
    {is_refusal, true},
    {asks_for_too_much, true},
    {recurses_without_data, true},
    {crashes_on_our_null, true},
    {overruns_unsized_block, true},
    {suffers_from_cycle, true},
    {has_doubts, false},
    {borrows_other_text, false},
    {leaks_with_callback, false},
    {uses_released_object, false},
    {follows_unchecked_open, false},
    {passes_end_of_enum, false},
    {passes_disabled_assertion, false},
};

bool misuse_is_plain(const struct call_evidence *evidence) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (rules[i].is_plain && rules[i].applies(evidence)) return true;
  return false;
}

bool misuse_remains(const struct call_evidence *evidence) {
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (rules[i].applies(evidence)) return true;
  return false;
}
