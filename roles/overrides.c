/* Reads and applies the roles that a project sets in symtest.ini. */
#include "roles/overrides.h"

#include "roles/layout.h"
#include "roles/names.h"
#include "support/build_notes.h"
#include "support/config.h"
#include "support/files.h"
#include "support/root.h"

#include <fnmatch.h>
#include <limits.h>
#include <string.h>

struct override {
  char *pattern;
  char *resolved; /* for ".", "../include" and the like, as an absolute pattern; otherwise null */
  enum role role;
};

struct overrides {
  char *root;
  VEC(struct override) list;
};

static char *resolve(const char *root, const char *pattern) {
  if (!name_in(pattern, ". .. ../*")) return NULL;
  struct bytes escaped = {0};
  for (; *root; root++)
    bytes_printf(&escaped, strchr("*?[\\", *root) ? "\\%c" : "%c", *root);
  char *resolved = path_absolute(bytes_text(&escaped), pattern);
  bytes_free(&escaped);
  return resolved;
}

static void add_pattern(struct overrides *overrides, const char *text, size_t length,
                        enum role role) {
  if (length > 2 && strncmp(text, "./", 2) == 0) text += 2, length -= 2;
  while (length > 0 && text[length - 1] == '/')
    length--;
  if (!length) return;
  char *pattern = xmemdup(text, length);
  VEC_PUSH(&overrides->list, (struct override){pattern, resolve(overrides->root, pattern), role});
}

static void add_patterns(struct overrides *overrides, const char *text, enum role role) {
  static const char separators[] = ", \t";
  while (text += strspn(text, separators), *text) {
    const char *quote = *text == '"' ? "\"" : *text == '\'' ? "'" : NULL;
    text += quote != NULL;
    size_t length = strcspn(text, quote ? quote : separators);
    add_pattern(overrides, text, length, role);
    text += length + (text[length] != '\0');
  }
}

static void on_key(const char *where, const char *key, const char *value, void *overrides) {
  (void)where;
  if (strcmp(key, "test-code") == 0) add_patterns(overrides, value, ROLE_TEST);
  if (strcmp(key, "library-code") == 0) add_patterns(overrides, value, ROLE_LIBRARY);
}

struct overrides *overrides_read(const char *root) {
  struct overrides *overrides = xcalloc(1, sizeof *overrides);
  overrides->root = path_absolute(NULL, root);
  free(config_read(root, on_key, overrides)); /* symtest says what is wrong; the build goes on */
  return overrides;
}

void overrides_destroy(struct overrides *overrides) {
  VEC_EACH (override, &overrides->list) {
    free(override->pattern);
    free(override->resolved);
  }
  free(overrides->root);
  VEC_FREE(&overrides->list);
  free(overrides);
}

static bool matches_path(const struct override *override, const char *path, const char *relative) {
  const char *pattern = override->resolved ? override->resolved : override->pattern;
  return !fnmatch(pattern, *pattern == '/' || !relative ? path : relative, FNM_LEADING_DIR) ||
         !fnmatch(pattern, path_name(path), 0);
}

bool overrides_match(const struct overrides *overrides, const char *path, const char *name,
                     const char *linkage_name, enum role *role) {
  if (strstr(path, "/" STORE_NAME "/" STORE_DRIVERS "/")) {
    *role = ROLE_TEST;
    return true;
  }
  char *relative = overrides->list.count ? layout_below(overrides->root, path) : NULL;
  size_t best = 0;
  VEC_EACH (override, &overrides->list) {
    const char *pattern = override->pattern;
    size_t rank = 0;
    if (matches_path(override, path, relative))
      rank = strlen(pattern);
    else if (!fnmatch(pattern, name, 0) || !fnmatch(pattern, linkage_name, 0))
      rank = PATH_MAX + strlen(pattern);
    if (rank > best) best = rank, *role = override->role;
  }
  free(relative);
  return best > 0;
}
