/* What CMake has stored about the build in the working directory: its cache, and the configurations
 * of a multi-config build. */
#pragma once

#include "support/bytes.h"

struct cache_entry {
  const char *name, *type, *value;
};

struct cmake_cache {
  struct bytes text;
  VEC(struct cache_entry) entries; /* none outside a CMake build directory */
};

struct cmake_cache cmake_cache_read(void);
/* "" if there is no such entry. */
const char *cmake_cache_value(const struct cmake_cache *cache, const char *name);
void cmake_cache_free(struct cmake_cache *cache);

/* Both are empty unless the generator is a multi-config one. */
struct configurations {
  strings_t all, built;
};

struct configurations configurations_find(const struct cmake_cache *cache);
/* Null, or what to do about this choice of a configuration, which may be null. */
char *configurations_check(const struct configurations *configurations, const char *chosen);
void configurations_free(struct configurations *configurations);
