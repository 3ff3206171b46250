/* The trace driver leaves a raw trace in a file, which is whole even if the program crashed. Traces
 * end at the number of nodes at which the engine's first trace of an input does. */
#include "bench/solver/record.h"

#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NODE_LIMIT = 1 << 18, TIMEOUT_MS = 5000 };

static void run(const struct recorder *recorder, char *path) {
  strings_t environment = {0};
  strings_addf(&environment, "LD_PRELOAD=%s", recorder->preload);
  strings_addf(&environment, "TRACE_INPUT=%s", path);
  strings_addf(&environment, "TRACE_OUTPUT=%s", recorder->trace);
  strings_addf(&environment, "TRACE_NODES=%d", NODE_LIMIT);
  struct bytes output = {0};
  unlink(recorder->trace);
  if (process_run(&(struct command){.argv = (char *[]){recorder->program, path, NULL},
                                    .environment = environment.items,
                                    .output = &output,
                                    .errors = &output,
                                    .timeout_ms = TIMEOUT_MS}) == PROCESS_NOT_STARTED)
    die("cannot run %s: %s", recorder->program, strerror(errno));
  bytes_free(&output);
  strings_free(&environment);
}

static void record(struct workload *workload, const struct recorder *recorder, char *path) {
  struct bytes input = {0};
  if (!file_read(path, &input)) die("cannot read %s: %s", path, strerror(errno));
  run(recorder, path);
  int file = open(recorder->trace, O_RDONLY);
  struct trace *trace =
      file < 0 ? MAP_FAILED : mmap(NULL, sizeof *trace, PROT_READ, MAP_PRIVATE, file, 0);
  if (trace == MAP_FAILED)
    die("%s left no trace of %s: %s", recorder->program, path, strerror(errno));
  close(file);
  workload_add(workload, trace, input.data, input.size);
  munmap(trace, sizeof *trace);
  bytes_free(&input);
}

void record_corpus(struct workload *workload, const struct recorder *recorder,
                   const char *directory) {
  strings_t names = {0};
  if (!directory_list(directory, &names)) die("cannot list %s: %s", directory, strerror(errno));
  VEC_EACH (name, &names) {
    char *path = xformat("%s/%s", directory, *name);
    record(workload, recorder, path);
    free(path);
  }
  strings_free(&names);
}
