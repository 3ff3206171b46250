#include "engine/discover/process_notes.h"

#include "protocol/record.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

/* The notes of one process, as they are read. A process that calls exec holds several programs. */
struct reader {
  noted_processes_t *all;
  struct noted_process current;
  bool running; /* the current one has become its coverage variant */
  bool ours;    /* and was linked by us */
  bool again;   /* these notes repeat its start, from that variant */
  struct table paths;
};

static void split_strings(const char *data, size_t size, strings_t *list) {
  strings_free(list);
  for (const char *end = data + size; data < end; data += strnlen(data, end - data) + 1)
    strings_addf(list, "%.*s", (int)strnlen(data, end - data), data);
}

static void replace_text(char **text, const char *data, size_t size) {
  free(*text);
  *text = xmemdup(data, size);
}

static void finish(struct reader *reader) {
  struct invocation *invocation = reader->current.invocation;
  if (invocation && reader->ours && invocation->directory && invocation->arguments.count &&
      invocation->environment.count) {
    VEC_PUSH(reader->all, reader->current);
  } else if (invocation) {
    invocation_free(invocation);
    strings_free(&reader->current.ancestor);
  }
  table_free(&reader->paths);
  *reader = (struct reader){.all = reader->all};
}

static void read_start(struct reader *reader, enum note_kind kind, const char *data, size_t size) {
  struct invocation *invocation = reader->current.invocation;
  if (kind == NOTE_ARGUMENTS) split_strings(data, size, &invocation->arguments);
  if (kind == NOTE_ENVIRONMENT) split_strings(data, size, &invocation->environment);
  if (kind == NOTE_DIRECTORY) replace_text(&invocation->directory, data, size);
  if (kind == NOTE_ANCESTOR) split_strings(data, size, &reader->current.ancestor);
  if (kind == NOTE_TIME && size == sizeof(uint64_t))
    memcpy(&reader->current.started_ns, data, size);
}

/* Only a file's first use counts: one that the program wrote itself, it will write again. */
static void read_file(struct reader *reader, enum note_kind kind, const char *data, size_t size) {
  size_t path_size = strnlen(data, size);
  bool first = table_add(&reader->paths, hash_bytes(data, path_size, 0));
  if (!first || kind != NOTE_FILE || path_size == size || data[0] != '/') return;
  VEC_PUSH(&reader->current.invocation->files,
           (struct recorded_file){path_absolute(NULL, data),
                                  bytes_copy(data + path_size + 1, size - path_size - 1)});
}

static void read_note(struct reader *reader, enum note_kind kind, const char *data, size_t size) {
  if (kind == NOTE_PROGRAM) {
    if (reader->running) finish(reader);
    reader->again = reader->current.invocation;
    if (reader->again) return;
    reader->current.invocation = xcalloc(1, sizeof(struct invocation));
    reader->current.invocation->program = xmemdup(data, size);
  }
  struct invocation *invocation = reader->current.invocation;
  if (!invocation) return;
  if (kind < NOTE_ROOT && !reader->again) read_start(reader, kind, data, size);
  if (kind == NOTE_ROOT) reader->running = true, reader->ours = size > 0;
  if (kind == NOTE_STDIN) bytes_append(&invocation->standard_input, data, size);
  if (kind == NOTE_STDIN_ENDLESS) invocation->skip_reason = SKIP_ENDLESS_STDIN;
  if (kind == NOTE_FILE || kind == NOTE_WRITTEN) read_file(reader, kind, data, size);
}

static bool read_named(const char *directory, const char *prefix, const char *rest,
                       struct bytes *content) {
  char *path = xformat("%s/%s%s", directory, prefix, rest);
  content->size = 0;
  bool read = file_read(path, content);
  free(path);
  return read;
}

/* What follows the prefix, or null. */
static const char *after(const char *prefix, const char *name) {
  return strncmp(name, prefix, strlen(prefix)) == 0 ? name + strlen(prefix) : NULL;
}

noted_processes_t process_notes_read_invocations(const char *directory) {
  noted_processes_t all = {0};
  strings_t names = {0};
  struct bytes notes = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    if (!after("process-", *name) || !read_named(directory, "", *name, &notes)) continue;
    struct reader reader = {.all = &all};
    struct record_note note;
    for (size_t at = 0; notes.size - at >= sizeof note; at += note.size) {
      memcpy(&note, notes.data + at, sizeof note);
      at += sizeof note;
      if (note.size > notes.size - at) break;
      read_note(&reader, note.kind, (const char *)notes.data + at, note.size);
    }
    finish(&reader);
  }
  bytes_free(&notes);
  strings_free(&names);
  return all;
}

struct bytes process_notes_read_coverage(const char *directory, struct sites *sites) {
  struct bytes covered = {0}, content = {0};
  strings_t names = {0};
  bytes_resize(&covered, 0);
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    const char *id = after("module-", *name);
    if (!id || !read_named(directory, "", *name, &content)) continue;
    uint32_t first = sites_add(sites, &content);
    bytes_resize(&covered, sites_count(sites));
    if (first == SITE_UNKNOWN || !read_named(directory, "hits-", id, &content)) continue;
    for (size_t i = 0; i < content.size && first + i < covered.size; i++)
      covered.data[first + i] = content.data[i] != 0;
  }
  bytes_free(&content);
  strings_free(&names);
  return covered;
}
