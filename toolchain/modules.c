#include "toolchain/modules.h"

#include "support/files.h"

#include <inttypes.h>

#define STORE_KIND "modules"

bool module_is_interface(const struct argument *source) {
  return source->language ? matches_any(source->language, MODULE_LANGUAGES)
                          : matches_any(source->value, MODULE_NAMES);
}

bool module_is_precompiled(const struct argument *source) {
  return source->language ? matches_any(source->language, "pcm")
                          : matches_any(source->value, "*.pcm");
}

/* Both steps find the store from the .pcm file, since their outputs may lie apart. */
void module_clear_variants(const char *precompiled) {
  struct project project = project_find(precompiled, precompiled);
  char *directory = project_store_path(&project, STORE_KIND, precompiled, NULL);
  tree_remove(directory);
  free(project_store_directory(&project, STORE_KIND, precompiled, NULL));
  free(directory);
  project_free(&project);
}

char *module_variant_path(const char *precompiled, enum variant variant) {
  struct project project = project_find(precompiled, precompiled);
  char *directory = project_store_path(&project, STORE_KIND, precompiled, NULL);
  struct bytes content = {0};
  file_read(precompiled, &content);
  char *path =
      xformat("%s/%s-%016" PRIx64 ".pcm", directory, variant_key(variant), bytes_hash(&content, 0));
  bytes_free(&content);
  free(directory);
  project_free(&project);
  return path;
}
