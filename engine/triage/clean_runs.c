#include "engine/triage/clean_runs.h"

#include "support/alloc.h"
#include "support/files.h"
#include "support/hash.h"

struct clean_runs clean_runs_open(const char *path, uint64_t conditions) {
  struct clean_runs runs = {xstrdup(path), .seed = conditions};
  struct bytes file = {0};
  file_read(path, &file);
  for (size_t at = 0; at + sizeof(uint64_t) <= file.size; at += sizeof(uint64_t)) {
    uint64_t key = 0;
    memcpy(&key, file.data + at, sizeof key);
    table_add(&runs.old, key);
  }
  bytes_free(&file);
  return runs;
}

bool clean_runs_have(const struct clean_runs *runs, uint64_t fingerprint) {
  return table_get(&runs->old, hash_number(fingerprint, runs->seed));
}

void clean_runs_keep(struct clean_runs *runs, uint64_t fingerprint) {
  uint64_t key = hash_number(fingerprint, runs->seed);
  if (fingerprint) bytes_append(&runs->kept, &key, sizeof key);
}

void clean_runs_close(struct clean_runs *runs) {
  if (runs->kept.size || runs->old.count)
    file_write(runs->path, bytes_text(&runs->kept), runs->kept.size);
  bytes_free(&runs->kept);
  table_free(&runs->old);
  free(runs->path);
}
