/* The file is a checksum and then entries: a fingerprint, a size, and that many bytes. They say
 * whether the invocation has no more probes, and then hold those that are known.
 * The checksum's seed covers this very program, so structures are stored as they lie in memory.
 * One function, transfer_probe, lists the fields for both writing and reading. */
#include "engine/discover/probe_cache.h"

#include "engine/execute/input_kinds.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

struct new_entry {
  uint64_t fingerprint;
  struct bytes probes;
  bool has_ended, has_gap;
};

struct probe_cache {
  char *path;
  uint64_t seed;
  struct bytes old;
  struct table entries; /* for a fingerprint, where its size is in `old` */
  VEC(struct new_entry) new;
  struct table new_numbers; /* for an invocation's address, an index plus 1 */
  size_t new_size;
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
  TRANSFER(stream, probe->order);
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
  *cache = (struct probe_cache){xstrdup(path), .seed = conditions};
  if (file_read(path, &cache->old)) index_entries(cache);
  return cache;
}

bool probe_cache_get(const struct probe_cache *cache, const struct invocation *invocation,
                     probes_t *probes) {
  size_t start = table_get(&cache->entries, invocation->fingerprint), had = probes->count;
  if (!start || !invocation->fingerprint) return false;
  struct stream stream = {.at = cache->old.data + start, .left = cache->old.size - start};
  stream.left = transfer_count(&stream, 0, 1);
  uint8_t is_whole = 0;
  TRANSFER(&stream, is_whole);
  while (stream.left && !stream.is_damaged) {
    struct input input = {.invocation = invocation};
    struct probe probe = {.target = target_create(xmemdup(&input, sizeof input), false)};
    transfer_probe(&stream, &probe);
    VEC_PUSH(probes, probe);
  }
  while (stream.is_damaged && probes->count > had)
    probe_free(&probes->items[--probes->count]);
  return is_whole && !stream.is_damaged;
}

/* On a busy machine, a test may pass a limit that it usually keeps to. */
static bool may_be_chance(enum skip_reason reason) {
  return reason == SKIP_NEEDS_TIME || reason == SKIP_CANNOT_FORK;
}

static struct new_entry *entry_of(struct probe_cache *cache, const struct invocation *invocation) {
  uint64_t *number = table_at(&cache->new_numbers, (uintptr_t)invocation);
  if (!*number) {
    VEC_PUSH(&cache->new, (struct new_entry){.fingerprint = invocation->fingerprint});
    *number = cache->new.count;
  }
  return &cache->new.items[*number - 1];
}

void probe_cache_put(struct probe_cache *cache, struct probe *probe) {
  struct new_entry *entry = entry_of(cache, probe->target->input->invocation);
  if (!entry->fingerprint || may_be_chance(probe->skip.reason) ||
      cache->new_size >= PROBE_CACHE_MAX_BYTES) {
    entry->has_gap = true;
    return;
  }
  size_t had = entry->probes.size;
  transfer_probe(&(struct stream){.sink = &entry->probes}, probe);
  cache->new_size += entry->probes.size - had;
}

void probe_cache_note_end(struct probe_cache *cache, const struct invocation *invocation) {
  entry_of(cache, invocation)->has_ended = true;
}

static void write_entry(const struct new_entry *entry, struct bytes *file) {
  uint8_t is_whole = entry->has_ended && !entry->has_gap;
  size_t size = sizeof is_whole + entry->probes.size;
  bytes_append(file, &entry->fingerprint, sizeof entry->fingerprint);
  bytes_append(file, &size, sizeof size);
  bytes_append(file, &is_whole, sizeof is_whole);
  bytes_append(file, bytes_text(&entry->probes), entry->probes.size);
}

void probe_cache_close(struct probe_cache *cache) {
  struct bytes file = {0};
  bytes_resize(&file, sizeof(uint64_t));
  VEC_EACH (entry, &cache->new) {
    if (entry->fingerprint) write_entry(entry, &file);
    bytes_free(&entry->probes);
  }
  uint64_t sum = checksum(cache, &file);
  memcpy(file.data, &sum, sizeof sum);
  if (!bytes_equal(&file, &cache->old)) file_write(cache->path, file.data, file.size);
  bytes_free(&file);
  table_free(&cache->entries);
  table_free(&cache->new_numbers);
  VEC_FREE(&cache->new);
  bytes_free(&cache->old);
  free(cache->path);
  free(cache);
}
