#include "runtime/record.h"

#include "protocol/record.h"
#include "runtime/base/paths.h"
#include "runtime/base/raw.h"
#include "runtime/base/variant.h"
#include "runtime/coverage/modules.h"
#include "support/tuning.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

enum { MAX_PIPE_BYTES = 1 << 20 };

static char directory[PATH_MAX];
static bool running;
static struct timespec started; /* by the clock that stamps files */

/* Opened for each use, since the program may close descriptors that it does not know. */
static int open_numbered(const char *name, uint64_t number, int flags) {
  char path[PATH_MAX] = "";
  text_add(path, sizeof path, directory);
  text_add(path, sizeof path, name);
  text_add_number(path, sizeof path, number);
  return raw_open(path, flags | O_CREAT);
}

static long own_pid; /* a forked child's notes belong to the program that forked it */

static void note_parts(enum note_kind kind, const void *first, size_t first_size,
                       const void *second, size_t second_size) {
  struct record_note note = {kind, first_size + second_size};
  struct iovec parts[] = {
      {&note, sizeof note}, {(void *)first, first_size}, {(void *)second, second_size}};
  int fd = open_numbered("/process-", own_pid, O_WRONLY | O_APPEND);
  RAW(writev, fd, parts, 3);
  RAW(close, fd);
}

static void note_text(enum note_kind kind, const char *text) {
  note_parts(kind, text, strlen(text), NULL, 0);
}

static void note_list(enum note_kind kind, char **list) {
  size_t size = 0;
  for (char **text = list; *text; text++)
    size += strlen(*text) + 1;
  char *joined = raw_pages(size + 1), *end = joined;
  if (!joined) return;
  for (char **text = list; *text; text++)
    end = stpcpy(end, *text) + 1;
  note_parts(kind, joined, size, NULL, 0);
  munmap(joined, size + 1);
}

static long read_about(long pid, const char *name, char *buffer, size_t capacity) {
  char path[64] = "/proc/";
  text_add_number(path, sizeof path, pid);
  text_add(path, sizeof path, name);
  return raw_read_file(path, buffer, capacity);
}

static long parent_of(long pid) {
  char status[512];
  const char *name_end = NULL;
  if (read_about(pid, "/stat", status, sizeof status) > 0) name_end = strrchr(status, ')');
  return name_end ? strtol(name_end + sizeof ") S", NULL, 10) : 0;
}

static void note_ancestor(long engine) {
  long pid = own_pid, parent = parent_of(pid);
  for (long above = 0; parent > 1 && (above = parent_of(parent)) != engine; parent = above)
    pid = parent;
  char arguments[1 << 14];
  long size = parent > 1 ? read_about(pid, "/cmdline", arguments, sizeof arguments) : 0;
  if (size > 0) note_parts(NOTE_ANCESTOR, arguments, size, NULL, 0);
}

void record_start(const char *setting, char **argv, char **environment) {
  if (!setting) return;
  char *colon = NULL, path[PATH_MAX] = "";
  long engine = strtol(setting, &colon, 10);
  if (*colon != ':' || !text_add(directory, sizeof directory, colon + 1)) return;
  own_pid = RAW(getpid);
  RAW(readlink, "/proc/self/exe", path, sizeof path - 1);
  note_text(NOTE_PROGRAM, path);
  note_list(NOTE_ARGUMENTS, argv);
  note_list(NOTE_ENVIRONMENT, environment);
  if (RAW(getcwd, path, sizeof path) > 0) note_text(NOTE_DIRECTORY, path);
  note_parts(NOTE_TIME, &(uint64_t){raw_nanoseconds(CLOCK_MONOTONIC)}, sizeof(uint64_t), NULL, 0);
  note_ancestor(engine);
}

/* Notes `size` bytes of a descriptor: a file's from `offset`, or a pipe's if that is negative. */
static void note_content(enum note_kind kind, const char *path, int fd, off_t offset, size_t size) {
  char *content = raw_pages(size + 1);
  if (!content) return;
  long got = offset < 0 ? RAW(read, fd, content, size) : RAW(pread64, fd, content, size, offset);
  if (got == (long)size) note_parts(kind, path, path ? strlen(path) + 1 : 0, content, size);
  munmap(content, size + 1);
}

/* How much a pipe holds once its writers have gone; -1 if they neither go nor write. */
static int await_writers(int fd) {
  int held = 0;
  for (int idle_ms = 0; idle_ms < RUNTIME_PIPE_IDLE_MS; idle_ms += RUNTIME_PIPE_POLL_MS) {
    struct pollfd watched = {.fd = fd};
    int before = held;
    RAW(poll, &watched, 1, RUNTIME_PIPE_POLL_MS);
    RAW(ioctl, fd, FIONREAD, &held);
    if (watched.revents & POLLHUP) return held;
    if (held > before) idle_ms = 0;
  }
  return -1;
}

/* A pipe is copied with tee(), which leaves its content for whoever reads it next. */
static void note_piped_stdin(void) {
  int copy[2] = {-1, -1};
  RAW(fcntl, 0, F_SETPIPE_SZ, MAX_PIPE_BYTES);
  int size = await_writers(0);
  RAW(pipe2, copy, O_CLOEXEC);
  RAW(fcntl, copy[1], F_SETPIPE_SZ, MAX_PIPE_BYTES);
  if (size > 0 && RAW(tee, 0, copy[1], size, SPLICE_F_NONBLOCK) == size)
    note_content(NOTE_STDIN, NULL, copy[0], -1, size);
  else if (size != 0)
    note_text(NOTE_STDIN_ENDLESS, "");
  RAW(close, copy[0]);
  RAW(close, copy[1]);
}

static void note_stdin(void) {
  struct stat status = {0};
  RAW(fstat, 0, &status);
  if (S_ISFIFO(status.st_mode)) note_piped_stdin();
  if (!S_ISREG(status.st_mode)) return;
  off_t offset = RAW(lseek, 0, 0, SEEK_CUR), size = status.st_size - offset;
  if (size > INPUT_MAX_BYTES)
    note_text(NOTE_STDIN_ENDLESS, "");
  else if (offset >= 0 && size > 0)
    note_content(NOTE_STDIN, NULL, 0, offset, size);
}

static void note_module(struct module *module) {
  int fd = open_numbered("/module-", module->id, O_WRONLY | O_EXCL);
  if (fd < 0) return;
  struct module_header header;
  struct iovec parts[MODULE_PARTS];
  module_describe(module, &header, parts);
  RAW(writev, fd, parts, MODULE_PARTS);
  RAW(close, fd);
}

void record_run(void) {
  if (!directory[0]) return;
  const char *root = variant_project_root();
  note_text(NOTE_ROOT, root ? root : "");
  if (root) note_stdin();
  struct stat notes = {0};
  int fd = open_numbered("/process-", own_pid, O_RDONLY);
  RAW(fstat, fd, &notes);
  RAW(close, fd);
  started = notes.st_ctim;
  running = root;
  modules_enable(note_module);
}

static bool is_later(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

void record_open(int fd, int flags) {
  if (!running || fd < 0) return;
  struct stat status = {0};
  char path[PATH_MAX] = "";
  RAW(fstat, fd, &status);
  RAW(readlink, fd_path(fd).text, path, sizeof path - 1);
  const char *coverage = getenv("GCOV_PREFIX");
  if (!S_ISREG(status.st_mode) || paths_is_system(path) ||
      (coverage && paths_below(coverage, path)))
    return;
  if (flags & O_TRUNC || (flags & O_CREAT && status.st_size == 0) ||
      is_later(status.st_ctim, started))
    note_text(NOTE_WRITTEN, path);
  else if ((flags & O_ACCMODE) != O_WRONLY && status.st_size <= INPUT_MAX_BYTES)
    note_content(NOTE_FILE, path, fd, 0, status.st_size);
}

/* The runtime is initialised first, so this runs last. */
__attribute__((destructor)) static void note_hits(void) {
  if (!directory[0]) return;
  running = false;
  for (const struct module *module = modules_first(); module; module = module->next) {
    int fd = open_numbered("/hits-", module->id, O_RDWR);
    size_t size = module->counter_count;
    uint8_t *hits = MAP_FAILED;
    if (size && RAW(fallocate, fd, 0, 0, size) != -ENOSPC && RAW(ftruncate, fd, size) == 0)
      hits = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    RAW(close, fd);
    if (hits == MAP_FAILED) continue;
    for (size_t i = 0; i < size; i++)
      if (module->counters[i]) hits[i] = 1;
    munmap(hits, size);
  }
}
