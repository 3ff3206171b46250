#include "runtime/sequence/arguments.h"

#include "runtime/sequence/storage.h"
#include "runtime/server/driver_host.h"
#include "runtime/trace/tracer.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_BUFFER_BYTES = 1 << 20,
  ENDS_OBJECT = SLOT_RELEASES | SLOT_DELETES | SLOT_MOVES,
};

/* What a slot gets. */
struct made {
  uint64_t word;
  uint64_t length; /* in elements */
  bool is_unfit;
};

/* What is left for each stub to hand back. */
static struct given feeds[UINT8_MAX + 1];

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }
static size_t element_size(const struct slot *slot) { return slot->size ? slot->size : 1; }

static struct given skip(struct given given, size_t size) {
  size = smaller(size, given.header.size);
  given.data += size;
  given.offset += size;
  given.header.size -= size;
  return given;
}

static void *copy_data(void *to, const struct given *given, size_t size) {
  if (!size) return to;
  memcpy(to, given->data, size);
  tracer_label_memory(to, given->offset, size);
  return to;
}

static void *zeroed(size_t size) { return memset(heap_make(size, BLOCK_OF_DATA), 0, size); }

static size_t text_length(const struct given *given) {
  size_t length = 0;
  while (length < given->header.size && given->data[length])
    length++;
  return length;
}

static uint64_t number_of(const struct given *given, size_t size) {
  uint64_t number = 0;
  for (size_t i = smaller(smaller(size, sizeof number), given->header.size); i-- > 0;)
    number = number << 8 | given->data[i];
  return number;
}

static uint64_t mask_of(size_t size) {
  return size < sizeof(uint64_t) ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
}

static struct made make_nothing(const struct slot *slot, const struct given *given) {
  (void)slot, (void)given;
  return (struct made){0};
}

static struct made make_number(const struct slot *slot, const struct given *given) {
  return (struct made){.word = number_of(given, slot->size)};
}

static struct made make_text(const struct slot *slot, const struct given *given) {
  (void)slot;
  size_t length = text_length(given);
  return (struct made){(uintptr_t)copy_data(zeroed(length + 1), given, length), .length = length};
}

static struct made make_array(const struct slot *slot, const struct given *given) {
  size_t count = given->header.size / element_size(slot), size = count * element_size(slot);
  return (struct made){(uintptr_t)copy_data(heap_make(size, BLOCK_OF_DATA), given, size),
                       .length = count};
}

static struct made make_texts(const struct slot *slot, const struct given *given) {
  size_t count = 0;
  for (struct given rest = *given; rest.header.size; rest = skip(rest, text_length(&rest) + 1))
    count++;
  uint64_t *texts = zeroed((count + 1) * sizeof *texts), *next = texts;
  for (struct given rest = *given; rest.header.size; rest = skip(rest, text_length(&rest) + 1))
    *next++ = make_text(slot, &rest).word;
  return (struct made){(uintptr_t)texts, .length = count};
}

static struct made make_buffer(const struct slot *slot, const struct given *given) {
  size_t count = smaller(number_of(given, 2), MAX_BUFFER_BYTES / element_size(slot));
  return (struct made){(uintptr_t)zeroed(count * element_size(slot)), .length = count};
}

static struct made make_unsized(const struct slot *slot, const struct given *given) {
  void *block = copy_data(zeroed(SEQUENCE_UNSIZED_BYTES), given, given->header.size);
  return (struct made){(uintptr_t)block, .length = SEQUENCE_UNSIZED_BYTES / element_size(slot)};
}

static struct made make_out(const struct slot *slot, const struct given *given) {
  (void)given;
  size_t size = slot->type && slot->size < sizeof(void *) ? sizeof(void *) : slot->size;
  return (struct made){(uintptr_t)zeroed(size), .length = 1};
}

static ssize_t write_out(void *cookie, const char *bytes, size_t size) {
  (void)cookie;
  driver_host_note_output(bytes, size);
  return (ssize_t)size;
}

static ssize_t read_nothing(void *cookie, char *bytes, size_t size) {
  (void)cookie, (void)bytes, (void)size;
  return 0;
}

/* A stream in memory needs no system call, and the models know the labels of what it reads. One
 * for writing reads as empty, since a scanner may exit if reading fails. */
static struct made make_stream(const struct slot *slot, const struct given *given) {
  (void)slot;
  struct given content = skip(*given, 1);
  size_t size = content.header.size;
  /* Either can be written to, like the tmpfile() that stands for it in printed calls. */
  FILE *stream =
      number_of(given, 1) % 2
          ? fopencookie(NULL, "w+", (cookie_io_functions_t){read_nothing, .write = write_out})
          : fmemopen(copy_data(zeroed(size + 1), &content, size), size, "r+");
  heap_keep((uintptr_t)stream);
  return (struct made){(uintptr_t)stream, .is_unfit = !stream};
}

/* The model of write keeps the labels for those who read the file. */
static int file_with(const struct given *content) {
  size_t size = content->header.size;
  int fd = driver_host_file();
  if (fd < 0 || !size) return fd;
  void *bytes = copy_data(heap_make(size, BLOCK_OF_DATA), content, size);
  return write(fd, bytes, size) == (ssize_t)size && lseek(fd, 0, SEEK_SET) == 0 ? fd : -1;
}

static struct made make_descriptor(const struct slot *slot, const struct given *given) {
  (void)slot;
  struct given content = skip(*given, number_of(given, 1) % 2 ? SEQUENCE_MAX_DATA : 1);
  int fd = file_with(&content);
  return (struct made){fd, .is_unfit = fd < 0};
}

static struct made make_path(const struct slot *slot, const struct given *given) {
  (void)slot;
  char path[sizeof "/proc/self/fd/-2147483648"];
  int fd = file_with(given);
  size_t length = snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  return (struct made){(uintptr_t)memcpy(zeroed(length + 1), path, length), length, fd < 0};
}

static struct made make_callback(const struct slot *slot, const struct given *given) {
  feeds[slot->of] = *given;
  return (struct made){.word = 1};
}

static struct made make_presence(const struct slot *slot, const struct given *given) {
  (void)slot, (void)given;
  return (struct made){.word = 1};
}

static struct made make_opaque(const struct slot *slot, const struct given *given) {
  (void)slot, (void)given;
  return (struct made){(uintptr_t)zeroed(SEQUENCE_OPAQUE_BYTES), .length = SEQUENCE_OPAQUE_BYTES};
}

static struct made (*const makers[SLOT_KIND_COUNT])(const struct slot *, const struct given *) = {
    [SLOT_NUMBER] = make_number,     [SLOT_CHOICE] = make_number,
    [SLOT_TEXT] = make_text,         [SLOT_ARRAY] = make_array,
    [SLOT_TEXTS] = make_texts,       [SLOT_BUFFER] = make_buffer,
    [SLOT_UNSIZED] = make_unsized,   [SLOT_LENGTH] = make_nothing,
    [SLOT_OUT] = make_out,           [SLOT_OBJECT] = make_nothing,
    [SLOT_STREAM] = make_stream,     [SLOT_DESCRIPTOR] = make_descriptor,
    [SLOT_PATH] = make_path,         [SLOT_CALLBACK] = make_callback,
    [SLOT_PRESENCE] = make_presence, [SLOT_OPAQUE] = make_opaque,
};

size_t __symsan_feed(uint32_t stub, void *buffer, size_t size) {
  if (stub > UINT8_MAX) return 0;
  size = smaller(size, feeds[stub].header.size);
  if (!size) return 0;
  copy_data(buffer, &feeds[stub], size);
  feeds[stub] = skip(feeds[stub], size);
  return size;
}

static bool is_declared(const struct slot *slot, const struct given *given) {
  uint64_t number = number_of(given, slot->size);
  for (unsigned i = 0; i < slot->value_count; i++)
    if (((uint64_t)slot->values[i] & mask_of(slot->size)) == number) return true;
  return false;
}

/* We may end what we own. What we borrow may be ended only by its holder, as in remove(list, node).
 */
static bool may_end(struct watched_call *call, const struct slot *slot,
                    const struct known_object *object) {
  if (slot->flags & SLOT_DELETES) return object->references && object->is_new;
  if (slot->flags & SLOT_MOVES) return object->references && !object->is_storage;
  if (object->references) return true;
  EACH_PASSED (other, call)
    if (other->object && other->object != object &&
        reach_finds(other->object->block, object->block))
      return true;
  return false;
}

/* Adds the object to `passed`. Fresh storage is made later, once the step is known to fit. */
static bool pass_object(struct watched_call *call, unsigned index) {
  const struct slot *slot = &call->function->slots[index];
  struct argument_header header = call->given[index].header;
  struct known_object *object = NULL;
  if (header.form == ARGUMENT_OBJECT) {
    const struct handle *handle = handles_find(header.step, header.output, slot->type);
    if (!handle || slot->flags & SLOT_INITIALISES ||
        (handle->is_const && !(slot->flags & SLOT_CONST)) ||
        (slot->flags & ENDS_OBJECT && !may_end(call, slot, handle->object)))
      return false;
    object = handle->object;
    call->slots[index] = handles_address(handle, slot->type);
  } else if (!slot->size || !(slot->flags & (SLOT_MAY_BE_FRESH | SLOT_INITIALISES))) {
    return false;
  }
  if (call->passed_count == CALL_MAX_OBJECTS) return false;
  struct passed *passed = &call->passed[call->passed_count++];
  passed->slot = slot;
  passed->object = object;
  passed->output = index + 1;
  passed->is_fresh = !object;
  return true;
}

static bool borrow_text(struct watched_call *call, unsigned index) {
  const char *text = call->given_text;
  if (!text || call->given[index].header.step != call->giving_step ||
      !(call->function->slots[index].flags & SLOT_CONST))
    return false;
  block_t number = heap_find((uintptr_t)text);
  const struct block *block = &heap.blocks[number];
  if (block->origin != BLOCK_OF_LIBRARY || block->freed_in ||
      !memchr(text, 0, block->start + block->size - (uintptr_t)text))
    return false;
  call->slots[index] = (uintptr_t)text;
  call->borrowed_text = number;
  return true;
}

/* The run is confined, so the directory is made in its scratch space. */
static uint64_t path_of_no_file(enum argument_form form) {
  const char *path = form == ARGUMENT_DIRECTORY ? "symtest-directory" : "symtest-missing/file";
  if (form == ARGUMENT_DIRECTORY) mkdir(path, S_IRWXU);
  return (uintptr_t)memcpy(zeroed(strlen(path) + 1), path, strlen(path) + 1);
}

static bool fits(struct watched_call *call, unsigned index) {
  const struct slot *slot = &call->function->slots[index];
  const struct given *given = &call->given[index];
  if (given->header.form == ARGUMENT_NULL) return slot->flags & SLOT_NULLABLE;
  if (given->header.form > ARGUMENT_OBJECT)
    return given->header.form <= ARGUMENT_NO_FILE && slot->kind == SLOT_PATH;
  if (given->header.form == ARGUMENT_OBJECT && slot->kind == SLOT_TEXT)
    return borrow_text(call, index);
  if (slot->kind == SLOT_OBJECT) return pass_object(call, index);
  return given->header.form == ARGUMENT_DATA &&
         (slot->kind != SLOT_CHOICE || is_declared(slot, given));
}

/* False if the length is too large for the slot. */
static bool give_length(const struct slot *slot, uint64_t length, uint64_t *word) {
  size_t size = slot->size ? smaller(slot->size, sizeof length) : sizeof length;
  if (slot->kind == SLOT_LENGTH)
    *word = length;
  else if (*word && slot->size)
    memcpy((void *)*word, &length, size);
  return length <= mask_of(size) >> (slot->flags & SLOT_SIGNED ? 1 : 0);
}

static uint8_t doubts_of(const struct slot *slot, const struct given *given, uint64_t word) {
  if (given->header.form == ARGUMENT_NULL)
    return slot->flags & (SLOT_UNUSUAL | SLOT_DEFAULTS_TO_NULL) ? 0 : STEP_PASSES_NULL;
  return slot->kind == SLOT_OPAQUE || (slot->flags & SLOT_UNUSUAL && word) ? STEP_PASSES_OPAQUE : 0;
}

bool arguments_make(struct watched_call *call) {
  const struct slot *slots = call->function->slots;
  unsigned count = call->function->slot_count;
  call->passed_count = 0;
  call->borrowed_text = NO_BLOCK;
  memset(call->slots, 0, count * sizeof *call->slots); /* its model clears their labels */
  for (unsigned i = 0; i < count; i++)
    if (!fits(call, i)) return false;

  uint64_t lengths[SEQUENCE_MAX_SLOTS];
  uint8_t doubts = 0;
  for (unsigned i = 0; i < count; i++) {
    const struct given *given = &call->given[i];
    lengths[i] = 0;
    if (given->header.form == ARGUMENT_DATA) {
      struct made made = makers[slots[i].kind](&slots[i], given);
      if (made.is_unfit) return false;
      call->slots[i] = made.word;
      lengths[i] = made.length;
      if (slots[i].kind == SLOT_NUMBER || slots[i].kind == SLOT_CHOICE)
        copy_data(&call->slots[i], given,
                  smaller(smaller(slots[i].size, sizeof made.word), given->header.size));
    }
    if (given->header.form > ARGUMENT_OBJECT) call->slots[i] = path_of_no_file(given->header.form);
    doubts |= doubts_of(&slots[i], given, call->slots[i]);
  }
  for (unsigned i = 0; i < count; i++)
    if ((slots[i].kind == SLOT_LENGTH || slots[i].flags & SLOT_HOLDS_LENGTH) &&
        !give_length(&slots[i], slots[i].of < count ? lengths[slots[i].of] : 0, &call->slots[i]))
      return false;
  *call->doubts = doubts;
  EACH_PASSED (passed, call)
    if (passed->is_fresh) call->slots[passed->output - 1] = storage_make(call, passed);
  return true;
}
