#include "engine/discover/probe.h"

#include "support/hash.h"
#include "support/table.h"

enum {
  QUIET_CALLS = 200,  /* with no work on a literal, after which it is taken to be done with */
  SPARE_CALLS = 64,   /* that a changed run may make beyond twice the original's */
  SEQUENCE_CALLS = 4, /* later calls of the reader that show a table or list of cases */
  PIN_NODES = 64,     /* the size of condition in which to look for a sentinel */
  SEQUENCE_FILES = 3,
  LITERAL_COST_PER_SECOND = 5000000, /* of --run-timeout */
  FILE_SENTINELS =
      2, /* in a file only the last are pinned: the rest are lines that the test skips */
  PROBE_NODES = 1 << 20,
};

struct probe {
  const struct workspace *workspace;
  struct input *input;
  struct trace_copy *trace;
  struct run run;
  uint8_t *pinned; /* for each byte of the original */
  bool reached;
  uint32_t reader, last_active; /* calls */
};

static bool is_from_source(const struct input *input) { return input->shape.kind >= INPUT_LITERAL; }

/* Test code that the optimiser inlined into the library is still test code, and the reverse. */
static bool is_in_library(const struct probe *probe, const struct branch *branch) {
  const struct site_info *site =
      sites_at(probe->workspace->sites[VARIANT_INSTRUMENTED], branch->site);
  return !branch->in_test && (!site || site->role == ROLE_LIBRARY || site->role == ROLE_SYSTEM);
}

/* For each node, whether it depends on the input's bytes and not only on its length. */
static bool *find_byte_users(const struct exprs *exprs) {
  bool *uses = xcalloc(exprs->count, sizeof *uses);
  for (label_t label = 1; label < exprs->count; label++) {
    const struct node *node = &exprs->nodes[label];
    uses[label] = node->op == OP_INPUT;
    for (unsigned i = 0; i < op_table[node->op].operands && i < COUNT_OF(node->arg); i++)
      uses[label] |= uses[node->arg[i]];
  }
  return uses;
}

static bool reads_terminator(const struct probe *probe) {
  const struct exprs *exprs = &probe->trace->exprs;
  for (label_t label = 1; label < exprs->count; label++) {
    const struct node *node = &exprs->nodes[label];
    for (unsigned i = 0; i < op_table[node->op].operands && i < COUNT_OF(node->arg); i++) {
      const struct node *operand = &exprs->nodes[node->arg[i]];
      if (operand->op == OP_INPUT &&
          operand->arg[0] + operand->width / 8 > probe->input->original.size)
        return true;
    }
  }
  return false;
}

static void find_reader(struct probe *probe) {
  bool *uses_bytes = find_byte_users(&probe->trace->exprs), bytes_read = false;
  VEC_EACH (branch, &probe->trace->branches) {
    if (!is_in_library(probe, branch)) continue;
    if (!probe->reached || (!bytes_read && uses_bytes[branch->label])) probe->reader = branch->call;
    probe->reached = true;
    bytes_read |= uses_bytes[branch->label];
    if (branch->call > probe->last_active) probe->last_active = branch->call;
  }
  free(uses_bytes);
}

static void pin_range(struct probe *probe, size_t offset, size_t size) {
  for (size_t i = offset; i < offset + size && i < probe->input->original.size; i++)
    probe->pinned[i] = 1;
}

static void pin_node(const struct node *node, void *context) {
  pin_range(context, node->arg[0], node->width / 8);
}

/* The bytes that the test searched for or used as an index before it called the library. */
static void pin_sentinels(struct probe *probe) {
  size_t left = is_from_source(probe->input) ? SIZE_MAX : FILE_SENTINELS;
  for (size_t i = probe->trace->branches.count; i > 0 && left > 0; i--) {
    const struct branch *branch = &probe->trace->branches.items[i - 1];
    if (is_in_library(probe, branch) || branch->call >= probe->reader) continue;
    const struct node *node = &probe->trace->exprs.nodes[branch->label];
    bool matched = branch->kind == BRANCH_IF && (node->op == OP_NE ? !node->value : node->value) &&
                   (node->op == OP_EQ || node->op == OP_NE || node->op == OP_AND);
    if (matched || (branch->kind == BRANCH_VALUE && is_from_source(probe->input)))
      trace_visit_inputs(probe->trace, branch->label, PIN_NODES, pin_node, probe);
    left -= matched;
  }
}

static size_t count_pinned(const struct probe *probe) {
  size_t count = 0;
  for (size_t i = 0; i < probe->input->original.size; i++)
    count += probe->pinned[i];
  return count;
}

/* Returns the use that freezes the whole input, or null. */
static const char *pin_frozen(struct probe *probe) {
  static const char *const uses[FREEZE_COUNT] = {"used as a path", "used as a command",
                                                 "used in the environment", "used as a format"};
  const char *use = NULL;
  VEC_EACH (freeze, &probe->trace->freezes) {
    pin_range(probe, freeze->offset, freeze->size);
    if (!use) use = uses[freeze->reason];
  }
  return count_pinned(probe) == probe->input->original.size ? use : NULL;
}

static void list_pins(struct probe *probe) {
  struct input *input = probe->input;
  for (uint32_t i = 0; i < input->original.size; i++) {
    if (probe->pinned[i] && (i == 0 || !probe->pinned[i - 1]))
      VEC_PUSH(&input->pins, (struct pin){i, 0});
    if (probe->pinned[i]) input->pins.items[input->pins.count - 1].size++;
  }
}

static uint32_t event_count(const struct run *run) {
  return run->calls.count < CALLS_MAX_EVENTS ? run->calls.count : CALLS_MAX_EVENTS;
}

/* Ends changed runs soon after the library is done with the input, however long the test goes on.
 */
static void choose_rules(struct probe *probe) {
  struct input *input = probe->input;
  const struct run *run = &probe->run;
  input->rules = (struct call_rules){.reader = probe->reader};
  input->family = hash_text(input->invocation->program, input->shape.kind == INPUT_ARGUMENT);
  if (probe->reader == 0 || probe->reader > event_count(run)) return;
  uint32_t callee = run->events[probe->reader - 1].callee, during = 0, later = 0;
  input->family = hash_number(callee, input->shape.kind == INPUT_CONSTANT);
  for (uint32_t call = probe->reader; call <= event_count(run); call++)
    if (run->events[call - 1].callee == callee) ++*(call <= probe->last_active ? &during : &later);
  input->rules.max_calls = 2 * probe->last_active + SPARE_CALLS;
  if (during == 1 && later >= SEQUENCE_CALLS) input->rules.only_once = callee;
}

/* Two inputs share a path if the same calls, with the same options, take the same directions with
 * them, and either could stand in for the other. */
static uint64_t hash_path(const struct probe *probe) {
  const struct input *input = probe->input;
  const struct run *run = &probe->run;
  if (input->pins.count || input->shape.kind == INPUT_CONSTANT) return input->id;
  uint64_t hash = hash_text(input->invocation->program, input->shape.kind);
  hash = hash_number(
      input_min_size(input) << 16 | input->shape.traits << 8 | input->shape.element_size, hash);
  hash = hash_number(input->shape.max_size, hash);
  struct table seen = {0}; /* the sums do not depend on order or repetition */
  uint64_t sum = 0;
  VEC_EACH (branch, &probe->trace->branches) {
    const struct site_info *site =
        sites_at(probe->workspace->sites[VARIANT_INSTRUMENTED], branch->site);
    if (site && is_in_library(probe, branch) && table_add(&seen, site->hash)) sum += site->hash;
  }
  for (uint32_t call = 1; call <= event_count(run); call++) {
    const struct call_event *event = &run->events[call - 1];
    if (call > probe->last_active && event->callee == input->rules.only_once) break;
    uint64_t key = hash_number(event->callee, event->result_kind);
    for (uint32_t i = 0; i < event->argument_count && i < CALLS_MAX_ARGUMENTS; i++) {
      uint64_t value = event->arguments[i];
      if (value <= UINT32_MAX && value - input->original.size > 1) key = hash_number(value, key);
    }
    if (table_add(&seen, key)) sum += key;
  }
  table_free(&seen);
  return hash_number(sum, hash);
}

/* Tracing may have lost the input on its way, as in a prebuilt decompressor. It still counts if a
 * changed one takes the library somewhere new. */
static bool changes_library_path(struct probe *probe) {
  struct table before = {0};
  for (uint32_t i = 0; i < probe->run.hit_count; i++)
    table_add(&before, probe->run.hits[i].site);
  struct input *input = probe->input;
  struct bytes changed = bytes_copy(input->original.data, input->original.size);
  for (size_t i = 0; i < changed.size; i++)
    changed.data[i] ^= 0x55;
  struct executor *executor = workspace_executor(probe->workspace);
  struct run run = executor_run(executor, input, MODE_TRACED, &changed, (struct run_options){0});
  bool differs = false;
  for (uint32_t i = 0; i < run.hit_count; i++) {
    const struct site_info *site =
        sites_at(probe->workspace->sites[VARIANT_INSTRUMENTED], run.hits[i].site);
    differs |= site->role == ROLE_LIBRARY && !table_get(&before, run.hits[i].site);
  }
  bytes_free(&changed);
  table_free(&before);
  return differs && run.calls.count <= probe->run.calls.count;
}

static void skip_if_unfinished(struct input *input, struct run_result result) {
  if (result.outcome == OUTCOME_TEST_FAILED || result.outcome == OUTCOME_FAULT)
    input_skip(input, "its test dies of SIG%s when confined, before any change",
               sigabbrev_np(result.status) ? sigabbrev_np(result.status) : "NAL");
  else if (result.outcome == OUTCOME_TOO_BIG)
    input_skip(input, "its test needs more memory than --run-memory");
  else if (result.outcome == OUTCOME_LOST)
    input_skip(input, "its test cannot be run from a fork");
  else if (!outcome_is_normal(result.outcome))
    input_skip(input, "its test needs more time than --run-timeout");
}

/* Returns how many of the library's branches depend on the input. */
static size_t trace_until(struct probe *probe, uint32_t last_file) {
  struct input *input = probe->input;
  input->last_file = last_file;
  struct run_options options = {.aim_faults = true, .node_limit = PROBE_NODES};
  /* A stress test has many literals, and none is worth the time that its runs take. */
  if (is_from_source(input))
    options.cost_limit =
        (uint64_t)(probe->workspace->settings->run_timeout_s * LITERAL_COST_PER_SECOND) + 1;
  probe->run =
      executor_calibrate(workspace_executor(probe->workspace), input, MODE_TRACED, options);
  trace_copy_load(probe->trace, probe->run.trace, input->original.size + input_tail_size(input));
  bool *uses_bytes = find_byte_users(&probe->trace->exprs);
  size_t count = 0;
  VEC_EACH (branch, &probe->trace->branches)
    count += is_in_library(probe, branch) && uses_bytes[branch->label];
  free(uses_bytes);
  return count;
}

/* A test that goes through many files is done with this one when it turns to the next, if several
 * more bring no further work on it. */
static void trace_to_its_end(struct probe *probe) {
  size_t work = trace_until(probe, probe->input->shape.kind == INPUT_FILE ? SEQUENCE_FILES : 0);
  if (!probe->run.result.met_last_file)
    probe->input->last_file = 0;
  else if (!work || trace_until(probe, 1) < work)
    trace_until(probe, 0);
}

bool probe_input(const struct workspace *workspace, struct input *input, struct trace_copy *trace) {
  struct probe probe = {.workspace = workspace, .input = input, .trace = trace};
  input->rules.quiet_calls = is_from_source(input) ? QUIET_CALLS : 0;
  trace_to_its_end(&probe);
  probe.pinned = xcalloc(input->original.size, 1);
  find_reader(&probe);
  const char *frozen = pin_frozen(&probe);
  pin_sentinels(&probe);
  list_pins(&probe);
  choose_rules(&probe);
  for (uint32_t i = 0; probe.reached && i < probe.run.hit_count; i++)
    VEC_PUSH(&input->sites, probe.run.hits[i].site);
  input->path = hash_path(&probe);
  input->reads_terminator = reads_terminator(&probe);

  bool is_file = input->shape.kind <= INPUT_STDIN;
  bool is_input = is_file || (frozen ? is_from_source(input) : probe.reached);
  if (frozen) input_skip(input, "%s", frozen);
  if (input->original.size && count_pinned(&probe) == input->original.size)
    input_skip(input, "the test itself depends on every byte");
  skip_if_unfinished(input, probe.run.result);
  if (!probe.reached) input->path = input->id;
  if (!probe.reached && is_file && !input->skip_reason && !changes_library_path(&probe))
    input_skip(input, "reaches no branch in the code under test");
  free(probe.pinned);
  return is_input;
}
