#include "runtime/models/writes.h"

#include "runtime/models/files.h"
#include "runtime/models/read_source.h"
#include "runtime/models/streams.h"

#include <string.h>

static void keep(struct spool *spool, long position, const void *bytes, size_t size) {
  char *copy = spool_extend(spool, position, size);
  if (!copy) return;
  REAL_AS(memcpy, "memcpy")(copy, bytes, size);
  shadow_copy(copy, bytes, size);
}

/* The position is asked for afterwards, which is right for a file that appends too. */
static long start_of_write(long end, size_t size) { return end < 0 ? -1 : end - (long)size; }

static ssize_t after_write(int descriptor, const void *bytes, ssize_t size) {
  struct spool *spool = size > 0 ? spool_of(descriptor, any_label(bytes, size)) : NULL;
  if (spool) keep(spool, start_of_write(descriptor_position(descriptor), size), bytes, size);
  return size;
}

MODEL(ssize_t, write, int descriptor, const void *bytes, size_t size) {
  take_call();
  return after_write(descriptor, bytes, REAL(write)(descriptor, bytes, size));
}

void stream_wrote(FILE *stream, const void *bytes, size_t size) {
  struct spool *spool = size ? spool_of(stream->_fileno, any_label(bytes, size)) : NULL;
  if (spool) keep(spool, start_of_write(stream_position(stream), size), bytes, size);
}

static int after_putc(struct passed_labels call, FILE *stream, int character, int result) {
  struct term put = argument(call, 0, character, 32);
  if (result == EOF || !put.label) return result;
  char byte = (char)character;
  shadow_store(&byte, term_extract(put, 0, 8));
  stream_wrote(stream, &byte, 1);
  shadow_clear(&byte, 1);
  return result;
}

#define MODEL_PUTC(name)                                                                           \
  MODEL(int, name, int character, FILE *stream) {                                                  \
    struct passed_labels call = take_call();                                                       \
    return after_putc(call, stream, character, REAL(name)(character, stream));                     \
  }

#define MODEL_WRITES(suffix)                                                                       \
  MODEL_PUTC(putc##suffix)                                                                         \
  MODEL_PUTC(fputc##suffix)                                                                        \
  MODEL(size_t, fwrite##suffix, const void *from, size_t size, size_t count, FILE *stream) {       \
    take_call();                                                                                   \
    size_t written = REAL(fwrite##suffix)(from, size, count, stream);                              \
    stream_wrote(stream, from, written *size);                                                     \
    return written;                                                                                \
  }                                                                                                \
  MODEL(int, fputs##suffix, const char *text, FILE *stream) {                                      \
    take_call();                                                                                   \
    int result = REAL(fputs##suffix)(text, stream);                                                \
    if (result != EOF) stream_wrote(stream, text, real_strlen(text));                              \
    return result;                                                                                 \
  }

MODEL_WRITES()
MODEL_WRITES(_unlocked)
