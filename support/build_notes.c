#include "support/build_notes.h"

#include "support/files.h"
#include "support/text.h"

#include <string.h>

/* A table of fields ends with one that has no key. */
struct field {
  const char *key;
  size_t offset;
  bool is_list;
};

#define FIELD(note, name, is_list) {#name "=", offsetof(struct note, name), is_list}

static const struct field compilation_fields[] = {FIELD(compilation_note, directory, false),
                                                  FIELD(compilation_note, source, false),
                                                  FIELD(compilation_note, output, false),
                                                  FIELD(compilation_note, language, false),
                                                  FIELD(compilation_note, flags, true),
                                                  FIELD(compilation_note, headers, true),
                                                  FIELD(compilation_note, externals, true),
                                                  FIELD(compilation_note, spelling, true),
                                                  {0}};
static const struct field link_fields[] = {FIELD(link_note, output, false),
                                           FIELD(link_note, kind, false),
                                           FIELD(link_note, inputs, true),
                                           FIELD(link_note, externals, true),
                                           FIELD(link_note, variants, true),
                                           FIELD(link_note, command, true),
                                           {0}};
static const struct field deferred_fields[] = {
    FIELD(deferred_note, root, false),  FIELD(deferred_note, store, false),
    FIELD(deferred_note, cache, false), FIELD(deferred_note, digest, false),
    FIELD(deferred_note, roles, false), FIELD(deferred_note, environment, true),
    FIELD(deferred_note, files, true),  {0}};

static void *member(const void *note, const struct field *field) {
  return (char *)note + field->offset;
}

static void note_encode(const struct field *fields, const void *note, struct bytes *text) {
  for (const struct field *field = fields; field->key; field++) {
    void *value = member(note, field);
    strings_t values = field->is_list ? *(strings_t *)value : (strings_t){value, 1, 0};
    VEC_EACH (each, &values) {
      bytes_append(text, field->key, strlen(field->key));
      bytes_append(text, *each, strlen(*each) + 1);
    }
  }
}

static bool note_write(const char *directory, const char *name, const struct field *fields,
                       const void *note) {
  struct bytes text = {0};
  note_encode(fields, note, &text);
  char *path = path_absolute(directory, name);
  bool written = file_write(path, text.data, text.size);
  free(path);
  bytes_free(&text);
  return written;
}

static bool note_decode(const struct bytes *text, const struct field *fields, void *note) {
  bool is_whole = true;
  for (const struct field *field = fields; field->key; field++) {
    char **single = member(note, field);
    for (size_t at = 0; at < text->size; at += strlen(bytes_text(text) + at) + 1) {
      const char *value = text_after(bytes_text(text) + at, field->key);
      if (value && field->is_list) strings_add(member(note, field), value);
      if (value && !field->is_list && !*single) *single = xstrdup(value);
    }
    is_whole &= field->is_list || *single;
  }
  return is_whole;
}

static bool note_read(const char *directory, const char *name, const struct field *fields,
                      void *note) {
  struct bytes text = {0};
  char *path = path_absolute(directory, name);
  bool is_whole = file_read(path, &text) && note_decode(&text, fields, note);
  free(path);
  bytes_free(&text);
  return is_whole;
}

static void note_free(const struct field *fields, void *note) {
  for (const struct field *field = fields; field->key; field++) {
    if (field->is_list)
      strings_free(member(note, field));
    else
      free(*(char **)member(note, field));
  }
}

bool compilation_note_write(const char *directory, const struct compilation_note *note) {
  return note_write(directory, COMPILATION_NOTE_NAME, compilation_fields, note);
}

bool compilation_note_read(const char *directory, struct compilation_note *note) {
  *note = (struct compilation_note){0};
  return note_read(directory, COMPILATION_NOTE_NAME, compilation_fields, note);
}

void compilation_note_free(struct compilation_note *note) { note_free(compilation_fields, note); }

bool link_note_write(const char *directory, const struct link_note *note) {
  return note_write(directory, LINK_NOTE_NAME, link_fields, note);
}

bool link_note_read(const char *directory, struct link_note *note) {
  *note = (struct link_note){0};
  return note_read(directory, LINK_NOTE_NAME, link_fields, note);
}

void link_note_free(struct link_note *note) { note_free(link_fields, note); }

strings_t compilation_note_arguments(const struct compilation_note *note) {
  strings_t words = {0};
  VEC_EACH (flag, &note->flags)
    strings_add(&words, *flag);
  strings_addf(&words, "-x%s", note->language);
  strings_add(&words, note->spelling.count ? note->spelling.items[0] : note->source);
  strings_add(&words, "-c");
  strings_add(&words, "-o");
  strings_add(&words, note->output);
  return words;
}

void compilation_note_encode(const struct compilation_note *note, struct bytes *text) {
  note_encode(compilation_fields, note, text);
}

bool compilation_note_decode(const struct bytes *text, struct compilation_note *note) {
  *note = (struct compilation_note){0};
  return note_decode(text, compilation_fields, note);
}

void deferred_note_encode(const struct deferred_note *note, struct bytes *text) {
  note_encode(deferred_fields, note, text);
}

bool deferred_note_decode(const struct bytes *text, struct deferred_note *note) {
  *note = (struct deferred_note){0};
  return note_decode(text, deferred_fields, note);
}

void deferred_note_free(struct deferred_note *note) { note_free(deferred_fields, note); }
