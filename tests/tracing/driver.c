/* Traces a whole program without the engine. Preload it after libsymsan-models.so.
 *
 * - TRACE_INPUT: the file whose bytes get labels.
 * - TRACE_OUTPUT: a sparse file that receives the raw `struct trace`, whole even after a crash.
 * - TRACE_NODES: the limit on nodes, if not the largest.
 * - TRACE_FIRST: sets the limits of a search's first trace of an input instead.
 * - TRACE_WINDOW: labels only a window, which starts at this percentage of the input.
 * - TRACE_CHECK: turns on the self-check and the fault queries, and prints a summary at exit. */
#include "protocol/module.h"
#include "runtime/trace/tracer.h"
#include "support/tuning.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const loss_names[] = {
#define LOSS(name, text) #name,
#include "protocol/losses.def"
#undef LOSS
};

static struct trace *trace;
static struct stat input_status;
static struct module *modules;
static uint32_t site_count;

/* Stands in for the engine, which numbers the sites. */
EXPORTED void __symsan_register(struct module *module) {
  module->first_site = site_count;
  module->next = modules;
  site_count += module->site_count;
  modules = module;
}

static struct trace *map_trace(const char *path) {
  int file = path ? open(path, O_RDWR | O_CREAT | O_TRUNC, 0644) : -1;
  if (path && (file < 0 || ftruncate(file, sizeof(struct trace)) != 0)) err(2, "%s", path);
  void *pages = mmap(NULL, sizeof(struct trace), PROT_READ | PROT_WRITE,
                     MAP_NORESERVE | (path ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS), file, 0);
  if (pages == MAP_FAILED) err(2, "mapping the trace");
  if (path) close(file);
  return pages;
}

__attribute__((constructor)) static void begin(void) {
  const char *path = getenv("TRACE_INPUT");
  if (!path) errx(2, "TRACE_INPUT is not set");
  int file = open(path, O_RDONLY);
  if (file < 0 || fstat(file, &input_status) != 0) err(2, "%s", path);
  size_t size = input_status.st_size;
  const uint8_t *input = mmap(NULL, size + 1, PROT_READ, MAP_PRIVATE, file, 0);
  if (input == MAP_FAILED) err(2, "%s", path);
  close(file);

  trace = map_trace(getenv("TRACE_OUTPUT"));
  const char *limit = getenv("TRACE_NODES");
  trace->header.node_limit = limit ? strtoul(limit, NULL, 10) : TRACE_MAX_NODES;
  if (getenv("TRACE_FIRST")) {
    trace->header.node_limit = SOLVE_FIRST_NODES;
    trace->header.site_limit = SOLVE_FIRST_SITE_NODES;
  }
  const char *window = getenv("TRACE_WINDOW");
  if (window)
    trace->header.window = (struct trace_window){size * strtoul(window, NULL, 10) / 100,
                                                 WINDOW_BYTES + WINDOW_OVERLAP};
  trace->header.self_check = trace->header.aim_faults = getenv("TRACE_CHECK") != NULL;
  if (!tracer_init()) err(2, "reserving shadow memory");
  tracer_begin(trace, input, size, size);
  tracer_label_file(input_status.st_dev, input_status.st_ino);
}

static void print_loss(const struct loss *loss) {
  const struct module *module = modules;
  while (module && loss->site - module->first_site >= module->site_count)
    module = module->next;
  const struct site *site = module ? &module->sites[loss->site - module->first_site] : NULL;
  fprintf(stderr, "lost %s %u times at %s:%u\n", loss_names[loss->cause], loss->count,
          site ? module->names + site->file : "?", site ? site->line : 0);
}

__attribute__((destructor)) static void summarise(void) {
  struct trace_header header = trace->header;
  if (!header.self_check) return;
  struct exprs exprs = {trace->nodes, header.node_count, trace->tables, header.tables_size};
  uint32_t invalid = 0;
  for (label_t label = 1; label < header.node_count; label++)
    invalid += !node_is_valid(&exprs, label, input_status.st_size);
  fprintf(stderr, "nodes %u invalid %u checked %u branches %u freezes %u full %u\n",
          header.node_count, invalid, header.checked, header.branch_count, header.freeze_count,
          header.full);
  for (uint32_t i = 0; i < header.loss_count && i < TRACE_MAX_LOSSES; i++)
    print_loss(&trace->losses[i]);
}
