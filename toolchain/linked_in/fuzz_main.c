/* The main of a program that defines LLVMFuzzerTestOneInput and no main of its own. It feeds in
 * each file named on the command line, and each file below a directory named there. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);

/* A custom mutator links to this, though it is never called here. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) {
  (void)data, (void)max_size;
  return size;
}

static _Noreturn void fail(const char *path) {
  fprintf(stderr, "%s: cannot read %s: %s\n", program_invocation_short_name, path, strerror(errno));
  exit(1);
}

/* The block has the file's exact size, so that a sanitizer sees a read past its end. */
static void feed_file(const char *path) {
  int fd = open(path, O_RDONLY);
  struct stat status;
  if (fd < 0 || fstat(fd, &status) != 0) fail(path);
  size_t size = 0, capacity = status.st_size;
  uint8_t *data = malloc(capacity);
  if (!data) fail(path);
  for (ssize_t got; size < capacity && (got = read(fd, data + size, capacity - size)); size += got)
    if (got < 0) fail(path);
  close(fd);
  LLVMFuzzerTestOneInput(data, size);
  free(data);
}

static void feed(const char *path) {
  struct dirent **entries = NULL;
  int count = scandir(path, &entries, NULL, alphasort);
  if (count < 0) feed_file(path);
  for (int i = 0; i < count; i++) {
    char *inner = NULL;
    if (asprintf(&inner, "%s/%s", path, entries[i]->d_name) < 0) fail(path);
    if (entries[i]->d_name[0] != '.') feed(inner);
    free(inner);
    free(entries[i]);
  }
  free(entries);
}

int main(int argc, char **argv) {
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  for (int i = 1; i < argc; i++)
    if (argv[i][0] != '-') feed(argv[i]); /* the others are libFuzzer's flags */
  return 0;
}
