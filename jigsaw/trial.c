/* Follows changed bytes forward, in order of label, and only as far as values really change. */
#include "jigsaw/trial.h"

#include "jigsaw/bits.h"

enum { WORK_PER_NODE = 28, WORK_PER_RUN = 50 };

static void forget_values(struct trial *trial) {
  VEC_EACH (label, &trial->differing)
    label_set_remove(&trial->differs, *label);
  trial->differing.count = trial->broken.count = 0;
}

void trial_reset(struct trial *trial, const struct survey *survey) {
  forget_values(trial);
  VEC_EACH (number, &trial->flipped)
    trial->flips.items[*number] = 0;
  trial->flipped.count = 0;
  trial->survey = survey;
  size_t labels = survey->path->exprs.count;
  SPARSE_RESERVE(&trial->flips, survey->bytes.count);
  SPARSE_RESERVE(&trial->values, labels);
  label_set_reserve(&trial->differs, labels);
  label_set_reserve(&trial->pending, labels);
}

void trial_free(struct trial *trial) {
  VEC_FREE(&trial->flips);
  VEC_FREE(&trial->flipped);
  VEC_FREE(&trial->values);
  VEC_FREE(&trial->differing);
  VEC_FREE(&trial->broken);
  label_set_free(&trial->differs);
  label_set_free(&trial->pending);
}

void trial_set_byte(struct trial *trial, uint32_t number, uint8_t value) {
  uint8_t before = trial->flips.items[number];
  uint8_t after = trial->flips.items[number] = value ^ trial->survey->bytes.items[number].value;
  if (after && !before) VEC_PUSH(&trial->flipped, number);
  if (after || !before) return;
  uint32_t *place = trial->flipped.items;
  while (*place != number)
    place++;
  *place = trial->flipped.items[--trial->flipped.count];
}

static uint64_t evaluate(const struct trial *trial, label_t label) {
  const struct exprs *exprs = &trial->survey->path->exprs;
  const struct node *node = &exprs->nodes[label];
  uint64_t values[3] = {0};
  if (node_reads_input(node)) {
    for (unsigned i = node->width / 8; i--;)
      values[0] = values[0] << 8 | trial_byte(trial, survey_byte_number(trial->survey, node, i));
    return values[0];
  }
  for (unsigned i = 0; i < op_table[node->op].operands; i++)
    values[i] = trial_value(trial, node->arg[i]);
  return node_apply(node, exprs->nodes[node->arg[0]].width, values[0], values[1], values[2],
                    exprs->tables);
}

static size_t length_of(const struct trial *trial) {
  const struct path *path = trial->survey->path;
  size_t length = path->length;
  VEC_EACH (number, &trial->flipped) {
    uint32_t offset = trial->survey->bytes.items[*number].offset;
    if (offset >= path->input_size)
      length ^= (size_t)trial->flips.items[*number] << 8 * (offset - path->input_size);
  }
  return length;
}

static bool changes_are_allowed(const struct trial *trial, uint32_t prefix) {
  const struct path *path = trial->survey->path;
  VEC_EACH (number, &trial->flipped)
    if (trial->survey->bytes.items[*number].held_from <= prefix) return false;
  size_t length = length_of(trial);
  return length == path->length || (length >= path->min_length && length <= path->max_length);
}

static void wake_readers(struct trial *trial, label_t last) {
  const struct survey *survey = trial->survey;
  const struct survey_reader *readers = survey->readers.items;
  VEC_EACH (number, &trial->flipped)
    for (uint32_t i = survey->bytes.items[*number].first_reader; i; i = readers[i].next)
      if (readers[i].label <= last) label_set_add(&trial->pending, readers[i].label);
}

bool trial_run(struct trial *trial, const struct query *query, size_t most, uint64_t *work) {
  const struct survey_node *nodes = trial->survey->nodes.items;
  label_t last = MAX(query->label, trial->survey->reach.items[query->prefix]);
  forget_values(trial);
  wake_readers(trial, last);
  *work += WORK_PER_RUN;
  for (label_t label = 0; (label = label_set_pop_lowest(&trial->pending, label, last));) {
    if (trial->broken.count == most) continue;
    *work += WORK_PER_NODE;
    uint64_t value = evaluate(trial, label);
    if (value == nodes[label].value) continue;
    if (nodes[label].held_from <= query->prefix) {
      VEC_PUSH(&trial->broken, label);
      continue;
    }
    trial->values.items[label] = value;
    label_set_add(&trial->differs, label);
    VEC_PUSH(&trial->differing, label);
    for (use_t use = nodes[label].first_use; use && use / 4 <= last;
         use = nodes[use / 4].next_use[use % 4])
      label_set_add(&trial->pending, use / 4);
  }
  return !trial->broken.count && changes_are_allowed(trial, query->prefix) &&
         (trial_value(trial, query->label) == query->value) != query->differs;
}

static int by_offset(const void *a, const void *b) {
  uint32_t x = ((const struct patch *)a)->offset, y = ((const struct patch *)b)->offset;
  return (x > y) - (x < y);
}

void trial_write(const struct trial *trial, struct answer *answer) {
  answer->length = length_of(trial);
  answer->patches = xcalloc(trial->flipped.count, sizeof *answer->patches);
  VEC_EACH (number, &trial->flipped) {
    uint32_t offset = trial->survey->bytes.items[*number].offset;
    if (offset < trial->survey->path->input_size)
      answer->patches[answer->patch_count++] = (struct patch){offset, trial_byte(trial, *number)};
  }
  qsort(answer->patches, answer->patch_count, sizeof *answer->patches, by_offset);
}
