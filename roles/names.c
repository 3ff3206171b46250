/* Matching names against lists of patterns. */
#include "roles/names.h"

#include "support/alloc.h"

#include <fnmatch.h>
#include <string.h>

/* The passes ask this of every call, and most patterns are ruled out by their plain start. */
static bool matches(const char *name, const char *patterns, int flags) {
  bool found = false;
  for (size_t size = 0; !found; patterns += size + 1) {
    size = strcspn(patterns, " ");
    if (strncasecmp(patterns, name, strcspn(patterns, " *?[\\")) == 0) {
      char *pattern = xmemdup(patterns, size);
      found = fnmatch(pattern, name, flags) == 0;
      free(pattern);
    }
    if (!patterns[size]) break;
  }
  return found;
}

bool name_in(const char *name, const char *patterns) { return matches(name, patterns, 0); }

bool part_in(const char *word, size_t length, const char *patterns) {
  char *name = xmemdup(word, length);
  bool found = matches(name, patterns, FNM_CASEFOLD);
  free(name);
  return found;
}
