#include "runtime/record.h"

#include "protocol/record.h"
#include "protocol/variant_note.h"
#include "runtime/base/paths.h"
#include "runtime/base/raw.h"
#include "runtime/base/variant.h"
#include "runtime/boundary/boundary.h"
#include "runtime/coverage/modules.h"
#include "runtime/record_notes.h"
#include "support/hash.h"
#include "support/tuning.h"

#include <link.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_PIPE_BYTES = 1 << 20, MAX_COMMAND_BYTES = 1 << 16, REMEMBERED_LOOKUPS = 251 };
enum { REMEMBERED_CALLEES = 1 << 16 };

static char directory[PATH_MAX], gcov_directory[PATH_MAX];
static long engine;
static bool running;
static struct timespec started; /* by the clock that stamps files */

static long own_pid; /* a forked child's notes belong to the program that forked it */

struct proc_path {
  char text[64];
};

static struct proc_path proc_path(long pid, const char *name) {
  struct proc_path path = {"/proc/"};
  text_add_number(path.text, sizeof path.text, pid);
  text_add(path.text, sizeof path.text, name);
  return path;
}

static struct proc_path descriptor_path(long pid, uint64_t fd) {
  struct proc_path path = proc_path(pid, "/fd/");
  text_add_number(path.text, sizeof path.text, fd);
  return path;
}

/* "" if it is no link. */
static void read_link(const char *link, char target[static PATH_MAX]) {
  long size = RAW(readlink, link, target, PATH_MAX - 1);
  target[size > 0 ? size : 0] = 0;
}

static long parent_of(long pid) {
  char status[512];
  const char *name_end = NULL;
  if (raw_read_file(proc_path(pid, "/stat").text, status, sizeof status) > 0)
    name_end = strrchr(status, ')');
  return name_end ? strtol(name_end + sizeof ") S", NULL, 10) : 0;
}

static void note_ancestors(struct note_batch *batch) {
  char *text = raw_pages(MAX_COMMAND_BYTES);
  if (!text) return;
  for (long pid = own_pid; pid > 0 && pid != engine;
       pid = pid == own_pid ? RAW(getppid) : parent_of(pid)) {
    *text = 0;
    text_add_number(text, MAX_COMMAND_BYTES, pid);
    char *end = text + strlen(text) + 1;
    read_link(proc_path(pid, "/cwd").text, end);
    end += strlen(end) + 1;
    long size = raw_read_file(proc_path(pid, "/cmdline").text, end, text + MAX_COMMAND_BYTES - end);
    note_parts(batch, NOTE_ANCESTOR, text, end - text, end, size > 0 ? size : 0);
  }
  munmap(text, MAX_COMMAND_BYTES);
}

static bool take_setting(const char *setting) {
  char *colon = NULL;
  engine = strtol(setting, &colon, 10);
  return *colon == ':' && text_add(directory, sizeof directory, colon + 1);
}

static bool find_engine_among_ancestors(void) {
  for (engine = RAW(getppid); engine > 0; engine = parent_of(engine)) {
    char path[PATH_MAX];
    read_link(descriptor_path(engine, RECORD_FD).text, path);
    const char *name = strrchr(path, '/');
    if (name && strcmp(name, RECORD_DIRECTORY) == 0)
      return text_add(directory, sizeof directory, path);
  }
  return false;
}

/* Does what SYMSAN_TWIN would have done, and leaves the environment as the test made it. */
static void become_coverage_variant(char **argv, char **environment) {
  struct variant_note note;
  if (!getenv("SYMSAN_TWIN") && variant_note_of_program(&note) &&
      strcmp(note.variant, variant_key(VARIANT_COVERAGE)) != 0) {
    variant_await(note.paths[VARIANT_COVERAGE], environment);
    RAW(execve, note.paths[VARIANT_COVERAGE], argv, environment);
  }
}

static void note_start(char **argv, char **environment) {
  struct note_batch batch = {0};
  char path[PATH_MAX];
  struct stat program = {0};
  read_link("/proc/self/exe", path);
  RAW(stat, "/proc/self/exe", &program);
  note_text(&batch, NOTE_PROGRAM, path);
  note_list(&batch, NOTE_ARGUMENTS, argv);
  note_list(&batch, NOTE_ENVIRONMENT, environment);
  if (RAW(getcwd, path, sizeof path) > 0) note_text(&batch, NOTE_DIRECTORY, path);
  note_number(&batch, NOTE_TIME, raw_nanoseconds(CLOCK_MONOTONIC));
  note_parts(&batch, NOTE_VERSION, &FILE_VERSION(program), sizeof(struct file_version), NULL, 0);
  note_ancestors(&batch);
  note_number(&batch, NOTE_STARTED, own_pid);
  notes_flush(&batch);
}

void record_start(const char *setting, char **argv, char **environment) {
  if (!(setting ? take_setting(setting) : find_engine_among_ancestors())) return;
  text_add(gcov_directory, sizeof gcov_directory, directory);
  text_add(gcov_directory, sizeof gcov_directory, RECORD_GCOV_SUFFIX);
  own_pid = RAW(getpid);
  notes_begin(directory, own_pid);
  if (!notes_end_with(NOTE_STARTED, own_pid)) note_start(argv, environment);
  become_coverage_variant(argv, environment);
}

/* Notes `size` bytes of a descriptor: a file's from `offset`, or a pipe's if that is negative. */
static void note_content(enum note_kind kind, const char *path, int fd, off_t offset, size_t size) {
  char *content = raw_pages(size + 1);
  if (!content) return;
  long got = offset < 0 ? RAW(read, fd, content, size) : RAW(pread64, fd, content, size, offset);
  if (got == (long)size) note_parts(NULL, kind, path, path ? strlen(path) + 1 : 0, content, size);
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
    note_text(NULL, NOTE_STDIN_ENDLESS, "");
  RAW(close, copy[0]);
  RAW(close, copy[1]);
}

/* Whether another process's descriptor, or another of ours, is open on that file. */
static bool is_open_as(const struct stat *file, long pid, uint64_t fd) {
  struct stat other = {0};
  return RAW(stat, descriptor_path(pid, fd).text, &other) == 0 && other.st_dev == file->st_dev &&
         other.st_ino == file->st_ino;
}

/* What the engine's own caller left open is no doing of the test. */
static void note_if_inherited(int descriptors, const char *name, void *context) {
  (void)descriptors, (void)context;
  int fd = (int)text_take_number(&name);
  struct stat status = {0};
  char path[PATH_MAX];
  if (fd <= 2 || RAW(fstat, fd, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
      (RAW(fcntl, fd, F_GETFL) & O_ACCMODE) != O_RDONLY || is_open_as(&status, engine, fd))
    return;
  read_link(fd_path(fd).text, path);
  if (!paths_is_system(path)) note_text(NULL, NOTE_INHERITED, path);
}

static void note_inherited_files(void) {
  int descriptors = raw_open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
  raw_list(descriptors, note_if_inherited, NULL);
  RAW(close, descriptors);
}

static void note_stdin(void) {
  struct stat status = {0};
  RAW(fstat, 0, &status);
  if (S_ISFIFO(status.st_mode)) note_piped_stdin();
  if (S_ISSOCK(status.st_mode)) note_text(NULL, NOTE_PIPE, "standard input");
  if (!S_ISREG(status.st_mode)) return;
  off_t offset = RAW(lseek, 0, 0, SEEK_CUR), size = status.st_size - offset;
  if (size > INPUT_MAX_BYTES)
    note_text(NULL, NOTE_STDIN_ENDLESS, "");
  else if (offset >= 0 && size > 0)
    note_content(NOTE_STDIN, NULL, 0, offset, size);
}

static void note_module(struct module *module) {
  int fd = notes_open("/module-", module->id, O_WRONLY | O_EXCL);
  if (fd < 0) return;
  struct module_header header;
  struct iovec parts[MODULE_PARTS];
  module_describe(module, &header, parts);
  RAW(writev, fd, parts, MODULE_PARTS);
  RAW(close, fd);
}

static _Atomic uint64_t literals_used; /* the sum of their keys */
static atomic_bool ends_with_literal;

static const struct candidate *count_literal(const struct reached_input *literal) {
  literals_used += literal->key;
  ends_with_literal = true;
  return NULL;
}

/* Each is written when it is first called, since a test that crashes has called it too. */
static void note_callee(uint32_t callee) {
  static _Atomic uint32_t noted[REMEMBERED_CALLEES]; /* a hash table, where 0 is free */
  for (uint32_t i = 0; callee && i < REMEMBERED_CALLEES; i++) {
    _Atomic uint32_t *slot = &noted[(callee + i) % REMEMBERED_CALLEES];
    uint32_t known = *slot;
    if (known == callee) return;
    if (known || !atomic_compare_exchange_strong(slot, &known, callee)) continue;
    note_number(NULL, NOTE_CALLEE, callee);
    return;
  }
}

void record_run(void) {
  if (!directory[0]) return;
  const char *root = variant_project_root();
  note_text(NULL, NOTE_ROOT, root ? root : "");
  if (root) note_stdin();
  if (root) note_inherited_files();
  started = notes_time();
  running = root;
  modules_enable(note_module);
  if (notes_have(RECORD_SWITCHES)) modules_use_switches();
  if (root)
    boundary_enable(
        (struct boundary_callbacks){.announce = count_literal, .note_callee = note_callee});
}

static bool is_later(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

void record_open(int fd, int flags) {
  if (!running || fd < 0) return;
  struct stat status = {0};
  char path[PATH_MAX];
  RAW(fstat, fd, &status);
  read_link(fd_path(fd).text, path);
  bool reads = (flags & O_ACCMODE) != O_WRONLY;
  if (S_ISFIFO(status.st_mode) && reads && !is_open_as(&status, own_pid, 0))
    note_text(NULL, NOTE_PIPE, *path == '/' ? path : "/dev/fd/N");
  const char *coverage = getenv("GCOV_PREFIX");
  if (!S_ISREG(status.st_mode) || paths_is_system(path) ||
      (coverage && paths_below(coverage, path)))
    return;
  if (reads) ends_with_literal = false;
  if (flags & O_TRUNC || (flags & O_CREAT && status.st_size == 0) ||
      is_later(status.st_ctim, started))
    note_text(NULL, NOTE_WRITTEN, path);
  else if (reads && status.st_size <= INPUT_MAX_BYTES)
    note_content(NOTE_FILE, path, fd, 0, status.st_size);
  else if (reads)
    note_parts(NULL, NOTE_LARGE_FILE, path, strlen(path) + 1, &FILE_VERSION(status),
               sizeof(struct file_version));
}

/* A temporary name is a path, and what counts about any path is the content that is read there. */
static bool is_path(const char *value) {
  return *value == '/' || strncmp(value, "./", 2) == 0 || RAW(access, value, F_OK) == 0;
}

char *record_lookup(const char *name, char *value) {
  static _Atomic uint64_t noted[REMEMBERED_LOOKUPS]; /* a program may ask in its inner loop */
  if (!directory[0]) return value;
  if (!value) return strcmp(name, "GCOV_PREFIX") == 0 ? gcov_directory : NULL;
  uint64_t hash = hash_text(name, 0);
  if (running && atomic_exchange(&noted[hash % REMEMBERED_LOOKUPS], hash) != hash &&
      !is_path(value))
    note_text(NULL, NOTE_LOOKUP, name);
  return value;
}

static uint64_t hash_behaviour(void) {
  uint64_t sum = literals_used;
  for (const struct module *module = modules_first(); module; module = module->next)
    for (size_t i = 0; i < module->counter_count; i++)
      if (module->counters[i]) sum += hash_number(i, module->id);
  return sum;
}

static int note_loaded(struct dl_phdr_info *object, size_t size, void *batch) {
  (void)size;
  char program[PATH_MAX];
  if (!*object->dlpi_name) read_link("/proc/self/exe", program);
  note_text(batch, NOTE_LOADED, *object->dlpi_name ? object->dlpi_name : program);
  return 0;
}

/* Most processes add nothing, and then leave the file as it is, which costs far less. */
static void note_hits(const struct module *module) {
  size_t size = module->switch_count ? module->site_count : module->counter_count;
  if (!size) return;
  int fd = notes_open("/hits-", module->id, O_RDWR);
  uint8_t *hits = MAP_FAILED;
  if (RAW(lseek, fd, 0, SEEK_END) == (long)size ||
      (RAW(fallocate, fd, 0, 0, size) != -ENOSPC && RAW(ftruncate, fd, size) == 0))
    hits = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  RAW(close, fd);
  if (hits == MAP_FAILED) return;
  uint8_t *switches = hits + size - module->switch_count;
  for (size_t i = 0; i < module->counter_count; i++)
    if (module->counters[i] && !hits[i]) hits[i] = 1;
  for (size_t i = 0; i < module->switch_count; i++)
    if (module->met[i] && !switches[i]) switches[i] = 1;
  munmap(hits, size);
}

/* The runtime is initialised first, so this runs last. */
__attribute__((destructor)) static void note_end(void) {
  if (!directory[0]) return;
  running = false;
  static struct note_batch batch; /* the thread that exits may have a small stack */
  note_number(&batch, NOTE_BEHAVIOUR, hash_behaviour());
  /* In a child, another thread of its parent may have held the loader's lock at the fork. */
  if (RAW(getpid) == own_pid) dl_iterate_phdr(note_loaded, &batch);
  if (ends_with_literal) note_number(&batch, NOTE_LITERALS, literals_used);
  note_number(&batch, NOTE_END, raw_nanoseconds(CLOCK_MONOTONIC));
  notes_flush(&batch);
  for (const struct module *module = modules_first(); module; module = module->next)
    note_hits(module);
}
