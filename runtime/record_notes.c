#include "runtime/record_notes.h"

#include "runtime/base/raw.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>

static const char *notes_directory;
static long notes_pid;

void notes_begin(const char *directory, long pid) {
  notes_directory = directory;
  notes_pid = pid;
}

/* Opened for each use, since the program may close descriptors that it does not know. */
static void join(char path[PATH_MAX], const char *name) {
  *path = 0;
  text_add(path, PATH_MAX, notes_directory);
  text_add(path, PATH_MAX, name);
}

int notes_open(const char *name, uint64_t number, int flags) {
  char path[PATH_MAX];
  join(path, name);
  text_add_number(path, sizeof path, number);
  return raw_open(path, flags | O_CREAT);
}

bool notes_have(const char *name) {
  char path[PATH_MAX];
  join(path, name);
  return RAW(faccessat, AT_FDCWD, path, F_OK) == 0;
}

static void append(const struct iovec *parts, size_t count) {
  int fd = notes_open("/process-", notes_pid, O_WRONLY | O_APPEND);
  RAW(writev, fd, parts, count);
  RAW(close, fd);
}

void notes_flush(struct note_batch *batch) {
  if (batch->size) append(&(struct iovec){batch->bytes, batch->size}, 1);
  batch->size = 0;
}

void note_parts(struct note_batch *batch, enum note_kind kind, const void *first, size_t first_size,
                const void *second, size_t second_size) {
  struct record_note note = {kind, first_size + second_size};
  enum { PARTS = 3 };
  struct iovec parts[PARTS] = {
      {&note, sizeof note}, {(void *)first, first_size}, {(void *)second, second_size}};
  if (!batch || sizeof note + note.size > sizeof batch->bytes - batch->size) {
    if (batch) notes_flush(batch);
    append(parts, PARTS);
    return;
  }
  for (const struct iovec *part = parts; part < parts + PARTS; part++) {
    if (part->iov_len) memcpy(batch->bytes + batch->size, part->iov_base, part->iov_len);
    batch->size += part->iov_len;
  }
}

void note_text(struct note_batch *batch, enum note_kind kind, const char *text) {
  note_parts(batch, kind, text, strlen(text), NULL, 0);
}

void note_number(struct note_batch *batch, enum note_kind kind, uint64_t number) {
  note_parts(batch, kind, &number, sizeof number, NULL, 0);
}

void note_list(struct note_batch *batch, enum note_kind kind, char **list) {
  size_t size = 0;
  for (char **text = list; *text; text++)
    size += strlen(*text) + 1;
  char *joined = raw_pages(size + 1), *end = joined;
  if (!joined) return;
  for (char **text = list; *text; text++)
    end = stpcpy(end, *text) + 1;
  note_parts(batch, kind, joined, size, NULL, 0);
  munmap(joined, size + 1);
}

bool notes_end_with(enum note_kind kind, uint64_t number) {
  struct {
    struct record_note note;
    uint64_t number;
  } last = {0};
  int fd = notes_open("/process-", notes_pid, O_RDONLY);
  if (RAW(lseek, fd, -(long)sizeof last, SEEK_END) >= 0) RAW(read, fd, &last, sizeof last);
  RAW(close, fd);
  return last.note.kind == kind && last.note.size == sizeof number && last.number == number;
}

struct timespec notes_time(void) {
  struct stat status = {0};
  int fd = notes_open("/process-", notes_pid, O_RDONLY);
  RAW(fstat, fd, &status);
  RAW(close, fd);
  return status.st_ctim;
}
