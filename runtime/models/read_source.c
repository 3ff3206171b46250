/* A spool misses some changes to its file, such as those by other processes. The stale labels are
 * dropped when they are read, since their values no longer match. */
#include "runtime/models/read_source.h"

#include <errno.h>

#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_SPOOLS = 16, SPOOL_BYTES = 8 << 20 };

static struct spool spools[MAX_SPOOLS];
static unsigned spools_started;

/* The C library's fstat is a call that takes a path, which confinement would have to look at. */
static bool identify(int descriptor, struct stat *status) {
  int saved_errno = errno;
  bool is_known = syscall(SYS_fstat, descriptor, status) == 0;
  errno = saved_errno;
  return is_known;
}

static struct spool *find_spool(const struct stat *status) {
  for (struct spool *spool = spools; spool < spools + MAX_SPOOLS; spool++)
    if (spool->bytes && spool->device == status->st_dev && spool->inode == status->st_ino)
      return spool;
  return NULL;
}

static bool spools_exist(void) { return spools_started > 0; }

/* Standard output and error are not read back. */
struct spool *spool_of(int descriptor, bool create) {
  struct stat status;
  if (descriptor <= STDERR_FILENO || (!create && !spools_exist()) || !identify(descriptor, &status))
    return NULL;
  struct spool *spool = find_spool(&status);
  if (spool || !create || !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode))) return spool;
  spool = &spools[spools_started++ % MAX_SPOOLS];
  if (spool->bytes) shadow_clear(spool->bytes, spool->size);
  *spool = (struct spool){status.st_dev, status.st_ino,
                          spool->bytes ? spool->bytes : reserve_pages(SPOOL_BYTES), 0, 0};
  return spool->bytes ? spool : NULL;
}

char *spool_extend(struct spool *spool, long position, size_t size) {
  size_t start = position < 0 ? spool->size : (size_t)position;
  if (start >= SPOOL_BYTES || size >= SPOOL_BYTES - start) return NULL;
  spool->size = larger(spool->size, start + size);
  return spool->bytes + start;
}

struct read_source source_of(int descriptor) {
  struct stat status;
  if ((!tracer.has_file && !spools_exist()) || !identify(descriptor, &status)) return no_source();
  if (is_input_file(&status)) return (struct read_source){.size = tracer.length};
  struct spool *spool = find_spool(&status);
  return spool ? (struct read_source){0, spool->bytes, spool->size, spool} : no_source();
}

void source_label(const struct read_source *source, const void *to, long position, size_t size) {
  if (source->position >= 0 && position >= 0 && !source->memory) {
    shadow_label_input(to, position, size);
    return;
  }
  clear_labels(to, size);
  if (source->position >= 0 && (size_t)position < source->size)
    shadow_copy(to, source->memory + position, smaller(size, source->size - position));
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
