#include "engine/export/probe/accessors.h"

#include "engine/api/names.h"
#include "engine/export/draft/calls.h"
#include "support/text.h"
#include "support/tuning.h"

#include <string.h>

void group_set(const struct draft *draft, uint8_t *is_on, size_t line, bool value) {
  unsigned group = draft->lines.items[line].group;
  is_on[line] = value;
  for (size_t i = 0; group && i < draft->lines.count; i++)
    if (draft->lines.items[i].group == group) is_on[i] = value;
}

struct choice {
  const struct draft *draft;
  const struct probed_values *values;
  const uint8_t *is_on;
  uint8_t *is_kept;
  unsigned object;
  bool has_printout, has_message; /* among those that are kept */
};

static bool shows_object(const struct choice *choice, size_t index) {
  const struct draft_line *line = &choice->draft->lines.items[index];
  return line->use == GROUP_ACCESSOR && line->kind == LINE_OBSERVATION && choice->is_on[index] &&
         (line->object ? line->object : line->group) == choice->object &&
         value_is_known(&choice->values->of_line[index]);
}

static bool repeats_a_check(const struct choice *choice, size_t index) {
  for (size_t i = 0; i < choice->draft->lines.count; i++)
    if (choice->is_kept[i] && shows_object(choice, i) &&
        values_equal(&choice->values->of_line[i], &choice->values->of_line[index]))
      return true;
  return false;
}

/* The call is on this line, or on the one before. */
static bool is_compact(const struct choice *choice, size_t index) {
  const struct draft_line *line = &choice->draft->lines.items[index];
  if (index && line[-1].group == line->group && line[-1].code) line--;
  return name_has(line->code, "unformatted compact");
}

static bool tells_of_error(const struct choice *choice, size_t index) {
  return name_has(choice->draft->lines.items[index].code, "error err problem status");
}

/* An object that has none may still have a name for that. */
static bool has_error(const struct choice *choice) {
  bool has_code = false;
  for (size_t i = 0; i < choice->draft->lines.count; i++) {
    const struct probed_value *value = &choice->values->of_line[i];
    if (!shows_object(choice, i) || !tells_of_error(choice, i) || value->bytes.data) continue;
    if (!value_is_blank(value)) return true;
    has_code = true;
  }
  return !has_code;
}

/* As Value does after SetValue. */
static bool reads_what_was_set(const struct choice *choice, size_t index) {
  strings_t words = name_words(name_without_scopes(text_or(choice->draft->subject, "")));
  struct code_token accessor = call_in(choice->draft->lines.items[index].code, NULL);
  char *name = xmemdup(accessor.start, accessor.length);
  bool reads = words.count > 1 && strcmp(words.items[words.count - 2], "set") == 0 &&
               name_ends_in(name, words.items[words.count - 1]);
  free(name);
  strings_free(&words);
  return reads;
}

/* Whether the call that the test is about gives a number other than 0. */
static bool has_status(const struct choice *choice) {
  const struct probed_value *result = &choice->values->of_line[choice->draft->subject_line];
  return result->form == FORM_SIGNED && result->number;
}

/* 0 if it is not worth a line. Of two printouts, the shorter is better. */
static size_t worth_of(const struct choice *choice, size_t index, bool is_first) {
  const struct draft_line *line = &choice->draft->lines.items[index];
  const struct probed_value *value = &choice->values->of_line[index];
  if (!shows_object(choice, index) || choice->is_kept[index]) return 0;
  if (reads_what_was_set(choice, index)) return SIZE_MAX;
  if (line->is_printout && value->form == FORM_POINTER) return 0; /* it could not be printed */
  /* A record of errors shows the same fields whatever they hold, so that its tests make one table.
   */
  if (tells_of_error(choice, index) && !line->is_printout && !strchr(line->code, '(') &&
      value->form == FORM_SIGNED && has_error(choice))
    return 6;
  if (value_is_blank(value)) return !is_first ? 0 : line->is_printout ? 3 : !has_status(choice);
  if (repeats_a_check(choice, index)) return 0;
  if (line->is_printout)
    return choice->has_printout ? 0 : SIZE_MAX - 2 * value->bytes.size - !is_compact(choice, index);
  if (tells_of_error(choice, index))
    return !has_error(choice) || value->form == FORM_BOOL ? is_first
           : value->bytes.size ? (choice->has_message ? 0 : 7 + value->bytes.size)
                               : 6;
  if (choice->has_printout) return 0;
  if (value->bytes.size || line->labels.count) return 5;
  return value->form == FORM_POINTER || value->form == FORM_BOOL || value->number == 1 ? 3 : 4;
}

static void choose_for_object(struct choice *choice) {
  for (int kept = 0; kept < EXPORT_ACCESSORS_PER_OBJECT; kept++) {
    size_t best = 0, best_worth = 0;
    for (size_t i = 0; i < choice->draft->lines.count; i++) {
      size_t worth = worth_of(choice, i, !kept);
      if (worth > best_worth) best = i, best_worth = worth;
    }
    if (!best_worth) return;
    group_set(choice->draft, choice->is_kept, best, true);
    choice->has_printout |= choice->draft->lines.items[best].is_printout;
    choice->has_message |= tells_of_error(choice, best) && choice->values->of_line[best].bytes.size;
  }
}

void accessors_choose(const struct draft *draft, const struct probed_values *values,
                      uint8_t *is_on) {
  uint8_t *is_kept = xcalloc(draft->lines.count + 1, 1);
  unsigned last = 0;
  VEC_EACH (line, &draft->lines) {
    unsigned object = line->object ? line->object : line->group;
    if (line->use != GROUP_ACCESSOR || object == last) continue;
    choose_for_object(&(struct choice){draft, values, is_on, is_kept, .object = last = object});
  }
  for (size_t i = 0; i < draft->lines.count; i++)
    if (draft->lines.items[i].use == GROUP_ACCESSOR) is_on[i] = is_kept[i];
  free(is_kept);
}
