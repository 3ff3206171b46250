#include "engine/search/shape/learn.h"

#include "support/hash.h"
#include "support/table.h"
#include "support/tuning.h"

#include <ctype.h>
#include <string.h>

/* A call that has not been seen to return. */
struct open_call {
  int32_t depth;
  uint32_t start, kind;
  uint32_t number; /* of its first read, plus 1 */
};

struct learner {
  const input_reads_t *reads;
  size_t size;
  struct shape shape;
  struct repeatables *repeatables;
  VEC(struct open_call) stack;
  struct table latest; /* for a line, by itself and in a call, its last read's number plus 1 */
  struct table extents;
  size_t offered; /* spans, of which a sample is kept */
};

/* False if it is empty, or has been added before. */
static bool add_span(struct learner *learner, struct input_span span) {
  input_spans_t *spans = &learner->shape.spans;
  if (span.end <= span.start || span.end > learner->size ||
      !table_add(&learner->extents, (uint64_t)span.start << 32 | span.end))
    return false;
  size_t place = hash_number(span.end, span.start) % ++learner->offered;
  if (spans->count < SHAPE_MAX_SPANS)
    VEC_PUSH(spans, span);
  else if (place < spans->count)
    spans->items[place] = span;
  return true;
}

/* Ends the calls that are deeper than the read, and begins its own if that is not open. */
static const struct open_call *follow_calls(struct learner *learner, size_t index) {
  const struct input_read *read = &learner->reads->items[index];
  struct open_call own = {read->depth, read->at, read->function, index + 1};
  while (learner->stack.count) {
    const struct open_call *top = &learner->stack.items[learner->stack.count - 1];
    if (top->depth == read->depth) return top;
    if (top->depth < read->depth) break;
    add_span(learner, (struct input_span){top->start, read->at, top->kind});
    own.start = top->start, own.number = top->number;
    learner->stack.count--;
  }
  VEC_PUSH(&learner->stack, own);
  return &learner->stack.items[learner->stack.count - 1];
}

/* Whether the call of that read has not returned since. */
static bool is_open(const struct learner *learner, size_t index) {
  VEC_EACH (call, &learner->stack)
    if (call->depth == learner->reads->items[index].depth) return call->number <= index + 1;
  return false;
}

static void follow_lines(struct learner *learner, size_t index, const struct open_call *call) {
  const struct input_read *reads = learner->reads->items, *read = &reads[index];
  uint64_t key = hash_number(call->number, hash_number(call->depth, read->line));
  uint64_t in_call = table_get(&learner->latest, key),
           anywhere = table_get(&learner->latest, read->line);
  *table_at(&learner->latest, key) = index + 1;
  *table_at(&learner->latest, read->line) = index + 1;
  if (in_call) {
    struct input_span turn = {reads[in_call - 1].at, read->at, read->line};
    if (turn.end > turn.start + 1 && add_span(learner, turn))
      VEC_PUSH(&learner->repeatables->turns, turn);
  } else if (anywhere && reads[anywhere - 1].depth < read->depth &&
             reads[anywhere - 1].at < read->at && is_open(learner, anywhere - 1)) {
    VEC_PUSH(&learner->repeatables->nesting,
             (struct input_span){reads[anywhere - 1].at, read->at, read->line});
  }
}

static uint64_t number_at(const uint8_t *bytes, size_t size, bool is_big_endian) {
  uint64_t number = 0;
  for (size_t i = 0; i < size; i++)
    number = number << 8 | bytes[is_big_endian ? i : size - 1 - i];
  return number;
}

/* Fills in what the field measures, if something is read where that ends. */
static bool find_measured(struct length_field *field, uint64_t value, const struct table *starts) {
  uint64_t after = field->offset + field->size;
  for (uint64_t start = field->offset; start <= after + SHAPE_MAX_HEADER; start += field->size)
    if (start + value > after && table_get(starts, start + value + 1)) {
      field->start = after, field->end = start + value;
      return true;
    }
  field->end = value;
  return value > after && table_get(starts, value + 1);
}

static void learn_lengths(struct learner *learner, const struct bytes *input) {
  struct table starts = {0}, seen = {0}; /* of offsets plus 1 */
  table_add(&starts, input->size + 1);
  VEC_EACH (read, learner->reads)
    table_add(&starts, read->at + 1);
  VEC_EACH (read, learner->reads) {
    size_t size = read->end - read->first;
    const uint8_t *bytes = input->data + read->first;
    if (!read->measures || read->end > input->size || size > sizeof(uint64_t) ||
        size & (size - 1) || (size == 1 && (isprint(*bytes) || isspace(*bytes))) ||
        learner->shape.lengths.count == SHAPE_MAX_LENGTHS || !table_add(&seen, read->first + 1))
      continue;
    struct length_field field = {read->first, .size = size,
                                 .is_big_endian =
                                     number_at(bytes, size, true) < number_at(bytes, size, false)};
    uint64_t value = number_at(bytes, size, field.is_big_endian);
    if (value && value <= input->size && find_measured(&field, value, &starts))
      VEC_PUSH(&learner->shape.lengths, field);
  }
  table_free(&seen);
  table_free(&starts);
}

static void learn_awaited(struct shape *shape, const input_reads_t *reads, size_t size) {
  size_t count = 0;
  for (size_t i = reads->count; i-- > 0 && count < SHAPE_MAX_AWAITED;) {
    const struct input_read *read = &reads->items[i];
    if (read_is_at_end(read, size) && read->compared && !strchr(shape->awaited, read->compared))
      shape->awaited[count++] = (char)read->compared;
  }
}

struct shape shape_learn(const input_reads_t *reads, const struct bytes *input,
                         struct repeatables *repeatables) {
  struct learner learner = {reads, input->size, .repeatables = repeatables};
  for (size_t i = 0; i < reads->count; i++)
    follow_lines(&learner, i, follow_calls(&learner, i));
  /* The calls that were still open had read up to here. */
  for (size_t i = learner.stack.count; i-- > 0;)
    add_span(&learner,
             (struct input_span){learner.stack.items[i].start, reads->items[reads->count - 1].at,
                                 learner.stack.items[i].kind});
  if (reads->count) learner.shape.last_read = reads->items[reads->count - 1].at;
  learn_lengths(&learner, input);
  learn_awaited(&learner.shape, reads, input->size);
  VEC_FREE(&learner.stack);
  table_free(&learner.latest);
  table_free(&learner.extents);
  return learner.shape;
}

void repeatables_free(struct repeatables *repeatables) {
  VEC_FREE(&repeatables->nesting);
  VEC_FREE(&repeatables->turns);
}
