/* Runs the probes that it is linked with. Each is traced on its seed, and the trace then has to
 * predict what the probe returns for other inputs: whenever an input meets the path's conditions,
 * the result's expression must give what the probe really returns, and that must sometimes differ
 * from the seed's result. So a probe fails if a label is wrong, and also if it is missing. */
#include "tests/tracing/probe.h"

#include "runtime/trace/state.h"
#include "runtime/trace/tracer.h"
#include "support/alloc.h"
#include "support/rng.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RANDOM_BYTES = 64, MAX_BYTES = 256, TRIALS = 3000 };

struct input {
  uint8_t bytes[MAX_BYTES];
  size_t size;
};

static const char *const fault_names[] = {"BOUNDS", "DIVISION", "OVERFLOW", "SHIFT", "ALLOCATION"};
static const char *const freeze_names[] = {"PATH", "COMMAND", "ENVIRONMENT", "FORMAT"};

static VEC(const struct probe *) probes;

/* The one probe that this process checks. */
static const struct probe *probe;
static struct input seed;
static struct trace *trace;
static struct trace_header recorded; /* the header when the traced call had returned */
static uint64_t *values;

void probe_add(const struct probe *added) { VEC_PUSH(&probes, added); }

#define FAIL(format, ...) errx(1, "%s: " format, probe->name, ##__VA_ARGS__)

static uint64_t run(const struct input *input, bool labelled) {
  int file = memfd_create("input", 0);
  struct stat status;
  if (file < 0 || write(file, input->bytes, input->size) < 0 || fstat(file, &status) != 0)
    err(2, "writing the input");
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  uint8_t *copy = xcalloc(MAX_BYTES, 1);
  memcpy(copy, input->bytes, input->size);
  if (labelled) {
    tracer_label_file(status.st_dev, status.st_ino);
    tracer_label_memory(copy, 0, input->size + 1);
  }
  __symsan_thread.waiting = 0;
  uint64_t result = probe->run(copy, path);
  if (labelled) return result; /* any call could take the result's label */
  close(file);
  free(copy);
  return result;
}

static struct exprs recorded_exprs(void) {
  return (struct exprs){trace->nodes, recorded.node_count, trace->tables, recorded.tables_size};
}

static label_t trace_seed(uint64_t *result) {
  trace = mmap(NULL, sizeof *trace, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (trace == MAP_FAILED) err(2, "mapping the trace");
  trace->header = (struct trace_header){.node_limit = TRACE_MAX_NODES,
                                        .self_check = true,
                                        .aim_faults = probe->kind == PROBE_FAULT,
                                        .spare_bytes = probe->kind == PROBE_LENGTH ? 32 : 0};
  tracer_begin(trace, seed.bytes, seed.size, seed.size + 1);
  *result = run(&seed, true);
  label_t label =
      __symsan_thread.waiting >> SLOT_RESULT & 1 ? __symsan_thread.slots[SLOT_RESULT] : 0;
  recorded = trace->header;
  values = xcalloc(recorded.node_count, sizeof *values);
  struct exprs exprs = recorded_exprs();
  for (label_t each = 1; each < exprs.count; each++)
    if (!node_is_valid(&exprs, each, seed.size + 1 + recorded.spare_bytes))
      FAIL("node %u is not valid", each);
  for (uint32_t i = 0; i < recorded.loss_count; i++)
    if (trace->losses[i].cause != LOSS_CALL) FAIL("a loss of cause %u", trace->losses[i].cause);
  return label;
}

static void evaluate(const struct input *input) {
  struct exprs exprs = recorded_exprs();
  for (label_t label = 1; label < exprs.count; label++)
    values[label] = node_evaluate(&exprs, label, values, input->bytes, input->size);
}

/* How many of the branches the evaluated input gets past. */
static uint32_t followed_branches(void) {
  uint32_t count = 0;
  for (; count < recorded.branch_count; count++) {
    const struct branch *branch = &trace->branches[count];
    bool constrains = branch->kind == BRANCH_IF || branch->kind == BRANCH_VALUE;
    if (constrains && values[branch->label] != trace->nodes[branch->label].value) break;
  }
  return count;
}

static uint8_t random_byte(struct rng *rng, bool is_text) {
  static const char likely[] = "0123456789-aeAEx, \n";
  static const uint8_t extremes[] = {0, 1, 0x7f, 0x80, 0xff};
  switch (rng_below(rng, 3)) {
  case 0:
    return is_text + rng_below(rng, 256 - is_text);
  case 1:
    return seed.bytes[rng_below(rng, seed.size)];
  default:
    return is_text ? likely[rng_below(rng, sizeof likely - 1)]
                   : extremes[rng_below(rng, sizeof extremes)];
  }
}

static struct input mutate(struct rng *rng) {
  struct input input = seed;
  if (probe->kind == PROBE_LENGTH) {
    input.size = rng_below(rng, 2 * seed.size + 1);
    for (size_t i = seed.size; i < input.size; i++)
      input.bytes[i] = seed.bytes[rng_below(rng, seed.size)];
    return input;
  }
  uint64_t changes = probe->kind == PROBE_BYTES ? 1U << rng_below(rng, 8) : 1 + rng_below(rng, 2);
  while (changes--)
    input.bytes[rng_below(rng, input.size)] = random_byte(rng, probe->kind == PROBE_TEXT);
  return input;
}

static void check_predictions(label_t label, uint64_t seed_result, struct rng *rng) {
  if (!label) FAIL("the result has no label");
  bool varies = false;
  for (unsigned trial = 0; trial < TRIALS; trial++) {
    struct input input = trial ? mutate(rng) : seed;
    evaluate(&input);
    if (followed_branches() < recorded.branch_count) continue;
    uint64_t actual = run(&input, false);
    if (values[label] != actual)
      FAIL("predicted %#lx, not %#lx, in trial %u: \"%.*s\"", values[label], actual, trial,
           probe->seed ? (int)input.size : 0, input.bytes);
    varies |= actual != seed_result;
  }
  if (!varies) FAIL("the path allows no other result");
}

static struct input input_of_number(uint32_t number) {
  struct input input = {.size = sizeof number};
  memcpy(input.bytes, &number, sizeof number);
  return input;
}

static bool predicts_fault(uint32_t number) {
  struct input input = input_of_number(number);
  evaluate(&input);
  for (uint32_t i = followed_branches(); i--;) {
    const struct branch *branch = &trace->branches[i];
    if (branch->kind == BRANCH_FAULT && values[branch->label] &&
        strcmp(fault_names[branch->fault], probe->wanted) == 0)
      return true;
  }
  return false;
}

static void check_freeze(void) {
  const struct freeze *freeze = trace->freezes;
  if (recorded.freeze_count != 1) FAIL("%u ranges are frozen", recorded.freeze_count);
  if (freeze->offset != probe->numbers[0] || freeze->size != probe->numbers[1] ||
      strcmp(freeze_names[freeze->reason], probe->wanted) != 0)
    FAIL("%u bytes from %u are frozen as a %s", freeze->size, freeze->offset,
         freeze_names[freeze->reason]);
}

static void check_probe(void) {
  struct rng rng = {1};
  if (probe->kind == PROBE_FAULT)
    seed = input_of_number(probe->numbers[0]);
  else
    for (size_t size = probe->seed ? strlen(probe->seed) : RANDOM_BYTES; seed.size < size;
         seed.size++)
      seed.bytes[seed.size] = probe->seed ? (uint8_t)probe->seed[seed.size] : rng_below(&rng, 256);
  uint64_t result;
  label_t label = trace_seed(&result);
  if (probe->kind == PROBE_FREEZE) {
    check_freeze();
  } else if (probe->kind == PROBE_FAULT) {
    if (predicts_fault(probe->numbers[1])) FAIL("a fault is predicted for the safe input");
    if (!predicts_fault(probe->numbers[2])) FAIL("no fault is predicted for the trigger");
  } else {
    check_predictions(label, result, &rng);
  }
}

int main(void) {
  if (!tracer_init()) err(2, "reserving shadow memory");
  size_t passed = 0;
  VEC_EACH (each, &probes) {
    probe = *each;
    pid_t child = fork();
    if (child == 0) {
      check_probe();
      _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) err(2, "starting a probe");
    if (WIFSIGNALED(status)) warnx("%s: %s", probe->name, strsignal(WTERMSIG(status)));
    passed += status == 0;
  }
  printf("%zu of %zu probes passed\n", passed, probes.count);
  return passed == probes.count && passed ? 0 : 1;
}
