#include "engine/corpus/sample.h"

#include "support/files.h"
#include "support/table.h"
#include "support/tuning.h"

#include <string.h>

static const char file_name[] = ".corpus", magic[] = "symtest corpus 1\n";

enum { PART_TEST, PART_ORIGIN, PART_KIND, PART_BYTES, PART_COUNT };

/* The parts follow it. */
struct sample_header {
  uint64_t input_id, key, content;
  uint32_t sizes[PART_COUNT];
};

static void append(struct bytes *file, struct target_candidate candidate) {
  struct stored_case named = case_of_input(candidate.target->input);
  const char *parts[] = {named.test, named.origin, named.kind, bytes_text(candidate.bytes)};
  struct sample_header header = {named.input_id, named.key, .content = named.content};
  for (int part = 0; part < PART_COUNT; part++)
    header.sizes[part] = part == PART_BYTES ? candidate.bytes->size : strlen(parts[part]);
  bytes_append(file, &header, sizeof header);
  for (int part = 0; part < PART_COUNT; part++)
    bytes_append(file, parts[part], header.sizes[part]);
  case_free(&named);
}

/* Each input costs the export a start of its test, so only the first few to give finds count. */
static target_candidates_t eligible(const target_candidates_t *candidates) {
  target_candidates_t kept = {0};
  struct table inputs = {0};
  VEC_EACH (candidate, candidates) {
    const struct input *input = candidate->target->input;
    if (candidate->failure.place || candidate->bytes->size > MUTANTS_MAX_CASE_BYTES) continue;
    if (input->kind->is_sequence || inputs.count < SAMPLE_MAX_INPUTS) table_add(&inputs, input->id);
    if (table_get(&inputs, input->id)) VEC_PUSH(&kept, *candidate);
  }
  table_free(&inputs);
  return kept;
}

bool corpus_sample_save(const char *out, const target_candidates_t *candidates) {
  target_candidates_t all = eligible(candidates);
  size_t count = all.count < SAMPLE_MAX_PROGRAMS ? all.count : SAMPLE_MAX_PROGRAMS;
  struct bytes file = bytes_copy(magic, strlen(magic));
  for (size_t i = 0; i < count; i++)
    append(&file, all.items[i * all.count / count]);
  char *path = path_absolute(out, file_name);
  bool is_written = !count || file_update(path, &file);
  free(path);
  bytes_free(&file);
  VEC_FREE(&all);
  return is_written;
}

/* Returns where the next starts; or 0 if this one is not whole. */
static size_t read_one(const struct bytes *file, size_t at, cases_t *cases) {
  struct sample_header header;
  if (file->size - at < sizeof header) return 0;
  memcpy(&header, file->data + at, sizeof header);
  at += sizeof header;
  const uint8_t *parts[PART_COUNT];
  for (int part = 0; part < PART_COUNT; at += header.sizes[part++]) {
    if (file->size - at < header.sizes[part]) return 0;
    parts[part] = file->data + at;
  }
  struct stored_case stored = {.test = xmemdup(parts[PART_TEST], header.sizes[PART_TEST]),
                               .origin = xmemdup(parts[PART_ORIGIN], header.sizes[PART_ORIGIN]),
                               .kind = xmemdup(parts[PART_KIND], header.sizes[PART_KIND]),
                               .input_id = header.input_id,
                               .key = header.key,
                               .content = header.content,
                               .bytes = bytes_copy(parts[PART_BYTES], header.sizes[PART_BYTES])};
  case_set_aside(&stored);
  cases_take(cases, &stored);
  return at;
}

void corpus_sample_load(const char *out, cases_t *cases) {
  struct bytes file = {0};
  char *path = path_absolute(out, file_name);
  size_t at = file_read(path, &file) && strncmp(bytes_text(&file), magic, strlen(magic)) == 0
                  ? strlen(magic)
                  : 0;
  while (at)
    at = read_one(&file, at, cases);
  bytes_free(&file);
  free(path);
}
