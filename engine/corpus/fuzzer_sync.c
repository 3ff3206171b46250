#include "engine/corpus/fuzzer_sync.h"

#include "protocol/input.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define OWN_QUEUE "symtest/queue"

struct partner {
  char *directory;
  bool is_afl;
  uint64_t next_id;      /* in our queue */
  size_t given;          /* how many of our candidates it has been given */
  struct table contents; /* that it has */
  time_t written_at;     /* of our last file, until the directory has been touched */
  int error;             /* of the first write that failed */
};

struct fuzzer_sync {
  VEC(struct partner) partners;
  VEC(const struct bytes *) given;
  struct table files, contents; /* that we have read, or made */
};

struct polling {
  struct fuzzer_sync *sync;
  struct partner *partner;
  void (*take)(const struct bytes *, void *context);
  void *context;
};

char *fuzzer_sync_check(const strings_t *directories) {
  VEC_EACH (directory, directories)
    if (!directory_make(*directory) || access(*directory, R_OK | W_OK | X_OK) != 0)
      return xformat("cannot use %s for --corpus: %s", *directory, strerror(errno));
  return NULL;
}

struct fuzzer_sync *fuzzer_sync_open(const strings_t *directories) {
  struct fuzzer_sync *sync = xcalloc(1, sizeof *sync);
  VEC_EACH (directory, directories)
    VEC_PUSH(&sync->partners, (struct partner){.directory = path_absolute(NULL, *directory)});
  return sync;
}

void fuzzer_sync_close(struct fuzzer_sync *sync, strings_t *warnings) {
  VEC_EACH (partner, &sync->partners) {
    if (partner->error)
      strings_addf(warnings, "cannot add to the corpus %s: %s", partner->directory,
                   strerror(partner->error));
    table_free(&partner->contents);
    free(partner->directory);
  }
  VEC_FREE(&sync->partners);
  VEC_FREE(&sync->given);
  table_free(&sync->files);
  table_free(&sync->contents);
  free(sync);
}

/* A file that is still being written will have another size next time, and is then read again. */
static uint64_t hash_file(const char *path, size_t size) { return hash_text(path, size); }

/* The file has no name until it is whole, so a fuzzer meets no temporary one. */
static bool publish(const char *path, const struct bytes *content) {
  char *directory = path_parent(path), link[32];
  int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  free(directory);
  if (fd < 0) return file_write(path, content->data, content->size);
  snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
  errno = ENOSPC; /* the cause of a short write */
  bool done = write(fd, bytes_text(content), content->size) == (ssize_t)content->size &&
              (linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0 || errno == EEXIST);
  close(fd);
  return done;
}

static void catch_up(struct fuzzer_sync *sync, struct partner *partner) {
  while (partner->given < sync->given.count && !partner->error) {
    const struct bytes *content = sync->given.items[partner->given++];
    uint64_t hash = bytes_hash(content, 0);
    if (!content->size || !table_add(&partner->contents, hash)) continue;
    char *path = partner->is_afl ? xformat("%s/" OWN_QUEUE "/id:%06" PRIu64, partner->directory,
                                           partner->next_id++)
                                 : xformat("%s/symtest-%016" PRIx64, partner->directory, hash);
    if (!publish(path, content)) partner->error = errno;
    partner->written_at = time(NULL);
    table_add(&sync->files, hash_file(path, content->size));
    free(path);
  }
}

void fuzzer_sync_give(struct fuzzer_sync *sync, const struct bytes *content) {
  if (!sync->partners.count) return;
  table_add(&sync->contents, bytes_hash(content, 0));
  VEC_PUSH(&sync->given, content);
  VEC_EACH (partner, &sync->partners)
    catch_up(sync, partner);
}

static void read_directory(const struct polling *polling, const char *directory) {
  strings_t names = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    char *path = path_absolute(directory, *name);
    struct bytes content = {0};
    struct stat status;
    if (**name != '.' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= INPUT_MAX_BYTES &&
        table_add(&polling->sync->files, hash_file(path, status.st_size)) &&
        file_read(path, &content)) {
      uint64_t hash = bytes_hash(&content, 0);
      table_add(&polling->partner->contents, hash);
      if (table_add(&polling->sync->contents, hash)) polling->take(&content, polling->context);
    }
    bytes_free(&content);
    free(path);
  }
  strings_free(&names);
}

/* AFL++ may start after us, and has then seen nothing of ours. It reads a queue from the number
 * that it came to, so ours go on after those of an earlier run. */
static void become_afl(struct partner *partner) {
  char *queue = path_absolute(partner->directory, OWN_QUEUE);
  strings_t names = {0};
  if (!directory_make(queue) || !directory_list(queue, &names)) partner->error = errno;
  VEC_EACH (name, &names)
    if (strncmp(*name, "id:", 3) == 0 && strtoull(*name + 3, NULL, 10) >= partner->next_id)
      partner->next_id = strtoull(*name + 3, NULL, 10) + 1;
  partner->is_afl = true;
  partner->given = 0;
  table_free(&partner->contents);
  strings_free(&names);
  free(queue);
}

static void read_queues(const struct polling *polling) {
  strings_t names = {0};
  directory_list(polling->partner->directory, &names);
  VEC_EACH (name, &names) {
    char *queue = xformat("%s/%s/queue/", polling->partner->directory, *name);
    if (file_exists(queue) && !polling->partner->is_afl) become_afl(polling->partner);
    if (polling->partner->is_afl) read_directory(polling, queue);
    free(queue);
  }
  strings_free(&names);
}

/* libFuzzer lists its directory again only once that has a later time, in whole seconds. So it
 * would miss a last file from the very second in which it has looked. */
static void touch_in_a_later_second(struct partner *partner) {
  if (!partner->written_at || time(NULL) == partner->written_at) return;
  utimensat(AT_FDCWD, partner->directory, NULL, 0);
  partner->written_at = 0;
}

void fuzzer_sync_poll(struct fuzzer_sync *sync, void (*take)(const struct bytes *, void *context),
                      void *context) {
  VEC_EACH (partner, &sync->partners) {
    struct polling polling = {sync, partner, take, context};
    read_queues(&polling);
    if (!partner->is_afl) read_directory(&polling, partner->directory);
    catch_up(sync, partner);
    touch_in_a_later_second(partner);
  }
}
