/* Describes a host to the build files, by the keys of a unit that directory.h lists. */
#include "engine/export/escape.h"
#include "engine/export/hosts/details.h"
#include "report/formats/text.h"
#include "roles/names.h"
#include "support/files.h"

#include <string.h>

static json_t *relative(const char *from, const char *path) {
  return text_into_json(path_between(from, path));
}

/* A path from the top of the sources or, if it is `built`, of the build. */
static json_t *place_of(const struct host_details *details, const char *path) {
  const struct export_options *options = details->options;
  bool is_built = details->built->layout.build && path_below(options->build, path);
  return json_pack("{s:o, s:b}", "path", relative(is_built ? options->build : options->root, path),
                   "built", is_built);
}

static void set_list(json_t *unit, const char *key, json_t *list) {
  if (json_array_size(list)) json_object_set(unit, key, list);
  json_decref(list);
}

static void describe_companions(const struct host_details *details, enum inclusion inclusion,
                                json_t *unit) {
  json_t *left_out = json_array(), *objects = json_array();
  VEC_EACH (companion, &details->companions) {
    bool is_linked = companion_is_linked(companion, inclusion);
    char *word = is_linked
                     ? xstrdup(companion->word)
                     : path_between(details->options->root, companion->compilation->note.source);
    if (escape_is_plain(word))
      json_array_append_new(is_linked ? objects : left_out, json_string(word));
    free(word);
  }
  json_object_set_new(unit, "left_out", left_out);
  json_object_set_new(unit, "objects", objects);
}

/* The CMake target that makes it, or null. */
static char *maker_of(const struct built *built, const struct driver_part *part) {
  if (part->output)
    return build_target_cmake_name(&(strings_t){(char **)&part->output, 1, 0}, part->output);
  char *name = NULL, *real = realpath(part->path, NULL);
  VEC_EACH (link, &built->links) {
    char *other = link->is_shared ? realpath(link->note.output, NULL) : NULL;
    if (!name && real && other && strcmp(real, other) == 0)
      name = build_target_cmake_name(&link->note.inputs, link->note.output);
    free(other);
  }
  free(real);
  return name;
}

static json_t *describe_addition(const struct host_details *details,
                                 const struct addition *addition) {
  const struct driver_part *part = addition->part;
  json_t *item = json_object();
  char *maker = addition->recompiled ? NULL : maker_of(details->built, part);
  if (maker && escape_is_plain(maker)) json_object_set_new(item, "maker", json_string(maker));
  free(maker);
  if (!addition->is_library) json_object_set_new(item, "from", place_of(details, part->source));
  if (addition->recompiled) return item;
  char *file = addition->is_library ? build_target_libtool_file(part->path) : xstrdup(part->path);
  json_object_set_new(item, "file", relative(details->options->build, file));
  free(file);
  return item;
}

/* Libraries that are found by a path on this machine are left to the project's targets. */
static json_t *portable_externals(const strings_t *externals) {
  json_t *list = json_array();
  bool has_directory = false;
  VEC_EACH (word, externals)
    has_directory |= name_in(*word, "-L*");
  VEC_EACH (word, externals)
    if (name_in(*word, has_directory ? "-lm -pthread" : "-l* -pthread") && escape_is_plain(*word))
      json_array_append_new(list, json_string(*word));
  return list;
}

/* A build among the sources does not show which of the two a directory's headers belong to. */
static void add_include(const struct host_details *details, const char *directory,
                        json_t *includes) {
  json_array_append_new(includes, place_of(details, directory));
  if (details->built->layout.build) return;
  json_array_append_new(
      includes,
      json_pack("{s:o, s:b}", "path", relative(details->options->build, directory), "built", true));
}

static void describe_needs(const struct host_details *details, enum inclusion inclusion,
                           json_t *unit) {
  json_t *additions = json_array(), *includes = json_array(), *definitions = json_array();
  VEC_EACH (addition, &details->additions)
    if (addition_is_linked(details, addition, inclusion))
      json_array_append_new(additions, describe_addition(details, addition));
  VEC_EACH (directory, &details->directories)
    add_include(details, *directory, includes);
  VEC_EACH (macro, &details->driver->needs.definitions)
    json_array_append_new(definitions, json_string(*macro));
  set_list(unit, "additions", additions);
  set_list(unit, "includes", includes);
  set_list(unit, "definitions", definitions);
  set_list(unit, "externals", portable_externals(&details->externals));
}

void host_describe(const struct host *host, enum inclusion inclusion, json_t *unit) {
  const struct host_details *details = host->details;
  build_target_describe(&details->target, details->options->build, unit);
  json_object_set_new(unit, "cxx", json_boolean(host->is_cxx));
  if (!host->is_cxx && host_links_cxx(host)) json_object_set_new(unit, "links_cxx", json_true());
  json_object_set_new(unit, "warns", json_true());
  if (host->source) {
    char *directory = path_parent(host->source);
    json_object_set_new(unit, "directory", relative(details->options->root, directory));
    free(directory);
    json_object_set_new(unit, "follows", relative(details->options->root, host->source));
    describe_companions(details, inclusion, unit);
  }
  if (details->driver) describe_needs(details, inclusion, unit);
}
