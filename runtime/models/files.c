#include "runtime/models/files.h"

#include "runtime/models/read_source.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

MODEL(off_t, lseek, int descriptor, off_t offset, int whence) {
  struct term distance = size_argument(take_call(), 1, offset);
  off_t position = REAL(lseek)(descriptor, offset, whence);
  record_value(distance);
  struct read_source source =
      position >= 0 && whence == SEEK_END ? source_of(descriptor) : no_source();
  return is_input(&source) ? (off_t)give(position, position_from_end(position)) : position;
}

MODEL(off_t, lseek64, int descriptor, off_t offset, int whence) {
  return model_lseek(descriptor, offset, whence);
}

long descriptor_position(int descriptor) {
  int saved_errno = errno;
  off_t position = REAL(lseek)(descriptor, 0, SEEK_CUR);
  errno = saved_errno;
  return position;
}

static struct read_source next_read(int descriptor) {
  struct read_source source = source_of(descriptor);
  if (source.position >= 0) source.position = descriptor_position(descriptor);
  if (source.position < 0 && source.spool) source.position = (long)source.spool->taken;
  return source;
}

static struct read_source read_at(struct passed_labels call, int descriptor, unsigned slot,
                                  off_t offset) {
  record_value(size_argument(call, slot, offset));
  struct read_source source = source_of(descriptor);
  if (source.position >= 0) source.position = offset;
  return source;
}

static struct term size_read(const struct read_source *source, struct term wanted, size_t result) {
  if (source->spool) source->spool->taken += result;
  return is_input(source) ? bytes_read(source->position, wanted) : word(result);
}

static ssize_t after_read(struct passed_labels call, void *buffer, size_t size,
                          struct read_source source, ssize_t result) {
  if (result < 0 || !run_has_begun()) return result;
  struct term wanted = size_argument(call, 2, size), got = size_read(&source, wanted, result);
  note_access(pointer_argument(call, 1, buffer), got);
  if (source.position + size < source.size) record_value(wanted); /* the next read starts there */
  source_label(&source, buffer, source.position, result);
  return give(result, got);
}

MODEL(ssize_t, read, int descriptor, void *buffer, size_t size) {
  struct passed_labels call = take_call();
  struct read_source source = next_read(descriptor);
  return after_read(call, buffer, size, source, REAL(read)(descriptor, buffer, size));
}

MODEL(ssize_t, __read_chk, int descriptor, void *buffer, size_t size, size_t room) {
  struct passed_labels call = take_call();
  struct read_source source = next_read(descriptor);
  return after_read(call, buffer, size, source, REAL(__read_chk)(descriptor, buffer, size, room));
}

#define MODEL_PREAD(name)                                                                          \
  MODEL(ssize_t, name, int descriptor, void *buffer, size_t size, off_t offset) {                  \
    struct passed_labels call = take_call();                                                       \
    return after_read(call, buffer, size, read_at(call, descriptor, 3, offset),                    \
                      REAL(name)(descriptor, buffer, size, offset));                               \
  }                                                                                                \
  MODEL(ssize_t, __##name##_chk, int descriptor, void *buffer, size_t size, off_t offset,          \
        size_t room) {                                                                             \
    struct passed_labels call = take_call();                                                       \
    return after_read(call, buffer, size, read_at(call, descriptor, 3, offset),                    \
                      REAL(__##name##_chk)(descriptor, buffer, size, offset, room));               \
  }

MODEL_PREAD(pread)
MODEL_PREAD(pread64)

static ssize_t after_readv(const struct iovec *parts, int count, struct read_source source,
                           ssize_t result) {
  if (result < 0 || !run_has_begun()) return result;
  size_t wanted = 0;
  for (int i = 0; i < count; i++) {
    if (wanted < (size_t)result)
      source_label(&source, parts[i].iov_base, source.position + (long)wanted,
                   smaller(parts[i].iov_len, result - wanted));
    wanted += parts[i].iov_len;
  }
  return give(result, size_read(&source, word(wanted), result));
}

MODEL(ssize_t, readv, int descriptor, const struct iovec *parts, int count) {
  take_call();
  struct read_source source = next_read(descriptor);
  return after_readv(parts, count, source, REAL(readv)(descriptor, parts, count));
}

MODEL(ssize_t, preadv, int descriptor, const struct iovec *parts, int count, off_t offset) {
  struct read_source source = read_at(take_call(), descriptor, 3, offset);
  return after_readv(parts, count, source, REAL(preadv)(descriptor, parts, count, offset));
}

MODEL(ssize_t, preadv64, int descriptor, const struct iovec *parts, int count, off_t offset) {
  return model_preadv(descriptor, parts, count, offset);
}

MODEL(void *, mmap, void *hint, size_t size, int protection, int flags, int descriptor,
      off_t offset) {
  struct passed_labels call = take_call();
  void *pages = REAL(mmap)(hint, size, protection, flags, descriptor, offset);
  if (pages == MAP_FAILED || !run_has_begun()) return pages;
  struct read_source source =
      flags & MAP_ANONYMOUS ? no_source() : read_at(call, descriptor, 5, offset);
  source_label(&source, pages, offset, size);
  return pages;
}

MODEL(void *, mmap64, void *hint, size_t size, int protection, int flags, int descriptor,
      off_t offset) {
  return model_mmap(hint, size, protection, flags, descriptor, offset);
}

static int after_stat(const struct stat *status, int result) {
  if (result != 0) return result;
  clear_labels(status, sizeof *status);
  if (is_input_file(status)) explain_at(&status->st_size, term_length());
  return result;
}

#define MODEL_STAT(name, subject_type)                                                             \
  MODEL(int, name, subject_type subject, struct stat *status) {                                    \
    take_call();                                                                                   \
    return after_stat(status, REAL(name)(subject, status));                                        \
  }

#define MODEL_STATS(suffix)                                                                        \
  MODEL_STAT(fstat##suffix, int)                                                                   \
  MODEL_STAT(stat##suffix, const char *)                                                           \
  MODEL_STAT(lstat##suffix, const char *)                                                          \
  MODEL(int, fstatat##suffix, int directory, const char *path, struct stat *status, int flags) {   \
    take_call();                                                                                   \
    return after_stat(status, REAL(fstatat##suffix)(directory, path, status, flags));              \
  }

MODEL_STATS()
MODEL_STATS(64)
