#include "engine/driver/built.h"

#include "engine/driver/walk.h"
#include "protocol/variant_note.h"
#include "support/files.h"
#include "support/root.h"

#include <string.h>

bool strings_have(const strings_t *list, const char *text) {
  VEC_EACH (item, list)
    if (strcmp(*item, text) == 0) return true;
  return false;
}

bool strings_add_once(strings_t *list, const char *text) {
  if (strings_have(list, text)) return false;
  strings_add(list, text);
  return true;
}

enum role built_role(const struct built *built, const char *path, const char *name,
                     const char *linkage_name) {
  enum role role;
  if (overrides_match(built->overrides, path, name, linkage_name, &role)) return role;
  return layout_role(&built->layout, path, false);
}

bool linking_takes(const struct linking *link, const struct compilation *compilation) {
  const struct compilation_note *note = &compilation->note;
  return compilation->is_linked ? strcmp(note->output, link->note.output) == 0 &&
                                      strings_have(&link->note.inputs, note->source)
                                : strings_have(&link->note.inputs, note->output);
}

bool built_is_of_driver(const char *path) {
  return strstr(path, "/" STORE_NAME "/" STORE_DRIVERS "/");
}

/* A store in a directory such as /tmp is shared with other projects. */
static bool belongs(const struct built *built, const char *store, const char *output) {
  return (built->has_drivers || !built_is_of_driver(output)) &&
         (strcmp(path_name(store), STORE_NAME) == 0 || path_below(built->root, output));
}

static void read_compilation(struct built *built, const char *store, const char *directory) {
  struct compilation compilation = {0};
  struct compilation_note *note = &compilation.note;
  if (!compilation_note_read(directory, note) || !belongs(built, store, note->output) ||
      !file_exists(note->source)) {
    compilation_note_free(note);
    return;
  }
  char *kept = path_absolute(directory, COMPILATION_KEPT_OBJECT);
  compilation.is_linked = file_exists(kept);
  compilation.object = xstrdup(compilation.is_linked ? kept : note->output);
  compilation.is_cxx = strcmp(note->language, "c++") == 0;
  if (!overrides_match(built->overrides, note->source, "", "", &compilation.role))
    compilation.role = layout_role(&built->layout, note->source, true);
  VEC_PUSH(&built->compilations, compilation);
  free(kept);
}

static void read_link(struct built *built, const char *store, const char *directory) {
  struct linking link = {0};
  if (link_note_read(directory, &link.note) && belongs(built, store, link.note.output)) {
    link.is_shared = strcmp(link.note.kind, "shared") == 0;
    VEC_PUSH(&built->links, link);
  } else {
    link_note_free(&link.note);
  }
}

static void read_notes(struct built *built, const char *store, const char *kind,
                       void (*read_one)(struct built *, const char *, const char *)) {
  char *parent = path_absolute(store, kind);
  strings_t names = {0};
  directory_list(parent, &names);
  VEC_EACH (name, &names) {
    char *directory = path_absolute(parent, *name);
    read_one(built, store, directory);
    free(directory);
  }
  strings_free(&names);
  free(parent);
}

/* Where a program was linked, though it may have been moved since, and which store has its note. */
static void trace_program(const char *program, strings_t *outputs, strings_t *stores) {
  struct bytes file = {0};
  struct variant_note note;
  if (file_read(program, &file) && variant_note_in_file(file.data, file.size, &note)) {
    strings_add_once(outputs, note.output);
    char *store = path_absolute(note.paths[VARIANT_SANITIZER], "../../../..");
    strings_add_once(stores, store);
    free(store);
  }
  bytes_free(&file);
}

static void add_store_beside(const char *path, strings_t *stores) {
  char *store = path_absolute(path, "../" STORE_NAME);
  strings_add_once(stores, store);
  free(store);
}

/* A build that we did not set up has a store beside each output. */
static void read_stores(struct built *built, strings_t *stores) {
  VEC_EACH (file, &built->files)
    if (!built->is_configured && strcmp(path_name(*file), STORE_NAME) == 0)
      strings_add_once(stores, *file);
  for (size_t i = 0, links_seen = 0; i < stores->count; i++) {
    read_notes(built, stores->items[i], COMPILATION_NOTES, read_compilation);
    read_notes(built, stores->items[i], LINK_NOTES, read_link);
    for (; !built->is_configured && links_seen < built->links.count; links_seen++)
      VEC_EACH (input, &built->links.items[links_seen].note.inputs)
        add_store_beside(*input, stores);
  }
}

static int by_source(const void *a, const void *b) {
  const struct compilation *x = a, *y = b;
  int order = strcmp(x->note.source, y->note.source);
  return order ? order : strcmp(x->note.output, y->note.output);
}

static int by_output(const void *a, const void *b) {
  const struct linking *x = a, *y = b;
  return strcmp(x->note.output, y->note.output);
}

static void keep_present_links(struct built *built, const strings_t *run) {
  size_t kept = 0;
  VEC_EACH (link, &built->links) {
    link->is_run = strings_have(run, link->note.output);
    if (link->is_run || file_exists(link->note.output))
      built->links.items[kept++] = *link;
    else
      link_note_free(&link->note);
  }
  built->links.count = kept;
}

char *built_output_of(const char *program) {
  strings_t outputs = {0}, stores = {0};
  trace_program(program, &outputs, &stores);
  char *output = xstrdup(outputs.count ? outputs.items[0] : program);
  strings_free(&outputs);
  strings_free(&stores);
  return output;
}

struct built built_read(const char *root, const char *directory, const strings_t *programs,
                        bool with_drivers) {
  struct built built = {root,
                        directory,
                        .has_drivers = with_drivers,
                        .files = walk_tree(directory, "CMakeFiles"),
                        .layout = layout_find(root, directory),
                        .overrides = overrides_read(root)};
  free(root_configured(&built.store));
  built.is_configured = built.store;
  if (!built.store) built.store = path_absolute(directory, STORE_NAME);
  strings_t stores = {0}, run = {0};
  strings_add(&stores, built.store);
  VEC_EACH (program, programs)
    trace_program(*program, &run, &stores);
  read_stores(&built, &stores);
  keep_present_links(&built, &run);
  VEC_SORT(&built.compilations, by_source);
  VEC_SORT(&built.links, by_output);
  strings_free(&run);
  strings_free(&stores);
  return built;
}

static bool is_noted_below(const char *notes, const char *directory) {
  struct compilation_note compilation;
  struct link_note link;
  bool is_compilation = compilation_note_read(notes, &compilation);
  bool is_link = link_note_read(notes, &link);
  bool is_below = (is_compilation && path_below(directory, compilation.output)) ||
                  (is_link && path_below(directory, link.output));
  compilation_note_free(&compilation);
  link_note_free(&link);
  return is_below;
}

void built_forget(const struct built *built, const char *directory) {
  static const char *const kinds[] = {COMPILATION_NOTES, LINK_NOTES};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    char *parent = path_absolute(built->store, kinds[i]);
    strings_t names = {0};
    directory_list(parent, &names);
    VEC_EACH (name, &names) {
      char *notes = path_absolute(parent, *name);
      if (is_noted_below(notes, directory)) tree_remove(notes);
      free(notes);
    }
    strings_free(&names);
    free(parent);
  }
}

void built_free(struct built *built) {
  VEC_EACH (compilation, &built->compilations) {
    compilation_note_free(&compilation->note);
    free(compilation->object);
  }
  VEC_EACH (link, &built->links)
    link_note_free(&link->note);
  VEC_FREE(&built->compilations);
  VEC_FREE(&built->links);
  overrides_destroy(built->overrides);
  layout_free(&built->layout);
  strings_free(&built->files);
  free(built->store);
}
