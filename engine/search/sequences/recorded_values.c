#include "engine/search/sequences/recorded_values.h"

#include "support/files.h"
#include "support/tuning.h"

#include <string.h>
#include <sys/param.h>

/* The recorded bytes from some place to the end of its object. */
struct span {
  const uint8_t *bytes;
  size_t size;
  uint64_t address; /* 0 among the call's own words */
};

static struct span span_at(const struct memory *memory, uint64_t address) {
  const struct object *object = memory_object_at(memory, address);
  if (!object) return (struct span){0};
  size_t offset = address - object->address;
  return (struct span){object->bytes + offset, object->size - offset, address};
}

static uint64_t word_of(struct span span, size_t size) {
  uint64_t word = 0;
  size = MIN(size, MIN(span.size, sizeof word));
  if (size) memcpy(&word, span.bytes, size);
  return word;
}

static struct span span_of(const struct recorded_call *call, struct location location) {
  size_t size = call->word_count * sizeof *call->words, offset = location.offsets[0];
  if (!location.depth || offset >= size) return (struct span){0};
  struct span span = {(const uint8_t *)call->words + offset, size - offset, 0};
  for (unsigned i = 1; i < location.depth; i++)
    span = span_at(call->memory, word_of(span, sizeof(uint64_t)) + location.offsets[i]);
  return span;
}

bool recorded_pointer(const struct recorded_call *call, struct location location,
                      uint64_t *pointer) {
  struct span span = span_of(call, location);
  *pointer = location.is_address ? span.address : word_of(span, sizeof *pointer);
  return location.is_address ? span.address != 0 : span.size >= sizeof *pointer;
}

/* One slot of the call, and its data in the making. */
struct reading {
  const struct recorded_call *call;
  const struct api_slot *slot;
  uint64_t pointer;   /* if the slot holds one */
  struct span target; /* what that points to */
  struct bytes *data;
};

/* An address that is passed as a number differs from run to run, so it is read as 0. */
static uint64_t number_of(const struct recorded_call *call, const struct api_slot *slot) {
  struct location location = slot->location;
  struct span span = span_of(call, location);
  if (location.bits)
    return word_of(span, sizeof(uint64_t)) >> location.shift & UINT64_MAX >> (64 - location.bits);
  if (slot->slot.flags & SLOT_FLOATING && slot->slot.size == sizeof(float) && !span.address) {
    union {
      uint64_t word;
      double wide;
      float narrow;
    } number = {word_of(span, sizeof(double))}; /* a float is recorded as a double */
    number.narrow = (float)number.wide;
    return (uint32_t)number.word;
  }
  uint64_t word = word_of(span, slot->slot.size);
  return word >> 46 == 1 ? 0 : word;
}

static void read_number(const struct reading *reading) {
  uint64_t number = number_of(reading->call, reading->slot);
  bytes_append(reading->data, &number, MIN(reading->slot->slot.size, sizeof number));
}

/* The last choice stands in for a value that is none: true for 5, or the most elements. */
static void read_choice(const struct reading *reading) {
  const struct slot *slot = &reading->slot->slot;
  uint64_t number = number_of(reading->call, reading->slot);
  size_t size = MIN(slot->size, sizeof number), chosen = slot->value_count - 1;
  for (size_t i = 0; reading->slot->location.depth && i < slot->value_count; i++)
    if (memcmp(&slot->values[i], &number, size) == 0) chosen = i;
  bytes_append(reading->data, &slot->values[chosen], size);
}

static size_t text_size(struct span text) {
  return text.size ? strnlen((const char *)text.bytes, text.size) : 0;
}

static void append_start(struct bytes *data, struct span span, size_t size) {
  if (size) bytes_append(data, span.bytes, MIN(size, SEQUENCE_MAX_TEXT));
}

static size_t element_size(const struct reading *reading) {
  return MAX(reading->slot->slot.size, 1);
}

/* How many elements the test says that the block has, by a number or by a pointer to their end; or
 * all that there are. A length such as -1 stands for a terminated text. */
static size_t count_of(const struct reading *reading) {
  const struct api_function *function = reading->call->function;
  size_t room = reading->target.size / element_size(reading);
  VEC_EACH (length, &function->slots) {
    if ((length->slot.kind != SLOT_LENGTH && !(length->slot.flags & SLOT_HOLDS_LENGTH)) ||
        length->slot.of != reading->slot - function->slots.items || !length->location.depth)
      continue;
    uint64_t count = word_of(span_of(reading->call, length->location), length->slot.size);
    if (count - reading->pointer <= reading->target.size)
      count = (count - reading->pointer) / element_size(reading);
    if (count <= room) return count;
    if (element_size(reading) == 1) return text_size(reading->target);
  }
  return room;
}

static void read_text(const struct reading *reading) {
  append_start(reading->data, reading->target, text_size(reading->target));
}

static void read_array(const struct reading *reading) {
  append_start(reading->data, reading->target, count_of(reading) * element_size(reading));
}

static void read_texts(const struct reading *reading) {
  for (size_t i = 0, count = count_of(reading); i < count; i++) {
    const struct memory *memory = reading->call->memory;
    struct span element = span_at(memory, reading->pointer + i * sizeof(uint64_t));
    struct span text = span_at(memory, word_of(element, sizeof(uint64_t)));
    if (!text.size || reading->data->size >= SEQUENCE_MAX_TEXT) return;
    append_start(reading->data, text, text_size(text));
    bytes_append(reading->data, "", 1);
  }
}

static void read_buffer(const struct reading *reading) {
  size_t count = count_of(reading);
  bytes_append(reading->data, &(uint16_t){MIN(count, UINT16_MAX)}, sizeof(uint16_t));
}

/* An output holds nothing yet. */
static void read_unsized(const struct reading *reading) {
  if (reading->slot->slot.flags & SLOT_CONST) read_array(reading);
}

/* What other streams hold is not recorded. */
static void read_stream(const struct reading *reading) {
  const char *name = memory_stream_at(reading->call->memory, reading->pointer);
  bool reads = name && strcmp(name, "stdin") == 0;
  bytes_append(reading->data, &(uint8_t){name && !reads}, 1);
  const struct bytes *input = &reading->call->invocation->standard_input;
  if (reads) append_start(reading->data, (struct span){.bytes = input->data}, input->size);
}

static void read_path(const struct reading *reading) {
  const struct invocation *invocation = reading->call->invocation;
  struct bytes name = {0};
  append_start(&name, reading->target, text_size(reading->target));
  char *path = path_absolute(invocation->directory, bytes_text(&name));
  VEC_EACH (file, &invocation->files)
    if (!reading->data->size && strcmp(file->path, path) == 0)
      append_start(reading->data, (struct span){.bytes = file->content.data}, file->content.size);
  free(path);
  bytes_free(&name);
}

struct sequence_argument recorded_argument(const struct recorded_call *call, size_t index) {
  static void (*const readers[SLOT_KIND_COUNT])(const struct reading *) = {
      [SLOT_NUMBER] = read_number,   [SLOT_CHOICE] = read_choice, [SLOT_TEXT] = read_text,
      [SLOT_ARRAY] = read_array,     [SLOT_TEXTS] = read_texts,   [SLOT_BUFFER] = read_buffer,
      [SLOT_UNSIZED] = read_unsized, [SLOT_STREAM] = read_stream, [SLOT_PATH] = read_path};
  struct sequence_argument argument = {.form = ARGUMENT_DATA};
  const struct api_slot *slot = &call->function->slots.items[index];
  struct reading reading = {call, slot, .data = &argument.data};
  if (recorded_pointer(call, slot->location, &reading.pointer) && !reading.pointer &&
      slot->slot.flags & SLOT_NULLABLE)
    return (struct sequence_argument){.form = ARGUMENT_NULL};
  reading.target = span_at(call->memory, reading.pointer);
  if (readers[slot->slot.kind]) readers[slot->slot.kind](&reading);
  return argument;
}
