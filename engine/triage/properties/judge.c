#include "engine/triage/properties/judge.h"

#include "engine/triage/rules.h"
#include "support/tuning.h"

#include <string.h>
#include <sys/param.h>

struct hearing {
  struct examiner *examiner;
  const struct survey *survey;
  const struct input *input;
  const struct property_log *breach;
  const struct bytes *smallest;
};

static bool is_of_unknown_kind(const struct hearing *hearing) {
  return hearing->breach->kind == RELATION_UNKNOWN;
}

static bool is_of_number(const struct hearing *hearing) { return hearing->input->kind->is_number; }

/* Two parts of one document change together, because each leads to the rest of it. */
static bool has_varied_too_little(const struct hearing *hearing) {
  const struct survey *survey = hearing->survey;
  enum relation_kind kind = hearing->breach->kind;
  return survey->all.held < SURVEY_MIN_HELD ||
         (kind != RELATION_SYMMETRY &&
          MIN(survey->values[0], survey->values[1]) < SURVEY_MIN_VALUES) ||
         (kind == RELATION_TWO_WAYS && hearing->breach->sides_share);
}

static bool needs_canonical_input(const struct hearing *hearing) {
  return hearing->breach->flags & RELATION_WITH_INPUT && hearing->survey->rejects;
}

static bool has_class(const struct bytes *bytes, enum byte_class byte_class) {
  for (size_t i = 0; i < bytes->size; i++)
    if (byte_class_of(bytes->data[i]) == byte_class) return true;
  return false;
}

/* Such as any byte above 127, in a library for ASCII; or a zero in a text. */
static bool needs_foreign_bytes(const struct hearing *hearing) {
  const struct bytes *original = &hearing->input->original, *smallest = hearing->smallest;
  if (hearing->input->format.element_size > 1) return false;
  for (enum byte_class byte_class = 0; byte_class < CLASS_NONE; byte_class++) {
    struct edit_counts tally = hearing->survey->classes[byte_class];
    if (100 * tally.broken > SURVEY_CLASS_PERCENT * (tally.held + tally.broken) &&
        has_class(smallest, byte_class) && !has_class(original, byte_class))
      return true;
  }
  return memchr(bytes_text(smallest), 0, smallest->size) &&
         !memchr(bytes_text(original), 0, original->size);
}

static int64_t element_at(const struct bytes *bytes, size_t at, size_t size) {
  uint64_t number = 0, sign = UINT64_C(1) << (8 * size - 1);
  memcpy(&number, bytes->data + at, size);
  return (int64_t)((number ^ sign) - sign);
}

enum { ARE_POSITIVE = 1, ARE_RISING = 2 };

static unsigned habits_of(const struct bytes *numbers, size_t size) {
  unsigned habits = ARE_POSITIVE | ARE_RISING;
  for (size_t at = 0; at + size <= numbers->size; at += size) {
    int64_t number = element_at(numbers, at, size);
    if (number <= 0) habits &= ~ARE_POSITIVE;
    if (at && number <= element_at(numbers, at - size, size)) habits &= ~ARE_RISING;
  }
  return habits;
}

/* A binary search agrees with a linear one only while the numbers are sorted. */
static bool needs_other_numbers(const struct hearing *hearing) {
  const struct input *input = hearing->input;
  size_t size = input->format.element_size;
  if (size < 2 || size > sizeof(uint64_t)) return false;
  return habits_of(&input->original, size) & ~habits_of(hearing->smallest, size) ||
         rules_have_huge_numbers(&(struct evidence){input, .candidate = hearing->smallest});
}

static bool has_nan(const struct hearing *hearing) { return hearing->breach->has_nan; }

/* The result may not fit a buffer of the test's; or the test's own bytes break the relation too,
 * once there are that many of them. */
static bool passes_tests_limit(const struct hearing *hearing) {
  const struct bytes *original = &hearing->input->original;
  size_t size = hearing->smallest->size, room = hearing->breach->room;
  if (room && size * BREACH_GROWTH_FACTOR >= room) return true;
  if ((!room && !(hearing->breach->flags & RELATION_WITH_NUMBER)) || size == original->size)
    return false;
  struct bytes plain = {0};
  while (original->size && plain.size < size)
    bytes_append(&plain, original->data, original->size);
  bytes_resize(&plain, size);
  bool breaks = examiner_run(hearing->examiner, &plain) == PROPERTY_BROKEN;
  bytes_free(&plain);
  return breaks;
}

/* A call can fail with no sign of it but its result, such as "" or "?". Then that side is the same
 * in every breach. Others come from the survey, from this one beside the test's input, and from
 * edits. */
static bool may_be_failure(const struct hearing *hearing) {
  if (hearing->breach->kind == RELATION_SYMMETRY) return false;
  const struct bytes *parts[2] = {&hearing->input->original, hearing->smallest};
  const struct side_value *sides = hearing->breach->sides, *others = hearing->examiner->last.sides;
  bool varies[2] = {false, false};
  for (int i = 0; hearing->survey->all.broken && i < 2; i++)
    for (int side = 0; side < 2; side++)
      varies[side] |= hearing->survey->broken_values[i][side] != sides[side].hash;
  struct rng rng = {0};
  for (int i = 0; i < BREACH_NEIGHBOURS && !(varies[0] && varies[1]); i++) {
    struct bytes other = i < 2 ? bytes_copy(bytes_text(parts[i]), parts[i]->size)
                               : survey_edit(hearing->input, parts[1], i % CLASS_COUNT, &rng);
    if (i < 2) bytes_append(&other, bytes_text(parts[!i]), parts[!i]->size);
    bool breaks = examiner_run(hearing->examiner, &other) == PROPERTY_BROKEN;
    for (int side = 0; breaks && side < 2; side++)
      varies[side] |= others[side].hash != sides[side].hash;
    bytes_free(&other);
  }
  for (int side = 0; side < 2; side++)
    if (!varies[side] && (sides[side].is_blank || (varies[!side] && !sides[side].is_number)))
      return true;
  return false;
}

static bool does_not_repeat(const struct hearing *hearing) {
  for (int i = 0; i < BREACH_REPEATS; i++)
    if (examiner_run(hearing->examiner, hearing->smallest) != PROPERTY_BROKEN) return true;
  return false;
}

/* The first that applies gives the doubt. */
static const struct {
  bool (*applies)(const struct hearing *hearing);
  enum doubt doubt;
} rules[] = {
    {is_of_unknown_kind, DOUBT_UNKNOWN_RELATION},
    {is_of_number, DOUBT_CHANGED_NUMBER},
    {has_varied_too_little, DOUBT_LITTLE_VARIETY},
    {needs_canonical_input, DOUBT_CANONICAL_INPUT},
    {needs_foreign_bytes, DOUBT_FOREIGN_INPUT},
    {needs_other_numbers, DOUBT_FOREIGN_INPUT},
    {has_nan, DOUBT_NOT_A_NUMBER},
    {passes_tests_limit, DOUBT_TESTS_LIMIT},
    {may_be_failure, DOUBT_SILENT_FAILURE},
    {does_not_repeat, DOUBT_NOT_REPEATED},
};

bool judge_relation(struct examiner *examiner, struct survey *survey, enum doubt *doubt) {
  survey_make(survey, examiner);
  struct edit_counts all = survey->all;
  if (!all.held || 100 * all.held < SURVEY_MAJORITY_PERCENT * (all.held + all.broken)) return false;
  examiner_shrink(examiner);
  struct hearing hearing = {examiner, survey, examiner->target->input, &examiner->breach,
                            &examiner->smallest};
  *doubt = DOUBT_NONE;
  for (size_t i = 0; i < COUNT_OF(rules) && !*doubt; i++)
    if (rules[i].applies(&hearing)) *doubt = rules[i].doubt;
  return true;
}
