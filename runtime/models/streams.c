/* Models of stdio's reading functions. glibc's headers let optimised code take characters straight
 * from a stream's buffer, so each model leaves that buffer labelled. */
#include "runtime/models/streams.h"

#include "runtime/models/text.h"

#include <errno.h>

enum {
  IN_BACKUP = 0x100, /* glibc's flag for a stream that is reading what ungetc pushed back */
  MEMORY_STREAMS = 8,
};

static struct memory_stream {
  FILE *stream;
  const char *memory;
  size_t size;
} memory_streams[MEMORY_STREAMS];

/* What is left over from the latest use of the input's file. */
static struct {
  size_t wanted_end;   /* the offset that the latest read tried to reach */
  bool sought_end;     /* the position counts from the end */
  struct term pending; /* the length of the latest line, which says where the next read starts */
} latest;

MODEL(FILE *, fmemopen, void *memory, size_t size, const char *mode) {
  static unsigned opened;
  take_call();
  FILE *stream = REAL(fmemopen)(memory, size, mode);
  if (stream && memory && *mode == 'r')
    memory_streams[opened++ % MEMORY_STREAMS] = (struct memory_stream){stream, memory, size};
  return stream;
}

MODEL(int, fclose, FILE *stream) {
  take_call();
  for (unsigned i = 0; i < MEMORY_STREAMS; i++)
    if (memory_streams[i].stream == stream) memory_streams[i].stream = NULL;
  return REAL(fclose)(stream);
}

long stream_position(FILE *stream) {
  int saved_errno = errno;
  long position = REAL_AS(ftell, "ftell")(stream);
  errno = saved_errno;
  return position;
}

static struct read_source locate(FILE *stream) {
  if (!run_has_begun()) return no_source();
  struct read_source source = source_of(stream->_fileno);
  for (const struct memory_stream *open = memory_streams; open < memory_streams + MEMORY_STREAMS;
       open++)
    if (open->stream == stream) source = (struct read_source){0, open->memory, open->size, NULL};
  if (source.position >= 0) source.position = stream_position(stream);
  return source;
}

static bool reads_input(FILE *stream) {
  struct read_source source = source_of(stream->_fileno);
  return is_input(&source);
}

static void pin_pending_line(void) {
  record_value(latest.pending);
  latest.pending.label = 0;
}

struct read_source reading_begin(FILE *stream) {
  struct read_source source = locate(stream);
  if (source.position >= 0) pin_pending_line();
  if (is_input(&source)) latest.sought_end = false;
  return source;
}

bool reading_text(const struct read_source *source, char *text, size_t room) {
  if (source->position < 0 || (size_t)source->position > source->size) return false;
  const char *content = source->memory ? source->memory : (const char *)tracer.input;
  size_t size = smaller(room - 1, source->size - source->position);
  for (size_t i = 0; i < size; i++)
    text[i] = content[source->position + i];
  text[size] = 0;
  shadow_clear(text + size, 1);
  source_label(source, text, source->position, size);
  return true;
}

/* The path depends on whether the input goes on past this offset. */
static void note_whether_present(size_t offset) {
  uint32_t site = __symsan_thread.site;
  latest.wanted_end = offset + 1;
  if (record_wanted(BRANCH_IF, site))
    record_branch(BRANCH_IF, site, term_with(OP_ULE, term_length(), offset));
}

void reading_end(FILE *stream, const struct read_source *source) {
  const char *base = stream->_IO_read_base, *end = stream->_IO_read_end;
  if (source->position < 0 || stream->_flags & IN_BACKUP || base == end) return;
  long first = stream_position(stream) - (stream->_IO_read_ptr - base);
  if (!shadow_holds_input(base, first, end - base)) source_label(source, base, first, end - base);
}

static size_t after_fread(struct passed_labels call, FILE *stream, const struct read_source *source,
                          unsigned size_slot, void *to, size_t size, size_t count, size_t result) {
  if (!run_has_begun() || !size) return result;
  struct term items = size_argument(call, size_slot + 1, count);
  struct term each = size_argument(call, size_slot, size),
              wanted = term_binary(OP_MUL, each, items);
  struct term got = is_input(source) ? bytes_read(source->position, wanted) : word(result * size);
  note_access(pointer_argument(call, 0, to), got);
  if (source->position + wanted.bits < source->size) record_value(wanted);
  if (is_input(source)) latest.wanted_end = source->position + wanted.bits;
  source_label(source, to, source->position, got.bits);
  reading_end(stream, source);
  return give(result, count == 1 && !items.label
                          ? term_resize(term_binary(OP_EQ, got, wanted), 64, false)
                          : term_binary(OP_UDIV, got, each));
}

#define MODEL_FREAD(name)                                                                          \
  MODEL(size_t, name, void *to, size_t size, size_t count, FILE *stream) {                         \
    struct passed_labels call = take_call();                                                       \
    struct read_source source = reading_begin(stream);                                             \
    return after_fread(call, stream, &source, 1, to, size, count,                                  \
                       REAL(name)(to, size, count, stream));                                       \
  }                                                                                                \
  MODEL(size_t, __##name##_chk, void *to, size_t room, size_t size, size_t count, FILE *stream) {  \
    struct passed_labels call = take_call();                                                       \
    struct read_source source = reading_begin(stream);                                             \
    return after_fread(call, stream, &source, 2, to, size, count,                                  \
                       REAL(__##name##_chk)(to, room, size, count, stream));                       \
  }

MODEL_FREAD(fread)
MODEL_FREAD(fread_unlocked)

/* Only a refill needs to know which stream this is. Otherwise the buffer has the label. */
static int read_character(int (*real)(FILE *), FILE *stream, bool consumes) {
  take_call();
  if (!run_has_begun()) return real(stream);
  bool refills = stream->_IO_read_ptr >= stream->_IO_read_end;
  struct read_source source = refills ? reading_begin(stream) : no_source();
  int result = real(stream);
  reading_end(stream, &source);
  if (result == EOF) {
    if (is_input(&source)) note_whether_present(source.position);
    return result;
  }
  const char *place = stream->_IO_read_ptr - consumes;
  struct term character = shadow_load(place, 1, result);
  long offset = input_offset_of(place);
  if (character.label) pin_pending_line();
  if (offset >= 0 && tracer.has_file) note_whether_present(offset);
  return give_int(result, term_resize(character, 32, false));
}

#define MODEL_GETC(name, consumes)                                                                 \
  MODEL(int, name, FILE *stream) { return read_character(REAL(name), stream, consumes); }

MODEL_GETC(getc, true)
MODEL_GETC(fgetc, true)
MODEL_GETC(getc_unlocked, true)
MODEL_GETC(fgetc_unlocked, true)
MODEL_GETC(_IO_getc, true)
MODEL_GETC(__uflow, true)
MODEL_GETC(__underflow, false)

MODEL(int, getchar, void) { return model_getc(stdin); }
MODEL(int, getchar_unlocked, void) { return model_getc_unlocked(stdin); }

MODEL(int, ungetc, int character, FILE *stream) {
  struct term pushed = argument(take_call(), 0, character, 32);
  int result = REAL(ungetc)(character, stream);
  if (result == EOF || !run_has_begun()) return result;
  if (pushed.label || stream->_flags & IN_BACKUP)
    shadow_store(stream->_IO_read_ptr, term_extract(pushed, 0, 8));
  return result;
}

/* Labels a line of `size` bytes, and returns that size. The stream's buffer holds what follows the
 * line too, which lets the solver ask for a longer one. */
static struct term after_line(FILE *stream, const struct read_source *source, char *line,
                              size_t size, int delimiter) {
  if (!run_has_begun()) return word(size);
  if (size) {
    source_label(source, line, source->position, size);
    shadow_clear(line + size, 1);
  }
  reading_end(stream, source);
  bool met_end = stream->_flags & _IO_EOF_SEEN;
  if (is_input(source)) note_whether_present(source->position + (met_end ? size : 0));
  if (source->position < 0) return word(size);
  if ((size_t)(stream->_IO_read_ptr - stream->_IO_read_base) >= size)
    line = stream->_IO_read_ptr - size;
  bool is_last = source->position + size == source->size;
  struct term otherwise = is_last && is_input(source) ? position_from_end(size) : word(size);
  return latest.pending = line_length(line, size, delimiter, is_last, otherwise);
}

static char *after_fgets(FILE *stream, const struct read_source *source, char *line) {
  size_t size = !line                  ? 0
                : source->position < 0 ? real_strlen(line)
                                       : (size_t)(stream_position(stream) - source->position);
  after_line(stream, source, line, size, '\n');
  return line;
}

#define MODEL_FGETS(name)                                                                          \
  MODEL(char *, name, char *to, int size, FILE *stream) {                                          \
    take_call();                                                                                   \
    struct read_source source = reading_begin(stream);                                             \
    return after_fgets(stream, &source, REAL(name)(to, size, stream));                             \
  }                                                                                                \
  MODEL(char *, __##name##_chk, char *to, size_t room, int size, FILE *stream) {                   \
    take_call();                                                                                   \
    struct read_source source = reading_begin(stream);                                             \
    return after_fgets(stream, &source, REAL(__##name##_chk)(to, room, size, stream));             \
  }

MODEL_FGETS(fgets)
MODEL_FGETS(fgets_unlocked)

MODEL(ssize_t, getdelim, char **line, size_t *room, int delimiter, FILE *stream) {
  take_call();
  struct read_source source = reading_begin(stream);
  ssize_t size = REAL(getdelim)(line, room, delimiter, stream);
  return give(size,
              after_line(stream, &source, size < 0 ? NULL : *line, size < 0 ? 0 : size, delimiter));
}

MODEL(ssize_t, __getdelim, char **line, size_t *room, int delimiter, FILE *stream) {
  return model_getdelim(line, room, delimiter, stream);
}

MODEL(ssize_t, getline, char **line, size_t *room, FILE *stream) {
  return model_getdelim(line, room, '\n', stream);
}

/* A seek may fill the buffer. */
static int after_seek(FILE *stream, bool from_end, int result) {
  struct read_source source = locate(stream);
  if (is_input(&source)) latest.sought_end = from_end;
  reading_end(stream, &source);
  return result;
}

#define MODEL_SEEK(seek, tell)                                                                     \
  MODEL(int, seek, FILE *stream, long offset, int whence) {                                        \
    record_value(size_argument(take_call(), 1, offset));                                           \
    return after_seek(stream, whence == SEEK_END, REAL(seek)(stream, offset, whence));             \
  }                                                                                                \
  MODEL(long, tell, FILE *stream) {                                                                \
    take_call();                                                                                   \
    long position = REAL(tell)(stream);                                                            \
    if (position < 0 || !latest.sought_end || !reads_input(stream)) return position;               \
    return give(position, position_from_end(position));                                            \
  }

MODEL_SEEK(fseek, ftell)
MODEL_SEEK(fseeko, ftello)
MODEL_SEEK(fseeko64, ftello64)

#define MODEL_SETPOS(name)                                                                         \
  MODEL(int, name, FILE *stream, const void *position) {                                           \
    take_call();                                                                                   \
    return after_seek(stream, false, REAL(name)(stream, position));                                \
  }

MODEL_SETPOS(fsetpos)
MODEL_SETPOS(fsetpos64)

MODEL(void, rewind, FILE *stream) {
  take_call();
  REAL(rewind)(stream);
  after_seek(stream, false, 0);
}

MODEL(int, feof, FILE *stream) {
  take_call();
  int result = REAL(feof)(stream);
  if (!latest.wanted_end || !reads_input(stream)) return result;
  struct term fell_short = term_with(OP_ULT, term_length(), latest.wanted_end);
  return fell_short.bits == (uint64_t)result ? give_int(result, term_resize(fell_short, 32, false))
                                             : result;
}
