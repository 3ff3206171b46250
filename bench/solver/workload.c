/* Makes queries of a trace. Two are duplicates if their expressions are the same, and for nested
 * ones also the constraints that they depend on. Those are found with a union-find over bytes. */
#include "bench/solver/workload.h"

#include "support/hash.h"

#include <sys/param.h>

enum { PER_SITE = 16, GROWTH = 4096 };

/* A set of bytes that constraints connect. Byte 0 stands for none, and the last for the input's
 * length. */
struct group {
  uint32_t parent;
  uint64_t hash;
  numbers_t constraints;
};

struct reader {
  const struct path *path;
  uint64_t *hashes; /* by label */
  uint32_t *joined; /* by label, a byte of its group, once a constraint has joined its bytes */
  uint32_t *seen;   /* by label, the last walk that reached it */
  uint32_t walk;
  struct group *groups;
  numbers_t reached, roots; /* by the last walk */
};

static void hash_nodes(struct reader *reader) {
  const struct exprs *exprs = &reader->path->exprs;
  for (label_t label = 1; label < exprs->count; label++) {
    const struct node *node = &exprs->nodes[label];
    uint64_t key[5] = {node->op << 16 | node->width << 8 | node->low};
    for (unsigned i = 0; i < 3; i++)
      key[1 + i] = i < op_table[node->op].operands ? reader->hashes[node->arg[i]] : node->arg[i];
    if (node->op == OP_CONST) key[4] = node->value;
    if (node->op == OP_LOOKUP)
      key[2] = hash_bytes(exprs->tables + node->arg[1], node->arg[2] * (node->width / 8), 0);
    reader->hashes[label] = hash_bytes(key, sizeof key, 0);
  }
}

static void reach_byte(struct reader *reader, uint32_t byte) {
  struct group *groups = reader->groups;
  while (groups[byte].parent)
    byte = groups[byte].parent;
  VEC_EACH (root, &reader->roots)
    if (*root == byte) return;
  VEC_PUSH(&reader->roots, byte);
}

/* Finds the groups that a node reads. */
static void walk(struct reader *reader, label_t root) {
  reader->reached.count = reader->roots.count = 0;
  reader->walk++;
  VEC_PUSH(&reader->reached, root);
  for (size_t next = 0; next < reader->reached.count; next++) {
    label_t label = reader->reached.items[next];
    const struct node *node = &reader->path->exprs.nodes[label];
    if (reader->joined[label]) {
      reach_byte(reader, reader->joined[label]);
      continue;
    }
    if (node->op == OP_LENGTH) reach_byte(reader, reader->path->input_size + 1);
    for (unsigned i = 0; node->op == OP_INPUT && i < node->width / 8U; i++)
      reach_byte(reader, node->arg[0] + i + 1);
    for (unsigned i = 0; i < op_table[node->op].operands; i++) {
      label_t operand = node->arg[i];
      if (reader->seen[operand] == reader->walk) continue;
      reader->seen[operand] = reader->walk;
      if (reader->path->exprs.nodes[operand].op != OP_CONST) VEC_PUSH(&reader->reached, operand);
    }
  }
}

static uint64_t hash_of_value(const struct reader *reader, label_t label) {
  return hash_number(reader->path->exprs.nodes[label].value, reader->hashes[label]);
}

/* Makes the node of the last walk a constraint. */
static void join(struct reader *reader, label_t label) {
  if (!reader->roots.count) return;
  uint32_t root = reader->roots.items[0];
  VEC_EACH (other, &reader->roots)
    if (reader->groups[*other].constraints.count > reader->groups[root].constraints.count)
      root = *other;
  struct group *group = &reader->groups[root];
  VEC_EACH (other, &reader->roots) {
    struct group *merged = &reader->groups[*other];
    if (merged == group) continue;
    merged->parent = root;
    group->hash += merged->hash;
    VEC_EACH (constraint, &merged->constraints)
      VEC_PUSH(&group->constraints, *constraint);
    VEC_FREE(&merged->constraints);
  }
  VEC_PUSH(&group->constraints, label);
  group->hash += hash_of_value(reader, label);
  VEC_EACH (reached, &reader->reached)
    reader->joined[*reached] = root;
}

static bool is_wanted(struct workload *workload, enum mode mode, uint64_t hash) {
  return (workload->one_in <= 1 || hash % workload->one_in == 0) &&
         table_add(&workload->asked[mode], hash);
}

/* Asks for another value of the node of the last walk. */
static void ask(struct workload *workload, struct recording *recording, struct reader *reader,
                label_t label) {
  struct query query = {
      .label = label, .value = reader->path->exprs.nodes[label].value, .differs = true};
  uint64_t hash = hash_of_value(reader, label), context = 0;
  if (is_wanted(workload, MODE_LAST_BRANCH, hash))
    VEC_PUSH(&recording->queries[MODE_LAST_BRANCH], query);
  VEC_EACH (root, &reader->roots)
    context += reader->groups[*root].hash;
  if (!is_wanted(workload, MODE_NESTED, hash_number(context, hash))) return;
  query.prefix = recording->path.constraint_count;
  VEC_PUSH(&recording->queries[MODE_NESTED], query);
  numbers_t dependents = {0};
  VEC_EACH (root, &reader->roots)
    VEC_EACH (constraint, &reader->groups[*root].constraints)
      VEC_PUSH(&dependents, *constraint);
  VEC_PUSH(&recording->dependents, dependents);
}

void workload_add(struct workload *workload, const struct trace *trace, const uint8_t *input,
                  size_t size) {
  struct trace_header counts = trace->header, *header = &counts;
  counts.node_count = MIN(counts.node_count, counts.node_limit);
  counts.branch_count = MIN(counts.branch_count, TRACE_MAX_BRANCHES);
  counts.tables_size = MIN(counts.tables_size, TRACE_MAX_TABLE_BYTES);
  label_t *constraints = xcalloc(header->branch_count, sizeof *constraints);
  struct recording recording = {
      .path = {.exprs = {xmemdup(trace->nodes, header->node_count * sizeof *trace->nodes),
                         header->node_count, xmemdup(trace->tables, header->tables_size),
                         header->tables_size},
               .input = xmemdup(input, size),
               .input_size = size,
               .length = size,
               .max_length = size + GROWTH,
               .constraints = constraints}};
  struct reader reader = {.path = &recording.path,
                          .hashes = xcalloc(header->node_count, sizeof *reader.hashes),
                          .joined = xcalloc(header->node_count, sizeof *reader.joined),
                          .seen = xcalloc(header->node_count, sizeof *reader.seen),
                          .groups = xcalloc(size + 2, sizeof *reader.groups)};
  struct table visits = {0};
  hash_nodes(&reader);
  for (uint32_t i = 0; i < header->branch_count; i++) {
    const struct branch *branch = &trace->branches[i];
    walk(&reader, branch->label);
    if ((*table_at(&visits, branch->site))++ < PER_SITE)
      ask(workload, &recording, &reader, branch->label);
    if (branch->kind != BRANCH_IF && branch->kind != BRANCH_VALUE) continue;
    constraints[recording.path.constraint_count++] = branch->label;
    join(&reader, branch->label);
  }
  VEC_PUSH(&workload->recordings, recording);
  for (size_t i = 0; i < size + 2; i++)
    VEC_FREE(&reader.groups[i].constraints);
  VEC_FREE(&reader.reached);
  VEC_FREE(&reader.roots);
  free(reader.hashes);
  free(reader.joined);
  free(reader.seen);
  free(reader.groups);
  table_free(&visits);
}

void workload_free(struct workload *workload) {
  VEC_EACH (recording, &workload->recordings) {
    free((void *)recording->path.exprs.nodes);
    free((void *)recording->path.exprs.tables);
    free((void *)recording->path.input);
    free((void *)recording->path.constraints);
    for (enum mode mode = 0; mode < MODE_COUNT; mode++)
      VEC_FREE(&recording->queries[mode]);
    VEC_EACH (dependents, &recording->dependents)
      VEC_FREE(dependents);
    VEC_FREE(&recording->dependents);
  }
  VEC_FREE(&workload->recordings);
  for (enum mode mode = 0; mode < MODE_COUNT; mode++)
    table_free(&workload->asked[mode]);
}
