#include "engine/base/old_driver.h"

#include "engine/api/driver_source.h"
#include "support/tuning.h"

#include <string.h>

/* It shares all but its two lists with the original. */
static struct api copy_lists(const struct api *api) {
  struct api copy = *api;
  copy.functions.items =
      xmemdup(api->functions.items, api->functions.count * sizeof *api->functions.items);
  copy.types.items = xmemdup(api->types.items, api->types.count * sizeof *api->types.items);
  VEC_EACH (function, &copy.functions)
    function->detail = NULL;
  return copy;
}

static void free_lists(struct api *copy) {
  VEC_EACH (function, &copy->functions)
    free(function->detail);
  free(copy->functions.items);
  free(copy->types.items);
}

/* A class that the base lacks cannot be cast to its bases. The compiler names it in quotes. */
static size_t drop_failed_casts(struct api *api, const char *log) {
  size_t count = 0;
  VEC_EACH (type, &api->types) {
    const char *last_scope = strrchr(type->name ? type->name : "", ':');
    char *quoted = xformat("named '%s'", last_scope ? last_scope + 1 : type->name);
    char *unknown = xformat("type name '%s'", last_scope ? last_scope + 1 : type->name);
    if (type->bases.count && (strstr(log, quoted) || strstr(log, unknown)))
      type->bases.count = 0, count++;
    free(unknown);
    free(quoted);
  }
  return count;
}

/* A driver's own object is the first that it links. */
static const struct compilation *own_compilation(const struct built *built,
                                                 const struct linking *link) {
  VEC_EACH (compilation, &built->compilations)
    if (link->note.inputs.count &&
        strcmp(compilation->note.output, link->note.inputs.items[0]) == 0)
      return compilation;
  return NULL;
}

bool old_driver_mend(struct base_place place, old_files_t *files, const struct api *api,
                     const struct linking *link, struct bytes *log) {
  const struct compilation *compilation = own_compilation(place.built, link);
  if (!compilation) return false;
  VEC_PUSH(files, (struct old_file){xstrdup(compilation->note.source), .keeps_lines = true});
  struct old_file *source = &files->items[files->count - 1];
  strings_add(&source->names, source->path);
  struct api old = copy_lists(api);
  bool is_built = false;
  for (int tries = 0; !is_built && tries < DRIVER_MAX_TRIES; tries++) {
    if (!(api_drop_failed_thunks(&old, bytes_text(log)) + drop_failed_casts(&old, bytes_text(log))))
      break;
    bytes_free(&source->content);
    source->content = driver_source(&old);
    old_files_write(files, place.directory);
    is_built = base_compile(place, compilation, log) && base_link(place, link, log);
  }
  free_lists(&old);
  return is_built;
}
