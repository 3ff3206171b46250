#include "engine/discover/cmake_cache.h"

#include "support/files.h"
#include "support/text.h"

#include <string.h>

struct cmake_cache cmake_cache_read(void) {
  struct cmake_cache cache = {0};
  file_read("CMakeCache.txt", &cache.text);
  for (char *rest = (char *)cache.text.data, *line = NULL; (line = strsep(&rest, "\n"));) {
    const char *name = strsep(&line, ":"), *type = line ? strsep(&line, "=") : NULL;
    if (line && !strchr("#/", *name))
      VEC_PUSH(&cache.entries, (struct cache_entry){name, type, line});
  }
  return cache;
}

const char *cmake_cache_value(const struct cmake_cache *cache, const char *name) {
  VEC_EACH (entry, &cache->entries)
    if (strcmp(entry->name, name) == 0) return entry->value;
  return "";
}

void cmake_cache_free(struct cmake_cache *cache) {
  bytes_free(&cache->text);
  VEC_FREE(&cache->entries);
}

/* Whether an object is left of those that Ninja's log names as "TARGET.dir/CONFIGURATION/FILE". */
static bool is_built(const struct bytes *log, const char *configuration) {
  char *folder = xformat(".dir/%s/", configuration);
  bool built = false;
  for (const char *at = bytes_text(log); !built && (at = strstr(at, folder)); at++) {
    const char *path = at;
    while (path > bytes_text(log) && path[-1] != '\t')
      path--;
    char *object = xmemdup(path, strcspn(path, "\t\n"));
    built = file_exists(object);
    free(object);
  }
  free(folder);
  return built;
}

/* CMake writes a build-CONFIGURATION.ninja for each. The cache's list is not the one that counts if
 * the project sets a variable of that name. */
struct configurations configurations_find(const struct cmake_cache *cache) {
  struct configurations found = {0};
  if (strcmp(cmake_cache_value(cache, "CMAKE_GENERATOR"), "Ninja Multi-Config") != 0) return found;
  strings_t names = {0};
  struct bytes log = {0};
  directory_list(".", &names);
  file_read(".ninja_log", &log);
  VEC_EACH (file, &names) {
    const char *name = text_after(*file, "build-");
    char *suffix = strrchr(*file, '.');
    if (!name || !suffix || strcmp(suffix, ".ninja") != 0) continue;
    *suffix = 0;
    strings_add(&found.all, name);
    if (is_built(&log, name)) strings_add(&found.built, name);
  }
  bytes_free(&log);
  strings_free(&names);
  return found;
}

static void append_names(struct bytes *text, const strings_t *names) {
  VEC_EACH (name, names)
    bytes_printf(text, "%s%s", name == names->items ? "" : ", ", *name);
}

char *configurations_check(const struct configurations *configurations, const char *chosen) {
  const strings_t *all = &configurations->all, *built = &configurations->built;
  if (!all->count || (chosen && strings_match(built, chosen))) return NULL;
  struct bytes text = {0};
  if (chosen && strings_match(all, chosen)) {
    bytes_printf(&text,
                 "the configuration %s is not built. Build it with `cmake --build . --config %s`, "
                 "or give another --config",
                 chosen, chosen);
  } else if (chosen) {
    bytes_printf(&text, "this build has no configuration %s. Give --config one of: ", chosen);
    append_names(&text, all);
  } else if (built->count) {
    bytes_printf(&text, "several configurations are built. Give --config one of: ");
    append_names(&text, built);
  } else {
    bytes_printf(&text,
                 "no configuration is built. Run `cmake --build . --config NAME` with one of: ");
    append_names(&text, all);
  }
  return (char *)text.data;
}

void configurations_free(struct configurations *configurations) {
  strings_free(&configurations->all);
  strings_free(&configurations->built);
}
