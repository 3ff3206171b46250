/* A search becomes a chain of selects, one for each character that has a label:
 *
 *   strlen(s)  =  s[0] == 0 ? 0 : s[1] == 0 ? 1 : ... : n
 *
 * Comparing that with a constant leaves only conditions on single characters. Of a long text the
 * chain takes the start and the place where the search stopped, and assumes the rest unchanged. */
#include "runtime/models/text.h"

#include "support/tuning.h"

bool text_peek(struct text text, size_t index, struct term *character) {
  const uint8_t *place = (const uint8_t *)text.start + index * text.unit;
  if (index < text.read) {
    *character = term_at(place, text.unit);
    return true;
  }
  if (!text.read || !run_has_begun()) return false;
  const uint8_t *last = (const uint8_t *)text.start + (text.read - 1) * text.unit;
  long offset = input_offset_of(last);
  size_t end = offset + (place - last) + text.unit;
  if (offset >= 0 && (size_t)offset >= tracer.length) {
    if (end > tracer.labelled_size + tracer.trace->header.spare_bytes) return false;
    *character = term_input(end - text.unit, text.unit);
  } else {
    if ((uintptr_t)last / PAGE != ((uintptr_t)place + text.unit - 1) / PAGE) return false;
    *character = term_at(place, text.unit);
  }
  return character->label != 0;
}

struct term finds_wanted(const struct text_search *search, size_t index, struct term character) {
  (void)index;
  return term_binary(OP_EQ, character, search->wanted);
}

struct step {
  struct term condition, outcome;
};

struct term search_result(const struct text_search *search) {
  struct step steps[2 * (TRACER_SEARCH_ALPHABET + TRACER_SEARCH_BEFORE_STOP +
                         TRACER_SEARCH_AFTER_STOP + 1)];
  size_t count = 0, index = 0, stop = search->text.read - 1 - search->past_stop;
  struct term character;
  size_t head = search->wanted.label ? TRACER_SEARCH_ALPHABET : TRACER_SEARCH_HEAD;
  for (; index < search->limit && index <= larger(head, stop + TRACER_SEARCH_AFTER_STOP); index++) {
    if (index == head && stop > head + TRACER_SEARCH_BEFORE_STOP)
      index = stop - TRACER_SEARCH_BEFORE_STOP;
    if (!text_peek(search->text, index, &character)) break;
    steps[count++] =
        (struct step){search->finds(search, index, character), word(search->base + index)};
    if (search->ends_at_zero)
      steps[count++] = (struct step){term_with(OP_EQ, character, 0), search->failure};
  }
  /* A search that cannot fail is taken to stop just past what is known. */
  bool can_fail = search->ends_at_zero || search->limit != SIZE_MAX;
  struct term result = can_fail ? search->failure : word(search->base + index);
  while (count--)
    result = term_select(steps[count].condition, steps[count].outcome, result);
  return result;
}

struct term text_length(const void *start, unsigned unit, size_t length, size_t limit) {
  struct text text = {start, unit, length + (length < limit)};
  if (!text_has_label(text)) return word(length);
  const uint8_t *end = (const uint8_t *)start + length * unit;
  if (length < limit && input_offset_of(end) == (long)tracer.length) {
    struct term characters = term_with(OP_UDIV, term_length(), unit);
    struct term whole = term_with(OP_ADD, characters, length - characters.bits);
    if (limit == SIZE_MAX) return whole;
    return term_select(term_with(OP_ULT, whole, limit), whole, word(limit));
  }
  return search_result(&(struct text_search){.text = text,
                                             .limit = limit,
                                             .finds = finds_wanted,
                                             .failure = word(limit),
                                             .wanted = constant(0, 8 * unit)});
}

struct term line_length(const char *line, size_t size, int delimiter, bool is_last,
                        struct term otherwise) {
  if (!size) return word(0);
  bool is_delimited = line[size - 1] == (char)delimiter;
  return search_result(&(struct text_search){.text = text_of(line, size),
                                             .limit = is_delimited && !is_last ? SIZE_MAX : size,
                                             .finds = finds_wanted,
                                             .base = 1,
                                             .failure = otherwise,
                                             .wanted = constant(delimiter, 8)});
}

const char *skip_space(const char *text) {
  for (;; text++) {
    struct term character = term_at(text, 1), is_control = term_within(character, '\t', '\r');
    record_condition(term_or(is_control, term_with(OP_EQ, character, ' ')));
    if (!is_space(*text)) return text;
  }
}

struct term lower_case(struct term character) {
  struct term lowered = term_with(OP_OR, character, 'a' - 'A');
  return term_select(term_within(character, 'A', 'Z'), lowered, character);
}

struct term same_letter(struct term a, struct term b) {
  if (!a.label)
    return b.label ? same_letter(b, a) : term_binary(OP_EQ, lower_case(a), lower_case(b));
  if (b.label) {
    a = lower_case(a);
    return term_binary(OP_EQ, a, lower_case(b));
  }
  b = lower_case(b);
  return term_binary(OP_EQ, b.bits - 'a' < 26 ? term_with(OP_OR, a, 'a' - 'A') : a, b);
}
