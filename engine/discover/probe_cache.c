/* The file is a checksum and then entries: a fingerprint, a size, and that many bytes of probes.
 * The checksum's seed covers this very program, so structures are stored as they lie in memory.
 * One function, transfer_probe, lists the fields for both writing and reading. */
#include "engine/discover/probe_cache.h"

#include "engine/execute/input_kinds.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

struct probe_cache {
  char *path;
  uint64_t seed;
  struct bytes old, new;
  struct table entries; /* for a fingerprint, where its size is in `old` */
};

/* Appends to `sink`, or if that is null takes from the bytes that are left. */
struct stream {
  struct bytes *sink;
  const uint8_t *at;
  size_t left;
  bool is_damaged;
};

static void transfer(struct stream *stream, void *value, size_t size) {
  stream->is_damaged |= !stream->sink && size > stream->left;
  if (!size || stream->is_damaged) return;
  if (stream->sink) {
    bytes_append(stream->sink, value, size);
    return;
  }
  memcpy(value, stream->at, size);
  stream->at += size;
  stream->left -= size;
}

#define TRANSFER(stream, field) transfer(stream, &(field), sizeof(field))

/* How many things of that size follow. */
static size_t transfer_count(struct stream *stream, size_t count, size_t size) {
  TRANSFER(stream, count);
  stream->is_damaged |= !stream->sink && count > stream->left / size;
  return stream->is_damaged ? 0 : count;
}

#define TRANSFER_VEC(stream, vec)                                                                  \
  do {                                                                                             \
    (vec)->count = transfer_count(stream, (vec)->count, sizeof *(vec)->items);                     \
    if ((vec)->count) VEC_RESERVE(vec, (vec)->count);                                              \
    transfer(stream, (vec)->items, (vec)->count * sizeof *(vec)->items);                           \
  } while (0)

/* A null stays one. */
static void transfer_text(struct stream *stream, char **text) {
  size_t size = transfer_count(stream, *text ? strlen(*text) + 1 : 0, 1);
  if (size && !*text) *text = xcalloc(size + 1, 1);
  if (size) transfer(stream, *text, size);
}

static void transfer_input(struct stream *stream, struct input *input) {
  char *kind = input->kind ? xstrdup(input->kind->name) : NULL;
  transfer_text(stream, &kind);
  input->kind = input_kind_named(kind ? kind : "");
  free(kind);
  TRANSFER(stream, input->key);
  TRANSFER(stream, input->id);
  TRANSFER(stream, input->line);
  TRANSFER(stream, input->format);
  transfer_text(stream, &input->file);
  transfer_text(stream, &input->origin);
  bytes_resize(&input->original, transfer_count(stream, input->original.size, 1));
  transfer(stream, input->original.data, input->original.size);
  TRANSFER_VEC(stream, &input->pins);
  stream->is_damaged |= !input->kind || !input->file || !input->origin;
}

static void transfer_probe(struct stream *stream, struct probe *probe) {
  struct target *target = probe->target;
  transfer_input(stream, target->input);
  TRANSFER(stream, target->from_start);
  TRANSFER(stream, target->rules);
  TRANSFER(stream, target->last_file);
  TRANSFER(stream, target->reads_terminator);
  TRANSFER(stream, target->family);
  TRANSFER(stream, target->baselines[MODE_TRACED].relation);
  TRANSFER(stream, probe->skip.reason);
  transfer_text(stream, &probe->skip.detail);
  TRANSFER(stream, probe->is_no_input);
  TRANSFER(stream, probe->path);
  TRANSFER(stream, probe->context);
  TRANSFER_VEC(stream, &probe->sites);
}

static uint64_t checksum(const struct probe_cache *cache, const struct bytes *file) {
  return hash_bytes(file->data + sizeof(uint64_t), file->size - sizeof(uint64_t), cache->seed);
}

static void index_entries(struct probe_cache *cache) {
  struct stream stream = {.at = cache->old.data, .left = cache->old.size};
  uint64_t sum = 0, fingerprint = 0;
  TRANSFER(&stream, sum);
  if (stream.is_damaged || sum != checksum(cache, &cache->old)) return;
  while (stream.left && !stream.is_damaged) {
    TRANSFER(&stream, fingerprint);
    *table_at(&cache->entries, fingerprint) = stream.at - cache->old.data;
    size_t size = transfer_count(&stream, 0, 1);
    stream.at += size;
    stream.left -= size;
  }
}

struct probe_cache *probe_cache_open(const char *path, uint64_t conditions) {
  struct probe_cache *cache = xcalloc(1, sizeof *cache);
  struct bytes program = {0};
  file_read("/proc/self/exe", &program);
  *cache = (struct probe_cache){xstrdup(path), .seed = bytes_hash(&program, conditions)};
  bytes_free(&program);
  bytes_resize(&cache->new, sizeof(uint64_t));
  if (file_read(path, &cache->old)) index_entries(cache);
  return cache;
}

bool probe_cache_get(const struct probe_cache *cache, const struct invocation *invocation,
                     probes_t *probes) {
  size_t start = table_get(&cache->entries, invocation->fingerprint), had = probes->count;
  if (!start || !invocation->fingerprint) return false;
  struct stream stream = {.at = cache->old.data + start, .left = cache->old.size - start};
  stream.left = transfer_count(&stream, 0, 1);
  while (stream.left && !stream.is_damaged) {
    struct input input = {.invocation = invocation};
    struct probe probe = {.target = target_create(xmemdup(&input, sizeof input), false)};
    transfer_probe(&stream, &probe);
    VEC_PUSH(probes, probe);
  }
  while (stream.is_damaged && probes->count > had)
    probe_free(&probes->items[--probes->count]);
  return !stream.is_damaged;
}

/* On a busy machine, a test may pass a limit that it usually keeps to. */
static bool may_be_chance(enum skip_reason reason) {
  return reason == SKIP_NEEDS_TIME || reason == SKIP_CANNOT_FORK;
}

void probe_cache_put(struct probe_cache *cache, const struct invocation *invocation,
                     const probes_t *probes) {
  struct bytes entry = {0};
  bool is_sure = invocation->fingerprint;
  VEC_EACH (probe, probes) {
    is_sure &= !may_be_chance(probe->skip.reason);
    if (is_sure) transfer_probe(&(struct stream){.sink = &entry}, probe);
  }
  if (is_sure && cache->new.size + entry.size <= PROBE_CACHE_MAX_BYTES) {
    bytes_append(&cache->new, &invocation->fingerprint, sizeof invocation->fingerprint);
    bytes_append(&cache->new, &entry.size, sizeof entry.size);
    bytes_append(&cache->new, bytes_text(&entry), entry.size);
  }
  bytes_free(&entry);
}

void probe_cache_close(struct probe_cache *cache) {
  uint64_t sum = checksum(cache, &cache->new);
  memcpy(cache->new.data, &sum, sizeof sum);
  if (!bytes_equal(&cache->new, &cache->old))
    file_write(cache->path, cache->new.data, cache->new.size);
  table_free(&cache->entries);
  bytes_free(&cache->new);
  bytes_free(&cache->old);
  free(cache->path);
  free(cache);
}
