/* Follows changed bytes forward, in order of label, and only as far as values really change. */
#include "jigsaw/core/verifier.h"

#include "jigsaw/core/bits.h"
#include "support/tuning.h"

static void forget_values(struct verifier *verifier) {
  VEC_EACH (label, &verifier->differing)
    label_set_remove(&verifier->differs, *label);
  verifier->differing.count = verifier->violated.count = 0;
}

void verifier_reset(struct verifier *verifier, const struct path_index *index) {
  forget_values(verifier);
  VEC_EACH (number, &verifier->flipped)
    verifier->flips.items[*number] = 0;
  verifier->flipped.count = 0;
  verifier->index = index;
  size_t labels = index->path->exprs.count;
  SPARSE_RESERVE(&verifier->flips, index->bytes.count);
  SPARSE_RESERVE(&verifier->values, labels);
  label_set_reserve(&verifier->differs, labels);
  label_set_reserve(&verifier->pending, labels);
}

void verifier_free(struct verifier *verifier) {
  VEC_FREE(&verifier->flips);
  VEC_FREE(&verifier->flipped);
  VEC_FREE(&verifier->values);
  VEC_FREE(&verifier->differing);
  VEC_FREE(&verifier->violated);
  label_set_free(&verifier->differs);
  label_set_free(&verifier->pending);
}

void verifier_set_byte(struct verifier *verifier, uint32_t number, uint8_t value) {
  uint8_t before = verifier->flips.items[number];
  uint8_t after = verifier->flips.items[number] =
      value ^ verifier->index->bytes.items[number].value;
  if (after && !before) VEC_PUSH(&verifier->flipped, number);
  if (after || !before) return;
  uint32_t *place = verifier->flipped.items;
  while (*place != number)
    place++;
  *place = verifier->flipped.items[--verifier->flipped.count];
}

static uint64_t evaluate(const struct verifier *verifier, label_t label) {
  const struct exprs *exprs = &verifier->index->path->exprs;
  const struct node *node = &exprs->nodes[label];
  uint64_t values[3] = {0};
  if (node_reads_input(node)) {
    for (unsigned i = node->width / 8; i--;)
      values[0] = values[0] << 8 |
                  verifier_byte(verifier, path_index_byte_number(verifier->index, node, i));
    return values[0];
  }
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    values[i] = verifier_value(verifier, node->arg[i]);
  return node_apply(node, exprs->nodes[node->arg[0]].width, values[0], values[1], values[2],
                    exprs->tables);
}

static size_t length_of(const struct verifier *verifier) {
  const struct path *path = verifier->index->path;
  size_t length = path->length;
  VEC_EACH (number, &verifier->flipped) {
    uint32_t offset = verifier->index->bytes.items[*number].offset;
    if (offset >= path->input_size)
      length ^= (size_t)verifier->flips.items[*number] << 8 * (offset - path->input_size);
  }
  return length;
}

static bool changes_are_allowed(const struct verifier *verifier, uint32_t prefix) {
  const struct path *path = verifier->index->path;
  VEC_EACH (number, &verifier->flipped)
    if (verifier->index->bytes.items[*number].constrained_from <= prefix) return false;
  size_t length = length_of(verifier);
  return length == path->length || (length >= path->min_length && length <= path->max_length);
}

static void queue_readers(struct verifier *verifier, label_t last) {
  const struct path_index *index = verifier->index;
  const struct byte_reader *readers = index->readers.items;
  VEC_EACH (number, &verifier->flipped)
    for (uint32_t i = index->bytes.items[*number].first_reader; i; i = readers[i].next)
      if (readers[i].label <= last) label_set_add(&verifier->pending, readers[i].label);
}

bool verifier_run(struct verifier *verifier, const struct query *query, size_t most,
                  uint64_t *work) {
  const struct indexed_node *nodes = verifier->index->nodes.items;
  label_t last = MAX(query->label, verifier->index->highest_label.items[query->prefix]);
  forget_values(verifier);
  queue_readers(verifier, last);
  *work += SOLVER_WORK_PER_VERIFICATION;
  for (label_t label = 0; (label = label_set_pop_lowest(&verifier->pending, label, last));) {
    if (verifier->violated.count == most) continue;
    *work += SOLVER_WORK_PER_VERIFIED_NODE;
    uint64_t value = evaluate(verifier, label);
    if (value == nodes[label].value) continue;
    if (nodes[label].constrained_from <= query->prefix) {
      VEC_PUSH(&verifier->violated, label);
      continue;
    }
    verifier->values.items[label] = value;
    label_set_add(&verifier->differs, label);
    VEC_PUSH(&verifier->differing, label);
    for (use_t use = nodes[label].first_use; use && use / 4 <= last;
         use = nodes[use / 4].next_use[use % 4])
      label_set_add(&verifier->pending, use / 4);
  }
  return !verifier->violated.count && changes_are_allowed(verifier, query->prefix) &&
         (verifier_value(verifier, query->label) == query->value) != query->differs;
}

static int by_offset(const void *a, const void *b) {
  uint32_t x = ((const struct patch *)a)->offset, y = ((const struct patch *)b)->offset;
  return (x > y) - (x < y);
}

void verifier_write(const struct verifier *verifier, struct answer *answer) {
  answer->length = length_of(verifier);
  answer->patches = xcalloc(verifier->flipped.count, sizeof *answer->patches);
  VEC_EACH (number, &verifier->flipped) {
    uint32_t offset = verifier->index->bytes.items[*number].offset;
    if (offset < verifier->index->path->input_size)
      answer->patches[answer->patch_count++] =
          (struct patch){offset, verifier_byte(verifier, *number)};
  }
  qsort(answer->patches, answer->patch_count, sizeof *answer->patches, by_offset);
}
