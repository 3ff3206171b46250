#include "engine/discover/process_notes.h"

#include "protocol/record.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <sys/stat.h>

/* The notes of one process, as they are read. A process that calls exec holds several programs. */
struct reader {
  noted_processes_t *all;
  struct table *callees;
  struct noted_process current;
  bool running; /* the current one has become its coverage variant */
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

static void add_gap(struct reader *reader, enum skip_reason reason, const char *path) {
  const char *directory = text_or(reader->current.invocation->directory, "/");
  struct skip gap = {0};
  skip_set(&gap, reason, path ? path_shown(directory, path) : NULL);
  VEC_PUSH(&reader->current.gaps, gap);
}

static enum skip_reason why_not_repeatable(const struct reader *reader) {
  const struct invocation *invocation = reader->current.invocation;
  if (!reader->running || !invocation->arguments.count) return SKIP_RECORD_DAMAGED;
  if (!reader->current.is_ours) return SKIP_FOREIGN_PROGRAM;
  return invocation->directory ? invocation->skip_reason : SKIP_DIRECTORY_GONE;
}

static void finish(struct reader *reader) {
  struct invocation *invocation = reader->current.invocation;
  if (invocation) {
    invocation->skip_reason = why_not_repeatable(reader);
    if (!invocation->directory) invocation->directory = xstrdup("");
    if (!invocation->environment.items) *(char **)VEC_RESERVE(&invocation->environment, 1) = NULL;
    VEC_PUSH(reader->all, reader->current);
  }
  table_free(&reader->paths);
  *reader = (struct reader){reader->all, .callees = reader->callees};
}

/* Whether the file is still the one that a file_version describes. */
static bool read_version(uint64_t *hash, const char *path, const char *data, size_t size) {
  struct stat status = {0};
  *hash = hash_bytes(data, size, *hash);
  return size == sizeof(struct file_version) && stat(path, &status) == 0 &&
         memcmp(data, &FILE_VERSION(status), size) == 0;
}

static void read_ancestor(struct reader *reader, const char *data, size_t size) {
  strings_t words = {0};
  split_strings(data, size, &words);
  if (words.count >= 2) {
    struct ancestor ancestor = {xstrdup(words.items[0]), xstrdup(words.items[1]), {0}};
    for (size_t i = 2; i < words.count; i++)
      strings_add(&ancestor.arguments, words.items[i]);
    VEC_PUSH(&reader->current.ancestors, ancestor);
  }
  strings_free(&words);
}

static uint64_t number_in(const char *data, size_t size) {
  uint64_t number = 0;
  if (size == sizeof number) memcpy(&number, data, size);
  return number;
}

static void read_start(struct reader *reader, enum note_kind kind, const char *data, size_t size) {
  struct invocation *invocation = reader->current.invocation;
  if (kind == NOTE_ARGUMENTS) split_strings(data, size, &invocation->arguments);
  if (kind == NOTE_ENVIRONMENT) split_strings(data, size, &invocation->environment);
  if (kind == NOTE_DIRECTORY) replace_text(&invocation->directory, data, size);
  if (kind == NOTE_ANCESTOR) read_ancestor(reader, data, size);
  if (kind == NOTE_TIME) reader->current.started_ns = number_in(data, size);
  /* A program that has gone is reported when it cannot be started. */
  if (kind == NOTE_VERSION &&
      !read_version(&reader->current.program_version, invocation->program, data, size) &&
      file_exists(invocation->program))
    add_gap(reader, SKIP_PROGRAM_REPLACED, NULL);
}

/* Only a file's first use counts: one that the program wrote itself, it will write again. */
static void read_file(struct reader *reader, enum note_kind kind, const char *data, size_t size) {
  size_t path_size = strnlen(data, size);
  if (kind == NOTE_WRITTEN && table_add(&reader->paths, hash_bytes(data, path_size, NOTE_WRITTEN)))
    strings_addf(&reader->current.written, "%.*s", (int)path_size, data);
  bool first = table_add(&reader->paths, hash_bytes(data, path_size, 0));
  if (!first || path_size == size || data[0] != '/') return;
  const char *rest = data + path_size + 1;
  size -= path_size + 1;
  if (kind == NOTE_FILE)
    VEC_PUSH(&reader->current.invocation->files,
             (struct recorded_file){path_absolute(NULL, data), bytes_copy(rest, size)});
  if (kind == NOTE_LARGE_FILE && !read_version(&reader->current.large_versions, data, rest, size))
    add_gap(reader, SKIP_LARGE_FILE_GONE, data);
}

static void read_name(struct reader *reader, enum note_kind kind, const char *data, size_t size) {
  char *name = xmemdup(data, size);
  if (kind == NOTE_LOOKUP)
    strings_add(&reader->current.lookups, name);
  else if (kind == NOTE_LOADED)
    strings_add(&reader->current.loaded, name);
  else
    add_gap(reader, kind == NOTE_PIPE ? SKIP_READS_PIPE : SKIP_INHERITED_FILE, name);
  free(name);
}

static void read_note(struct reader *reader, enum note_kind kind, const char *data, size_t size) {
  if (kind == NOTE_PROGRAM) {
    finish(reader);
    reader->current.invocation = xcalloc(1, sizeof(struct invocation));
    reader->current.invocation->program = xmemdup(data, size);
  }
  struct invocation *invocation = reader->current.invocation;
  if (!invocation) return;
  if (kind < NOTE_ROOT) read_start(reader, kind, data, size);
  if (kind == NOTE_ROOT) reader->running = true, reader->current.is_ours = size > 0;
  if (kind == NOTE_STDIN) bytes_append(&invocation->standard_input, data, size);
  if (kind == NOTE_STDIN_ENDLESS) invocation->skip_reason = SKIP_ENDLESS_STDIN;
  if (kind == NOTE_FILE || kind == NOTE_WRITTEN || kind == NOTE_LARGE_FILE)
    read_file(reader, kind, data, size);
  if (kind == NOTE_PIPE || kind == NOTE_INHERITED || kind == NOTE_LOOKUP || kind == NOTE_LOADED)
    read_name(reader, kind, data, size);
  if (kind == NOTE_CALLEE) table_add(reader->callees, number_in(data, size));
  if (kind == NOTE_BEHAVIOUR) reader->current.behaviour += number_in(data, size);
  if (kind == NOTE_LITERALS) invocation->literal_sum = number_in(data, size);
  if (kind != NOTE_END) return;
  if (reader->current.ended_ns) invocation->literal_sum = 0; /* it has children, with their own */
  reader->current.ended_ns = number_in(data, size);
}

static void read_process(const struct bytes *notes, noted_processes_t *all, struct table *callees) {
  struct reader reader = {all, .callees = callees};
  struct record_note note;
  size_t at = 0;
  for (; notes->size - at >= sizeof note; at += sizeof note + note.size) {
    memcpy(&note, notes->data + at, sizeof note);
    if (note.size > notes->size - at - sizeof note) break;
    read_note(&reader, note.kind, (const char *)notes->data + at + sizeof note, note.size);
  }
  if (at < notes->size && reader.current.invocation) add_gap(&reader, SKIP_RECORD_DAMAGED, NULL);
  finish(&reader);
}

static bool read_named(const char *directory, const char *prefix, const char *rest,
                       struct bytes *content) {
  char *path = xformat("%s/%s%s", directory, prefix, rest);
  content->size = 0;
  bool read = file_read(path, content);
  free(path);
  return read;
}

noted_processes_t process_notes_read_invocations(const char *directory, struct table *callees) {
  noted_processes_t all = {0};
  strings_t names = {0};
  struct bytes notes = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names)
    if (text_after(*name, "process-") && read_named(directory, "", *name, &notes))
      read_process(&notes, &all, callees);
  bytes_free(&notes);
  strings_free(&names);
  return all;
}

void noted_processes_free(noted_processes_t *processes) {
  VEC_EACH (noted, processes) {
    if (noted->invocation) invocation_free(noted->invocation);
    VEC_EACH (ancestor, &noted->ancestors) {
      free(ancestor->pid);
      free(ancestor->directory);
      strings_free(&ancestor->arguments);
    }
    VEC_EACH (gap, &noted->gaps)
      skip_free(gap);
    VEC_FREE(&noted->ancestors);
    VEC_FREE(&noted->gaps);
    strings_free(&noted->lookups);
    strings_free(&noted->written);
    strings_free(&noted->loaded);
  }
  VEC_FREE(processes);
}

struct bytes process_notes_read_coverage(const char *directory, struct sites *sites) {
  struct bytes covered = {0}, content = {0};
  strings_t names = {0};
  bytes_resize(&covered, 0);
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    const char *id = text_after(*name, "module-");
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
