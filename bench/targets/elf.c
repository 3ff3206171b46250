/* Runs `readelf -a`, whose main is compiled as readelf_main. The fuzzers hand it a file in memory;
 * with FROM_FILE it takes the files that are named. */
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#undef main

int readelf_main(int argc, char **argv);

static void show(char *path) {
  optind = 0;
  readelf_main(3, (char *[]){"readelf", "-a", path, NULL});
}

#ifdef FROM_FILE
int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    show(argv[i]);
  return 0;
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static char path[32];
  static int file;
  if (!file) snprintf(path, sizeof path, "/proc/self/fd/%d", file = memfd_create("input", 0));
  if (pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0) show(path);
  return 0;
}
#endif
