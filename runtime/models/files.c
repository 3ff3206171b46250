/* Reading by descriptor: read, mmap, lseek and stat. */
#include "runtime/models/files.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

MODEL(off_t, lseek, int descriptor, off_t offset, int whence) {
  struct term distance = size_argument(take_call(), 1, offset);
  off_t position = REAL(lseek)(descriptor, offset, whence);
  record_value(distance);
  struct origin origin = position >= 0 && whence == SEEK_END ? origin_of(descriptor) : no_origin();
  return is_input(&origin) ? (off_t)give(position, position_from_end(position)) : position;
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

static struct origin next_read(int descriptor) {
  struct origin origin = origin_of(descriptor);
  if (origin.position >= 0) origin.position = descriptor_position(descriptor);
  if (origin.position < 0 && origin.spool) origin.position = (long)origin.spool->taken;
  return origin;
}

static struct origin read_at(struct call call, int descriptor, unsigned slot, off_t offset) {
  record_value(size_argument(call, slot, offset));
  struct origin origin = origin_of(descriptor);
  if (origin.position >= 0) origin.position = offset;
  return origin;
}

static struct term size_read(const struct origin *origin, struct term wanted, size_t result) {
  if (origin->spool) origin->spool->taken += result;
  return is_input(origin) ? bytes_read(origin->position, wanted) : word(result);
}

static ssize_t after_read(struct call call, void *buffer, size_t size, struct origin origin,
                          ssize_t result) {
  if (result < 0 || !run_has_begun()) return result;
  struct term wanted = size_argument(call, 2, size), got = size_read(&origin, wanted, result);
  note_access(pointer_argument(call, 1, buffer), got);
  if (origin.position + size < origin.size) record_value(wanted); /* the next read starts there */
  origin_label(&origin, buffer, origin.position, result);
  return give(result, got);
}

MODEL(ssize_t, read, int descriptor, void *buffer, size_t size) {
  struct call call = take_call();
  struct origin origin = next_read(descriptor);
  return after_read(call, buffer, size, origin, REAL(read)(descriptor, buffer, size));
}

MODEL(ssize_t, __read_chk, int descriptor, void *buffer, size_t size, size_t room) {
  struct call call = take_call();
  struct origin origin = next_read(descriptor);
  return after_read(call, buffer, size, origin, REAL(__read_chk)(descriptor, buffer, size, room));
}

#define MODEL_PREAD(name)                                                                          \
  MODEL(ssize_t, name, int descriptor, void *buffer, size_t size, off_t offset) {                  \
    struct call call = take_call();                                                                \
    return after_read(call, buffer, size, read_at(call, descriptor, 3, offset),                    \
                      REAL(name)(descriptor, buffer, size, offset));                               \
  }                                                                                                \
  MODEL(ssize_t, __##name##_chk, int descriptor, void *buffer, size_t size, off_t offset,          \
        size_t room) {                                                                             \
    struct call call = take_call();                                                                \
    return after_read(call, buffer, size, read_at(call, descriptor, 3, offset),                    \
                      REAL(__##name##_chk)(descriptor, buffer, size, offset, room));               \
  }

MODEL_PREAD(pread)
MODEL_PREAD(pread64)

static ssize_t after_readv(const struct iovec *parts, int count, struct origin origin,
                           ssize_t result) {
  if (result < 0 || !run_has_begun()) return result;
  size_t wanted = 0;
  for (int i = 0; i < count; i++) {
    if (wanted < (size_t)result)
      origin_label(&origin, parts[i].iov_base, origin.position + (long)wanted,
                   smaller(parts[i].iov_len, result - wanted));
    wanted += parts[i].iov_len;
  }
  return give(result, size_read(&origin, word(wanted), result));
}

MODEL(ssize_t, readv, int descriptor, const struct iovec *parts, int count) {
  take_call();
  struct origin origin = next_read(descriptor);
  return after_readv(parts, count, origin, REAL(readv)(descriptor, parts, count));
}

MODEL(ssize_t, preadv, int descriptor, const struct iovec *parts, int count, off_t offset) {
  struct origin origin = read_at(take_call(), descriptor, 3, offset);
  return after_readv(parts, count, origin, REAL(preadv)(descriptor, parts, count, offset));
}

MODEL(ssize_t, preadv64, int descriptor, const struct iovec *parts, int count, off_t offset) {
  return model_preadv(descriptor, parts, count, offset);
}

MODEL(void *, mmap, void *hint, size_t size, int protection, int flags, int descriptor,
      off_t offset) {
  struct call call = take_call();
  void *pages = REAL(mmap)(hint, size, protection, flags, descriptor, offset);
  if (pages == MAP_FAILED || !run_has_begun()) return pages;
  struct origin origin = flags & MAP_ANONYMOUS ? no_origin() : read_at(call, descriptor, 5, offset);
  origin_label(&origin, pages, offset, size);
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
