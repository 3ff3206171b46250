/* The host of a driver's sequences. It follows one of the project's tests, and is given whatever
 * else the driver was compiled and linked with. */
#include "engine/driver/includes.h"
#include "engine/driver/symbols.h"
#include "engine/export/escape.h"
#include "engine/export/hosts/details.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"
#include "support/text.h"

#include <string.h>
#include <sys/param.h>

/* What a source calls if it has tests in Unity, cmocka, Check, GoogleTest, Catch2 or doctest. */
static const char framework_calls[] = "UnityAssert* UnityFail _assert_* _mark_point "
                                      "_ZN7testing8internal23MakeAndRegisterTestInfo* "
                                      "_ZN5Catch7AutoRegC* _ZN7doctest6detail7regTest*";

static const struct compilation *origin_of(const struct built *built,
                                           const struct driver_part *part) {
  VEC_EACH (compilation, &built->compilations)
    if (part->source && strcmp(compilation->note.source, part->source) == 0 &&
        strcmp(compilation->note.output, part->output) == 0)
      return compilation;
  return NULL;
}

static size_t count_headers(const struct compilation *compilation, const struct api *api) {
  size_t count = 0;
  VEC_EACH (header, &api->headers)
    count += strings_have(&compilation->note.headers, *header);
  return count;
}

static size_t count_parts(const struct linking *link, const struct driver_needs *needs) {
  size_t count = 0;
  VEC_EACH (part, &needs->parts)
    count += strings_have(&link->note.inputs, text_or(part->path, part->source));
  return count;
}

static const struct linking *run_link_of(const struct built *built,
                                         const struct compilation *compilation) {
  VEC_EACH (link, &built->links)
    if (link->is_run && linking_takes(link, compilation)) return link;
  return NULL;
}

static bool has_convention(const struct compilation *compilation) {
  struct convention convention =
      convention_of(compilation->note.source, &compilation->note.headers);
  bool has = convention.style;
  convention_free(&convention);
  return has;
}

/* `link` is null for a source of the library. The criteria are in falling order of weight. */
static size_t score_model(const struct built_driver *driver, const struct compilation *compilation,
                          const struct linking *link) {
  size_t headers = count_headers(compilation, driver->api);
  size_t score = 1 + (link != NULL);
  score = 2 * score + (headers > 0);
  score = 2 * score + (link && object_needs(compilation->object, framework_calls));
  score = 2 * score + (link && has_convention(compilation));
  score = (driver->needs.parts.count + 1) * score + (link ? count_parts(link, &driver->needs) : 0);
  return (driver->api->headers.count + 1) * score + headers;
}

void host_choose_model(struct host_details *details) {
  size_t best = 0;
  VEC_EACH (compilation, &details->built->compilations) {
    if (compilation->is_cxx != details->driver->api->is_cxx) continue;
    bool is_test = source_is_test(details->options, compilation);
    const struct linking *link = is_test ? run_link_of(details->built, compilation) : NULL;
    if (!link && source_role(details->options, compilation) != ROLE_LIBRARY) continue;
    size_t score = score_model(details->driver, compilation, link);
    if (score <= best) continue;
    best = score;
    details->model = compilation;
    details->link = link;
  }
}

static void add_directory(struct host_details *details, const strings_t *known,
                          const char *directory) {
  const struct export_options *options = details->options;
  if (!strings_have(known, directory) &&
      (path_below(details->built->layout.top, directory) || path_below(options->build, directory)))
    strings_add_once(&details->directories, directory);
}

static void add_directories_of(struct host_details *details, const strings_t *known,
                               const struct compilation *compilation) {
  strings_t directories = include_directories(compilation, "*");
  VEC_EACH (directory, &directories)
    add_directory(details, known, *directory);
  strings_free(&directories);
}

/* Each public header must be found by its name, and so must the headers that it includes. */
static void add_directories(struct host *host) {
  struct host_details *details = host->details;
  const struct api *api = details->driver->api;
  strings_t known = details->model ? include_directories(details->model, "*") : (strings_t){0};
  char *own = host->source ? path_parent(host->source) : NULL;
  if (own) strings_add(&known, own);
  free(own);
  for (size_t i = 0; i < api->headers.count; i++) {
    const char *header = api->headers.items[i], *name = api->include_names.items[i];
    char *directory = xmemdup(header, strlen(header) - MIN(strlen(name) + 1, strlen(header)));
    add_directory(details, &known, directory);
    free(directory);
    if (details->model && strings_have(&details->model->note.headers, header)) continue;
    const struct compilation *user = NULL;
    VEC_EACH (compilation, &details->built->compilations)
      if (!user && strings_have(&compilation->note.headers, header)) user = compilation;
    if (user) add_directories_of(details, &known, user);
  }
  VEC_EACH (addition, &details->additions)
    if (addition->recompiled) add_directories_of(details, &known, addition->compilation);
  strings_free(&known);
}

/* Adds the hashes of the symbols that a file defines. */
static void add_definitions(const char *path, struct table *defined) {
  members_t members = symbols_read(path);
  VEC_EACH (symbols, &members) {
    VEC_EACH (symbol, &symbols->strong)
      table_add(defined, hash_text(*symbol, 0));
    symbols_free(symbols);
  }
  VEC_FREE(&members);
}

/* By the files of the model's link that every inclusion keeps. */
static struct table defined_in_link(const struct host_details *details) {
  struct table defined = {0};
  VEC_EACH (companion, &details->companions)
    if (companion_is_linked(companion, INCLUDES_HEADERS))
      add_definitions(companion->compilation->object, &defined);
  for (size_t i = 0; details->link && i < details->link->note.inputs.count; i++)
    if (name_in(details->link->note.inputs.items[i], "*.a *.so *.so.*"))
      add_definitions(details->link->note.inputs.items[i], &defined);
  return defined;
}

/* The link may have the same code from another file, such as the static build of a library. */
static bool is_missing(const char *path, const struct table *defined, const struct api *api) {
  struct table own = {0};
  members_t members = symbols_read(path);
  bool overlaps = false, adds = false;
  VEC_EACH (symbols, &members) {
    VEC_EACH (symbol, &symbols->strong) {
      table_add(&own, hash_text(*symbol, 0));
      overlaps |= table_get(defined, hash_text(*symbol, 0)) != 0;
    }
    symbols_free(symbols);
  }
  VEC_EACH (function, &api->functions) {
    uint64_t hash = hash_text(text_or(function->symbol, ""), 0);
    adds |= table_get(&own, hash) && !table_get(defined, hash);
  }
  VEC_FREE(&members);
  table_free(&own);
  return adds || !overlaps;
}

/* Returns whether the original's program has that source, which is then linked in any case. */
static bool keep_companion(struct host_details *details, const struct compilation *compilation) {
  VEC_EACH (companion, &details->companions) {
    if (companion->is_left_out ||
        strcmp(companion->compilation->note.source, compilation->note.source) != 0)
      continue;
    companion->least = INCLUDES_HEADERS;
    return true;
  }
  return false;
}

static void add_part(struct host *host, const struct driver_part *part,
                     const struct table *defined) {
  struct host_details *details = host->details;
  struct addition addition = {part, origin_of(details->built, part),
                              .is_library = part->path && name_in(part->path, "*.a *.so *.so.*")};
  const struct compilation *origin = addition.is_library ? NULL : addition.compilation;
  if (!addition.is_library && (!origin || keep_companion(details, origin))) return;
  if (!is_missing(origin ? origin->object : part->path, defined, details->driver->api)) return;
  if (origin && (origin->is_linked || object_defines(origin->object, "main")))
    addition.recompiled = xformat("%s/hosts/%s/%zu.o", details->options->scratch, host->name,
                                  details->additions.count);
  VEC_PUSH(&details->additions, addition);
}

static struct refusal recompile(const struct host *host, const struct addition *addition) {
  struct bytes log = {0};
  struct refusal refusal = {0};
  char *directory = path_parent(addition->recompiled);
  char *renaming = xformat("-Dmain=main_%td", addition - host->details->additions.items);
  directory_make(directory);
  if (!host_compile(host, addition->part->source, renaming, addition->recompiled, &log)) {
    const char *cause = text_or(strstr(bytes_text(&log), "error: "), bytes_text(&log));
    refusal = (struct refusal){REFUSAL_DOES_NOT_BUILD, xmemdup(cause, strcspn(cause, "\n"))};
  }
  free(renaming);
  free(directory);
  bytes_free(&log);
  return refusal;
}

static void check_name(const struct export_options *options, const char *path,
                       struct refusal *refusal) {
  char *relative =
      path_between(path_below(options->build, path) ? options->build : options->root, path);
  if (!escape_is_plain(relative)) refusal_set(refusal, REFUSAL_UNSAFE_NAME, relative);
  free(relative);
}

struct refusal host_add_needs(struct host *host) {
  struct host_details *details = host->details;
  const struct driver_needs *needs = &details->driver->needs;
  struct table defined = defined_in_link(details);
  VEC_EACH (part, &needs->parts)
    add_part(host, part, &defined);
  table_free(&defined);
  add_directories(host);
  if (details->additions.count || !details->link) {
    VEC_EACH (word, &needs->externals)
      if (!details->link || !strings_have(&details->link->note.externals, *word))
        strings_add(&details->externals, *word);
    strings_add_once(&details->externals, "-lm");
  }
  struct refusal refusal = {0};
  VEC_EACH (directory, &details->directories)
    check_name(details->options, *directory, &refusal);
  VEC_EACH (addition, &details->additions) {
    if (addition->part->path) check_name(details->options, addition->part->path, &refusal);
    if (!addition->is_library) check_name(details->options, addition->part->source, &refusal);
    if (addition->recompiled && !refusal.reason) refusal = recompile(host, addition);
  }
  return refusal;
}
