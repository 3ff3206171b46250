#include "engine/triage/properties/survey.h"

#include "support/table.h"
#include "support/tuning.h"

#include <ctype.h>
#include <sys/param.h>

enum byte_class byte_class_of(uint8_t byte) {
  if (byte > 0x7f) return CLASS_HIGH;
  if (isalnum(byte)) return islower(byte) ? CLASS_LOWER : isupper(byte) ? CLASS_UPPER : CLASS_DIGIT;
  return isprint(byte) ? CLASS_PUNCTUATION : CLASS_CONTROL;
}

/* In an array of numbers, it is the low byte of one. */
static void append_element(struct bytes *bytes, size_t size, enum byte_class byte_class,
                           struct rng *rng) {
  uint8_t byte = 0;
  while (!byte || byte_class_of(byte) != byte_class)
    byte = (uint8_t)rng_next(rng);
  bytes_append(bytes, &byte, 1);
  bytes_resize(bytes, bytes->size + size - 1);
}

/* Replaces a few elements by a few others. Without a class, those are a copy of another place. */
struct bytes survey_edit(const struct input *input, const struct bytes *source,
                         enum byte_class byte_class, struct rng *rng) {
  size_t element = input->format.element_size, count = source->size / element;
  size_t at = rng_below(rng, count + 1), added = 1 + rng_below(rng, SURVEY_EDIT_ELEMENTS);
  size_t removed = rng_below(rng, SURVEY_EDIT_ELEMENTS + 1);
  if (byte_class == CLASS_NONE) added = rng_below(rng, MIN(count, SURVEY_COPIED_ELEMENTS) + 1);
  if (!input->format.grows || !input->format.shrinks) {
    removed = added = MIN(added, count);
    at = rng_below(rng, count - added + 1);
  }
  removed = MIN(removed, count - at);
  struct bytes edited = bytes_copy(bytes_text(source), at * element);
  if (byte_class == CLASS_NONE)
    bytes_append(&edited, bytes_text(source) + rng_below(rng, count - added + 1) * element,
                 added * element);
  for (size_t i = 0; byte_class != CLASS_NONE && i < added; i++)
    append_element(&edited, element, byte_class, rng);
  bytes_append(&edited, bytes_text(source) + (at + removed) * element,
               (count - at - removed) * element);
  return edited;
}

static bool is_settled(const struct survey *survey, unsigned runs) {
  if (runs % CLASS_COUNT) return false;
  return survey->all.held + survey->all.broken >= SURVEY_ENOUGH ||
         survey->all.broken >= SURVEY_HOPELESS + survey->all.held;
}

void survey_make(struct survey *survey, struct examiner *examiner) {
  const struct input *input = examiner->target->input;
  if (survey->target == examiner->target && survey->relation == examiner->breach.id) return;
  *survey = (struct survey){examiner->target, .relation = examiner->breach.id};
  if (examiner_run(examiner, &input->original) != PROPERTY_HELD) return;
  const struct side_value *sides = examiner->last.sides;
  uint64_t usual[2] = {sides[0].hash, sides[1].hash};
  struct table values[2] = {0};
  struct rng rng = {0};
  for (unsigned runs = 0; runs < SURVEY_MAX_RUNS && !is_settled(survey, runs); runs++) {
    struct edit_counts *tally = &survey->classes[runs % CLASS_COUNT];
    struct bytes edited = survey_edit(input, &input->original, runs % CLASS_COUNT, &rng);
    enum property_state state = examiner_run(examiner, &edited);
    survey->rejects |= examiner->was_rejected && edited.size && edited.size <= input->original.size;
    bytes_free(&edited);
    for (int i = 0; state == PROPERTY_BROKEN && i < 2; i++) {
      if (!survey->all.broken) survey->broken_values[0][i] = sides[i].hash;
      survey->broken_values[1][i] = sides[i].hash;
    }
    if (state == PROPERTY_BROKEN) tally->broken++, survey->all.broken++;
    bool has_varied = sides[0].hash != usual[0] && sides[1].hash != usual[1];
    if (state != PROPERTY_HELD || (!has_varied && examiner->breach.kind != RELATION_SYMMETRY))
      continue;
    tally->held++, survey->all.held++;
    for (int i = 0; i < 2; i++)
      survey->values[i] += table_add(&values[i], sides[i].hash | 1);
  }
  table_free(&values[0]);
  table_free(&values[1]);
}
