/* Reading by descriptor: read, mmap, lseek and stat. The input's file is known by its identity, so
 * it does not matter how it was opened or duplicated. */
#include "runtime/models/files.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool describes_input(const struct stat *status) {
  return tracer.has_file && status->st_dev == tracer.device && status->st_ino == tracer.inode;
}

/* The C library's fstat is a call that takes a path, which confinement would have to look at. */
bool is_input_file(int descriptor) {
  struct stat status;
  int saved_errno = errno;
  bool is_input =
      tracer.has_file && syscall(SYS_fstat, descriptor, &status) == 0 && describes_input(&status);
  errno = saved_errno;
  return is_input;
}

struct term bytes_read(size_t offset, struct term wanted) {
  struct term length = term_length(), left = term_with(OP_SUB, length, offset);
  if (left.label && left.label == wanted.label) return wanted;
  if (offset) left = term_select(term_with(OP_ULE, length, offset), word(0), left);
  if (wanted.bits > INT32_MAX && !wanted.label) return left;
  return term_select(term_binary(OP_ULT, length, term_with(OP_ADD, wanted, offset)), left, wanted);
}

struct term position_from_end(long position) {
  return term_with(OP_ADD, term_length(), position - tracer.length);
}

MODEL(off_t, lseek, int descriptor, off_t offset, int whence) {
  struct term distance = size_argument(take_call(), 1, offset);
  off_t position = REAL(lseek)(descriptor, offset, whence);
  record_value(distance);
  if (position < 0 || whence != SEEK_END || !is_input_file(descriptor)) return position;
  return give(position, position_from_end(position));
}

MODEL(off_t, lseek64, int descriptor, off_t offset, int whence) {
  return model_lseek(descriptor, offset, whence);
}

/* Where the next read will start in the input; -1 for any other file. */
static off_t input_position(int descriptor) {
  return is_input_file(descriptor) ? REAL(lseek)(descriptor, 0, SEEK_CUR) : -1;
}

static void label_bytes(const void *buffer, off_t position, size_t size) {
  if (position < 0)
    clear_labels(buffer, size);
  else
    shadow_label_input(buffer, position, size);
}

static ssize_t after_read(struct call call, void *buffer, size_t size, off_t position,
                          ssize_t result) {
  if (result < 0 || !run_has_begun()) return result;
  struct term wanted = size_argument(call, 2, size);
  struct term got = position < 0 ? word(result) : bytes_read(position, wanted);
  note_access(pointer_argument(call, 1, buffer), got);
  if (position + size < tracer.length) record_value(wanted); /* the next read starts there */
  label_bytes(buffer, position, result);
  return give(result, got);
}

MODEL(ssize_t, read, int descriptor, void *buffer, size_t size) {
  struct call call = take_call();
  off_t position = input_position(descriptor);
  return after_read(call, buffer, size, position, REAL(read)(descriptor, buffer, size));
}

MODEL(ssize_t, __read_chk, int descriptor, void *buffer, size_t size, size_t room) {
  struct call call = take_call();
  off_t position = input_position(descriptor);
  return after_read(call, buffer, size, position, REAL(__read_chk)(descriptor, buffer, size, room));
}

static off_t pinned_position(struct call call, int descriptor, unsigned slot, off_t offset) {
  record_value(size_argument(call, slot, offset));
  return is_input_file(descriptor) ? offset : -1;
}

#define MODEL_PREAD(name)                                                                          \
  MODEL(ssize_t, name, int descriptor, void *buffer, size_t size, off_t offset) {                  \
    struct call call = take_call();                                                                \
    return after_read(call, buffer, size, pinned_position(call, descriptor, 3, offset),            \
                      REAL(name)(descriptor, buffer, size, offset));                               \
  }                                                                                                \
  MODEL(ssize_t, __##name##_chk, int descriptor, void *buffer, size_t size, off_t offset,          \
        size_t room) {                                                                             \
    struct call call = take_call();                                                                \
    return after_read(call, buffer, size, pinned_position(call, descriptor, 3, offset),            \
                      REAL(__##name##_chk)(descriptor, buffer, size, offset, room));               \
  }

MODEL_PREAD(pread)
MODEL_PREAD(pread64)

static ssize_t after_readv(const struct iovec *parts, int count, off_t position, ssize_t result) {
  if (result < 0 || !run_has_begun()) return result;
  size_t wanted = 0;
  for (int i = 0; i < count; i++) {
    if (wanted < (size_t)result)
      label_bytes(parts[i].iov_base, position < 0 ? position : position + (off_t)wanted,
                  smaller(parts[i].iov_len, result - wanted));
    wanted += parts[i].iov_len;
  }
  return position < 0 ? result : (ssize_t)give(result, bytes_read(position, word(wanted)));
}

MODEL(ssize_t, readv, int descriptor, const struct iovec *parts, int count) {
  take_call();
  off_t position = input_position(descriptor);
  return after_readv(parts, count, position, REAL(readv)(descriptor, parts, count));
}

MODEL(ssize_t, preadv, int descriptor, const struct iovec *parts, int count, off_t offset) {
  off_t position = pinned_position(take_call(), descriptor, 3, offset);
  return after_readv(parts, count, position, REAL(preadv)(descriptor, parts, count, offset));
}

MODEL(ssize_t, preadv64, int descriptor, const struct iovec *parts, int count, off_t offset) {
  return model_preadv(descriptor, parts, count, offset);
}

MODEL(void *, mmap, void *hint, size_t size, int protection, int flags, int descriptor,
      off_t offset) {
  struct call call = take_call();
  void *pages = REAL(mmap)(hint, size, protection, flags, descriptor, offset);
  if (pages != MAP_FAILED && run_has_begun())
    label_bytes(pages, flags & MAP_ANONYMOUS ? -1 : pinned_position(call, descriptor, 5, offset),
                size);
  return pages;
}

MODEL(void *, mmap64, void *hint, size_t size, int protection, int flags, int descriptor,
      off_t offset) {
  return model_mmap(hint, size, protection, flags, descriptor, offset);
}

static int after_stat(const struct stat *status, int result) {
  if (result != 0) return result;
  clear_labels(status, sizeof *status);
  if (describes_input(status)) explain_at(&status->st_size, term_length());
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
