#include "runtime/server/process_inputs.h"

#include "runtime/base/paths.h"
#include "runtime/base/raw.h"
#include "runtime/server/candidate_file.h"
#include "runtime/server/connection.h"
#include "runtime/server/fork_point.h"
#include "runtime/server/runner.h"
#include "runtime/trace/tracer.h"
#include "support/hash.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FILES = 1 << 14 };

static char replaced_name[PATH_MAX]; /* the file that the candidate replaces; empty if none */

/* The files announced so far. */
static struct announced_file {
  uint64_t name, key;
} *announced;
static size_t announced_count;

/* A file's key comes from its content, since a script may give it another path each time. */
static uint64_t unused_key(const void *bytes, size_t size) {
  uint64_t key = hash_bytes(bytes, size, INPUT_FILE);
  for (size_t i = 0; i < announced_count; i++)
    if (announced[i].key == key) key++;
  return key;
}

/* Announces the whole of an open file. True in a run, with the candidate in the candidate file. */
static bool announce_content(int fd, enum input_kind_number kind, const char *name, uint64_t *key) {
  struct stat status = {0};
  if (RAW(fstat, fd, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  bool fits = status.st_size <= INPUT_MAX_BYTES;
  size_t size = fits ? status.st_size : 0;
  void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
  if (kind == INPUT_FILE) RAW(close, fd);
  const char *refusal = !fits                          ? "larger than 4 MiB"
                        : bytes == MAP_FAILED          ? "it cannot be mapped into memory"
                        : announced_count == MAX_FILES ? "its test reads more than 16,384 files"
                                                       : NULL;
  if (bytes == MAP_FAILED) bytes = "", size = 0;
  *key = kind == INPUT_FILE ? unused_key(bytes, size) : hash_bytes(bytes, size, kind);
  if (announced_count == MAX_FILES) *key = hash_text(name, *key);
  const struct candidate *candidate = fork_point_announce(
      &(struct reached_input){.shape = {kind, INPUT_GROWS | INPUT_SHRINKS, 1, 0},
                              .key = *key,
                              .bytes = bytes,
                              .size = size,
                              .file = name,
                              .refusal = refusal});
  if (candidate)
    candidate_file_write(candidate);
  else if (size)
    munmap(bytes, size);
  return candidate;
}

static struct announced_file *find_announced(uint64_t name) {
  for (size_t i = 0; i < announced_count; i++)
    if (announced[i].name == name) return &announced[i];
  return NULL;
}

static bool is_replaced(const char *name) {
  const char *rest = replaced_name[0] ? paths_below(replaced_name, name) : NULL;
  return rest && !*rest;
}

static bool is_regular(const char *path) {
  struct stat status = {0};
  return RAW(stat, path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *process_inputs_reading(const char *name, const char *place) {
  if (is_replaced(name)) return candidate_file_path();
  if (paths_is_system(name) || paths_below(connection_setup->scratch, name)) return NULL;
  if (runner_is_running() && !runner_awaits_input()) {
    static uint64_t last_name; /* a test may look at a file's size before it opens it */
    uint64_t hash = hash_text(name, 0);
    bool is_own = paths_below(connection_setup->scratch, place); /* the test made it */
    if (hash != last_name && !is_own && is_regular(place)) runner_note_other_file();
    last_name = hash;
    return NULL;
  }
  if (!announced) announced = raw_pages(MAX_FILES * sizeof *announced);
  struct announced_file file = {hash_text(name, 0), 0};
  if (!announced || find_announced(file.name)) return NULL;
  if (!is_regular(place)) return NULL;
  if (announce_content(raw_open(place, O_RDONLY), INPUT_FILE, name, &file.key)) {
    text_add(replaced_name, sizeof replaced_name, name);
    return candidate_file_path();
  }
  if (announced_count < MAX_FILES) announced[announced_count++] = file;
  return NULL;
}

void process_inputs_replacing(const char *name) {
  if (is_replaced(name)) replaced_name[0] = 0;
  struct announced_file *file = runner_is_running() ? NULL : find_announced(hash_text(name, 0));
  if (file) file->name = 0;
}

static void announce_stdin(void) {
  uint64_t key = 0;
  if (!announce_content(0, INPUT_STDIN, NULL, &key)) return;
  RAW(dup2, candidate_file_fd(), 0);
  RAW(lseek, 0, 0, SEEK_SET);
}

static void announce_argument(char **argv, int index) {
  uint8_t traits = INPUT_GROWS | INPUT_SHRINKS | INPUT_TERMINATED | INPUT_NO_ZEROS;
  const struct candidate *candidate =
      fork_point_announce(&(struct reached_input){.shape = {INPUT_ARGUMENT, traits, 1, 0},
                                                  .key = hash_text(argv[index], index),
                                                  .bytes = argv[index],
                                                  .size = strlen(argv[index]),
                                                  .line = index});
  char *copy = candidate ? malloc(candidate->size + 1) : NULL;
  if (!copy) return;
  argv[index] = memcpy(copy, candidate->bytes, candidate->size + 1);
  tracer_label_memory(copy, 0, candidate->size + 1);
}

void process_inputs_at_start(int argc, char **argv) {
  fork_point_announce(&(struct reached_input){.key = KEY_START});
  announce_stdin();
  for (int i = 1; i < argc; i++)
    announce_argument(argv, i);
}
