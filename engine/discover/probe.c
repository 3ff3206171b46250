#include "engine/discover/probe.h"

#include "engine/execute/lift.h"
#include "support/hash.h"
#include "support/table.h"

#include <sys/param.h>

/* A probe in the making. */
struct prober {
  struct probe *probe;
  struct target *target;
  struct input *input;
  struct executor *executor;
  const struct sandbox *sandbox;
  struct trace_copy *trace;
  uint64_t cost_limit; /* on a traced run; 0 for none */
  struct run run;
  struct lifted_run lifted;
  uint8_t *pinned;      /* for each byte of the original */
  bool reached;         /* a branch of the library depends on the input */
  uint32_t reader;      /* the number of the first call with such a branch */
  uint32_t last_active; /* and of the last */
};

static const struct site_info *site_of(const struct prober *prober, uint32_t site) {
  return sites_at(prober->sandbox->sites.of[VARIANT_INSTRUMENTED], site);
}

/* Test code that the optimiser inlined into the library is still test code, and the reverse. */
static bool is_in_library(const struct prober *prober, const struct branch *branch) {
  const struct site_info *site = site_of(prober, branch->site);
  if (branch->in_test) return false;
  if (site && site->role == ROLE_SYSTEM) /* a framework registers its tests with std::string */
    return branch->call || !prober->input->kind->in_source;
  return !site || site->role == ROLE_LIBRARY;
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

static bool reads_terminator(const struct prober *prober) {
  const struct exprs *exprs = &prober->trace->exprs;
  for (label_t label = 1; label < exprs->count; label++) {
    const struct node *node = &exprs->nodes[label];
    for (unsigned i = 0; i < op_table[node->op].operands && i < COUNT_OF(node->arg); i++) {
      const struct node *operand = &exprs->nodes[node->arg[i]];
      if (operand->op == OP_INPUT &&
          operand->arg[0] + operand->width / 8 > prober->input->original.size)
        return true;
    }
  }
  return false;
}

static void find_reader(struct prober *prober) {
  bool *uses_bytes = find_byte_users(&prober->trace->exprs), bytes_read = false;
  prober->reached = false;
  prober->reader = prober->last_active = 0;
  VEC_EACH (branch, &prober->trace->branches) {
    if (!is_in_library(prober, branch)) continue;
    if (!prober->reached || (!bytes_read && uses_bytes[branch->label]))
      prober->reader = branch->call;
    prober->reached = true;
    bytes_read |= uses_bytes[branch->label];
    if (branch->call > prober->last_active) prober->last_active = branch->call;
  }
  free(uses_bytes);
}

static void pin_range(struct prober *prober, size_t offset, size_t size) {
  for (size_t i = offset; i < offset + size && i < prober->input->original.size; i++)
    prober->pinned[i] = 1;
}

static void pin_node(const struct node *node, void *context) {
  pin_range(context, node->arg[0], node->width / 8);
}

/* Pins the bytes that the test itself searched for, or used as an index, before it called the
 * library. Without the ':' that it looks for, say, the test would run off the end of its text. */
static void pin_sentinels(struct prober *prober) {
  size_t left = prober->input->kind->in_source ? SIZE_MAX : PROBE_FILE_SENTINELS;
  for (size_t i = prober->trace->branches.count; i > 0 && left > 0; i--) {
    const struct branch *branch = &prober->trace->branches.items[i - 1];
    if (is_in_library(prober, branch) || branch->call >= prober->reader) continue;
    const struct node *node = &prober->trace->exprs.nodes[branch->label];
    bool matched = branch->kind == BRANCH_IF && (node->op == OP_NE ? !node->value : node->value) &&
                   (node->op == OP_EQ || node->op == OP_NE || node->op == OP_AND);
    if (matched || (branch->kind == BRANCH_VALUE && prober->input->kind->in_source))
      trace_visit_inputs(prober->trace, branch->label, PROBE_PIN_NODES, pin_node, prober);
    left -= matched;
  }
}

static size_t count_pinned(const struct prober *prober) {
  size_t count = 0;
  for (size_t i = 0; i < prober->input->original.size; i++)
    count += prober->pinned[i];
  return count;
}

/* Pins the bytes that were used as a path, a command or the like. If that is all of them, returns
 * the reason to skip the input. */
static enum skip_reason pin_frozen(struct prober *prober) {
  enum skip_reason first = SKIP_NONE;
  VEC_EACH (freeze, &prober->trace->freezes) {
    pin_range(prober, freeze->offset, freeze->size);
    if (!first) first = SKIP_USED_AS_PATH + freeze->reason;
  }
  return count_pinned(prober) == prober->input->original.size ? first : SKIP_NONE;
}

static void list_pins(struct prober *prober) {
  struct input *input = prober->input;
  for (uint32_t i = 0; i < input->original.size; i++) {
    if (prober->pinned[i] && (i == 0 || !prober->pinned[i - 1]))
      VEC_PUSH(&input->pins, (struct pin){i, 0});
    if (prober->pinned[i]) input->pins.items[input->pins.count - 1].size++;
  }
}

/* Ends changed runs soon after the library is done with the input, however long the test goes on.
 */
static void choose_rules(struct prober *prober) {
  struct target *target = prober->target;
  const struct input *input = prober->input;
  const struct program *program = &prober->lifted.program;
  const struct call *reader = program_call(program, prober->reader);
  uint32_t before_slow_call = target->rules.max_calls;
  target->rules = (struct call_rules){.reader = prober->reader};
  target->family = reader ? target_family(reader->callee, input->kind->is_number)
                          : hash_text(input->invocation->program, input->kind->is_argument);
  if (!reader) return;
  uint32_t during = 0, later = 0;
  for (uint32_t number = prober->reader; number <= program->calls.count; number++)
    if (program_call(program, number)->callee == reader->callee)
      ++*(number <= prober->last_active ? &during : &later);
  target->rules.max_calls = 2 * prober->last_active + PROBE_SPARE_CALLS;
  if (before_slow_call) target->rules.max_calls = MIN(target->rules.max_calls, before_slow_call);
  if (during == 1 && later >= PROBE_SEQUENCE_CALLS) target->rules.only_once = reader->callee;
}

/* The callee, the kind of result, and the small arguments other than the input's length. */
static uint64_t hash_call(const struct prober *prober, size_t index) {
  const struct call *call = &prober->lifted.program.calls.items[index];
  const struct call_result *result = &prober->lifted.observation.results.items[index];
  uint64_t hash = hash_number(call->callee, result->end << 8 | result->sign);
  VEC_EACH (argument, &call->arguments) {
    uint64_t word = argument->words[0];
    if (word <= UINT32_MAX && word - prober->input->original.size > 1)
      hash = hash_number(word, hash);
  }
  return hash;
}

/* The sums do not depend on order or repetition. */
static void hash_path(const struct prober *prober) {
  const struct input *input = prober->input;
  const struct program *program = &prober->lifted.program;
  struct table seen = {0};
  uint64_t path = 0, places = 0;
  VEC_EACH (branch, &prober->trace->branches) {
    const struct site_info *site = site_of(prober, branch->site);
    if (site && is_in_library(prober, branch) && table_add(&seen, site->hash)) path += site->hash;
  }
  for (size_t i = 0; i < program->calls.count; i++) {
    const struct call *call = &program->calls.items[i];
    if (i >= prober->last_active && call->callee == prober->target->rules.only_once) break;
    uint64_t hash = hash_call(prober, i);
    if (table_add(&seen, hash)) path += hash;
    if (table_add(&seen, call->site)) places += hash_number(call->site, 0);
  }
  table_free(&seen);
  prober->probe->path = input_hash_format(
      input, hash_text(input->invocation->program, hash_text(input->kind->name, path)));
  prober->probe->context = hash_number(places, prober->probe->path);
}

/* Tracing may have lost the input on its way, as in a prebuilt decompressor. It still counts if a
 * changed one takes the library somewhere new. */
static bool changes_library_path(struct prober *prober) {
  struct table before = {0};
  for (uint32_t i = 0; i < prober->run.hit_count; i++)
    table_add(&before, prober->run.hits[i].site);
  struct input *input = prober->input;
  struct bytes changed = bytes_copy(input->original.data, input->original.size);
  for (size_t i = 0; i < changed.size; i++)
    changed.data[i] ^= 0x55;
  struct run run = executor_run(prober->executor, prober->target, MODE_TRACED, &changed,
                                (struct run_options){0});
  bool differs = false;
  for (uint32_t i = 0; i < run.hit_count; i++) {
    const struct site_info *site = site_of(prober, run.hits[i].site);
    differs |= site->role == ROLE_LIBRARY && !table_get(&before, run.hits[i].site);
  }
  bytes_free(&changed);
  table_free(&before);
  return differs && run.calls.count <= prober->run.calls.count;
}

static void skip_if_unfinished(struct skip *skip, struct run_result result) {
  if (result.outcome == OUTCOME_TEST_FAILED || result.outcome == OUTCOME_FAULT)
    skip_set(skip, SKIP_DIES_CONFINED,
             sigabbrev_np(result.status) ? sigabbrev_np(result.status) : "NAL");
  else if (result.outcome == OUTCOME_TOO_BIG)
    skip_set(skip, SKIP_NEEDS_MEMORY, NULL);
  else if (result.outcome == OUTCOME_LOST)
    skip_set(skip, SKIP_CANNOT_FORK, NULL);
  else if (!outcome_is_normal(result.outcome))
    skip_set(skip, SKIP_NEEDS_TIME, NULL);
}

/* Traces the test until it turns to that many other files, or with 0 to its end. Returns how many
 * of the library's branches depend on the input. */
static size_t trace_until(struct prober *prober, uint32_t last_file) {
  const struct input *input = prober->input;
  prober->target->last_file = last_file;
  struct run_options options = {
      .aim_faults = true, .node_limit = PROBE_NODES, .cost_limit = prober->cost_limit};
  prober->run = executor_calibrate(prober->executor, prober->target, MODE_TRACED, options);
  trace_copy_load(prober->trace, prober->run.trace, input->original.size + input_tail_size(input));
  bool *uses_bytes = find_byte_users(&prober->trace->exprs);
  size_t count = 0;
  VEC_EACH (branch, &prober->trace->branches)
    count += is_in_library(prober, branch) && uses_bytes[branch->label];
  free(uses_bytes);
  find_reader(prober);
  return count;
}

/* A test may go through many files, one after the other. If the library does nothing more with this
 * one while the test reads the next few, runs can end as soon as the test opens the next. */
static void trace_stream_or_argument(struct prober *prober) {
  size_t branches = trace_until(prober, prober->input->kind->has_path ? PROBE_SEQUENCE_FILES : 0);
  if (!prober->run.result.met_last_file)
    prober->target->last_file = 0;
  else if (!branches || trace_until(prober, 1) < branches)
    trace_until(prober, 0);
}

/* Whether a limit ended the trace, and not the test. */
static bool was_cut_short(const struct prober *prober) {
  return prober->run.result.outcome == OUTCOME_TOO_SLOW ||
         (prober->target->rules.quiet_calls && prober->run.calls.count >= PROBE_QUIET_CALLS);
}

/* A test may have thousands of literals, so each is followed only a short way. If that settles
 * nothing it is followed further, for as long as the invocation's allowance lasts. Where the test
 * goes on to heavy work that has nothing to do with the literal, its runs end before that. */
static void trace_literal(struct prober *prober, uint64_t *spent) {
  struct call_rules *rules = &prober->target->rules;
  uint64_t usual =
      (uint64_t)(prober->sandbox->limits.run_timeout_s * PROBE_LITERAL_COST_PER_SECOND) + 1;
  prober->cost_limit = usual;
  rules->quiet_calls = PROBE_QUIET_CALLS;
  trace_until(prober, 0);
  bool is_slow = prober->run.result.outcome == OUTCOME_TOO_SLOW;
  uint32_t slow_call = is_slow ? prober->run.calls.count : 0;
  if ((is_slow || (!prober->reached && was_cut_short(prober))) &&
      *spent < PROBE_ALLOWANCE_FACTOR * usual) {
    prober->cost_limit = PROBE_LONG_FACTOR * usual;
    rules->quiet_calls = 0;
    trace_until(prober, 0);
    const struct run *run = &prober->run;
    *spent += run->result.outcome == OUTCOME_TOO_SLOW
                  ? prober->cost_limit
                  : run->result.cost + (uint64_t)run->calls.count * PROBE_COST_PER_CALL;
  }
  if (!prober->last_active || prober->last_active >= slow_call) return;
  rules->max_calls = slow_call - 1;
  trace_until(prober, 0);
}

/* For a literal, a number or an argument on which no branch of the library depends. */
static enum skip_reason why_no_input(struct prober *prober) {
  enum outcome outcome = prober->run.result.outcome;
  if (was_cut_short(prober)) return SKIP_REACHES_NO_BRANCH_SOON;
  if (outcome != OUTCOME_ENDED && outcome != OUTCOME_EXITED) return SKIP_NONE;
  bool was_lost = false;
  VEC_EACH (loss, &prober->trace->losses) {
    const struct site_info *site = site_of(prober, loss->site);
    was_lost |= site && site->role == ROLE_LIBRARY;
  }
  return was_lost && changes_library_path(prober) ? SKIP_NONE : SKIP_REACHES_NO_BRANCH;
}

/* Such as the name of a file that the library only opens and reads. The file is the input. */
static bool is_incidental(const struct prober *prober) {
  VEC_EACH (freeze, &prober->trace->freezes)
    if (!freeze->is_incidental) return false;
  return !prober->reached;
}

static void decide_skip(struct prober *prober, enum skip_reason frozen) {
  struct probe *probe = prober->probe;
  struct skip *skip = &probe->skip;
  const struct input *input = prober->input;
  skip_set(skip, frozen, NULL);
  if (!input->kind->is_stream) {
    if (!frozen && !prober->reached) skip_set(skip, why_no_input(prober), NULL);
    probe->is_no_input = frozen ? !input->kind->in_source || is_incidental(prober) : skip->reason;
  }
  if (input->original.size && count_pinned(prober) == input->original.size)
    skip_set(skip, SKIP_ALL_PINNED, NULL);
  skip_if_unfinished(skip, prober->run.result);
  if (!prober->reached && input->kind->is_stream && !skip->reason && !changes_library_path(prober))
    skip_set(skip, SKIP_REACHES_NO_BRANCH, NULL);
}

void probe_run(struct probe *probe, struct probing *probing) {
  struct target *target = probe->target;
  struct prober prober = {
      probe, target, target->input, probing->executor, probing->sandbox, .trace = &probing->trace};
  if (target->input->kind->in_source)
    trace_literal(&prober, &probing->spent);
  else
    trace_stream_or_argument(&prober);
  prober.lifted = lift_run(&prober.run);
  prober.pinned = xcalloc(target->input->original.size, 1);
  enum skip_reason frozen = pin_frozen(&prober);
  pin_sentinels(&prober);
  list_pins(&prober);
  for (uint32_t i = 0; prober.reached && i < prober.run.hit_count; i++)
    VEC_PUSH(&probe->sites, site_of(&prober, prober.run.hits[i].site)->hash);
  target->reads_terminator = reads_terminator(&prober);
  decide_skip(&prober, frozen);
  choose_rules(&prober);
  hash_path(&prober);
  free(prober.pinned);
  lifted_run_free(&prober.lifted);
}

void probe_free(struct probe *probe) {
  input_free(probe->target->input);
  target_destroy(probe->target);
  skip_free(&probe->skip);
  VEC_FREE(&probe->sites);
}
