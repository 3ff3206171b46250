#include "runtime/server/sources.h"

#include "runtime/paths.h"
#include "runtime/raw.h"
#include "runtime/server/run.h"
#include "runtime/server/runner.h"
#include "runtime/server/walker.h"
#include "runtime/trace/tracer.h"
#include "support/hash.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FILES = 1 << 14 };

static int holder = -1;
static struct fd_path holder_path;
static char held_name[PATH_MAX]; /* the file that the holder stands in for; empty if none */

/* The files offered so far. */
static struct offered {
  uint64_t name, key;
} *offered;
static size_t offered_count;

void sources_prepare(void) {
  holder = raw_keep((int)RAW(memfd_create, "input", MFD_CLOEXEC));
  holder_path = fd_path(holder);
}

static void hold(const struct candidate *candidate) {
  RAW(pwrite64, holder, candidate->bytes, candidate->size, 0);
  RAW(ftruncate, holder, candidate->size);
  struct stat status = {0};
  if (walker_setup->traced && RAW(fstat, holder, &status) == 0)
    tracer_label_file(status.st_dev, status.st_ino);
}

/* A file is named by its content, since a script may give it another path each time. */
static uint64_t unused_key(const void *bytes, size_t size) {
  uint64_t key = hash_bytes(bytes, size, INPUT_FILE);
  for (size_t i = 0; i < offered_count; i++)
    if (offered[i].key == key) key++;
  return key;
}

/* Offers the whole of an open file. True in a run, with the candidate in the holder. */
static bool offer_content(int fd, enum input_kind_number kind, const char *name, uint64_t *key) {
  struct stat status = {0};
  if (RAW(fstat, fd, &status) != 0 || !S_ISREG(status.st_mode)) return false;
  bool fits = status.st_size <= INPUT_MAX_BYTES;
  size_t size = fits ? status.st_size : 0;
  void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : "";
  if (kind == INPUT_FILE) RAW(close, fd);
  if (bytes == MAP_FAILED) return false;
  *key = kind == INPUT_FILE ? unused_key(bytes, size) : hash_bytes(bytes, size, kind);
  const struct candidate *candidate =
      run_offer(&(struct offer){.shape = {kind, INPUT_GROWS | INPUT_SHRINKS, 1, 0},
                                .key = *key,
                                .bytes = bytes,
                                .size = size,
                                .file = name,
                                .refusal = fits ? NULL : "larger than 4 MiB"});
  if (candidate)
    hold(candidate);
  else if (size)
    munmap(bytes, size);
  return candidate;
}

static struct offered *find_offered(uint64_t name) {
  for (size_t i = 0; i < offered_count; i++)
    if (offered[i].name == name) return &offered[i];
  return NULL;
}

static bool is_held(const char *name) {
  const char *rest = held_name[0] ? paths_below(held_name, name) : NULL;
  return rest && !*rest;
}

static bool is_regular(const char *path) {
  struct stat status = {0};
  return RAW(stat, path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *sources_reading(const char *name, const char *place) {
  if (is_held(name)) return holder_path.text;
  if (paths_is_system(name) || paths_below(walker_setup->scratch, name)) return NULL;
  if (runner_is_running() && !runner_awaits_offer()) {
    static uint64_t last_name; /* a test may look at a file's size before it opens it */
    uint64_t hash = hash_text(name, 0);
    bool is_own = paths_below(walker_setup->scratch, place); /* the test made it */
    if (hash != last_name && !is_own && is_regular(place)) runner_note_other_file();
    last_name = hash;
    return NULL;
  }
  if (!offered) offered = raw_pages(MAX_FILES * sizeof *offered);
  struct offered file = {hash_text(name, 0), 0};
  if (!offered || offered_count == MAX_FILES || find_offered(file.name)) return NULL;
  if (!is_regular(place)) return NULL;
  if (offer_content(raw_open(place, O_RDONLY), INPUT_FILE, name, &file.key)) {
    text_add(held_name, sizeof held_name, name);
    return holder_path.text;
  }
  offered[offered_count++] = file;
  return NULL;
}

void sources_replacing(const char *name) {
  if (is_held(name)) held_name[0] = 0;
  struct offered *file = runner_is_running() ? NULL : find_offered(hash_text(name, 0));
  if (file) file->name = 0;
}

static void offer_stdin(void) {
  uint64_t key = 0;
  if (!offer_content(0, INPUT_STDIN, NULL, &key)) return;
  RAW(dup2, holder, 0);
  RAW(lseek, 0, 0, SEEK_SET);
}

static void offer_argument(char **argv, int index) {
  uint8_t traits = INPUT_GROWS | INPUT_SHRINKS | INPUT_TERMINATED | INPUT_NO_ZEROS;
  const struct candidate *candidate =
      run_offer(&(struct offer){.shape = {INPUT_ARGUMENT, traits, 1, 0},
                                .key = hash_text(argv[index], index),
                                .bytes = argv[index],
                                .size = strlen(argv[index]),
                                .line = index});
  char *copy = candidate ? malloc(candidate->size + 1) : NULL;
  if (!copy) return;
  argv[index] = memcpy(copy, candidate->bytes, candidate->size + 1);
  tracer_label_memory(copy, 0, candidate->size + 1);
}

void sources_offer_at_start(int argc, char **argv) {
  run_offer(&(struct offer){.key = KEY_START});
  offer_stdin();
  for (int i = 1; i < argc; i++)
    offer_argument(argv, i);
}
