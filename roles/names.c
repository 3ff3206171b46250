/* Matching names against lists of patterns. */
#include "roles/names.h"

#include "support/alloc.h"

#include <fnmatch.h>
#include <string.h>

static bool matches(const char *name, const char *patterns, int flags) {
  char *list = xstrdup(patterns);
  bool found = false;
  for (char *rest = list, *pattern; !found && (pattern = strsep(&rest, " "));)
    found = fnmatch(pattern, name, flags) == 0;
  free(list);
  return found;
}

bool name_in(const char *name, const char *patterns) { return matches(name, patterns, 0); }

bool part_in(const char *word, size_t length, const char *patterns) {
  char *name = xmemdup(word, length);
  bool found = matches(name, patterns, FNM_CASEFOLD);
  free(name);
  return found;
}
