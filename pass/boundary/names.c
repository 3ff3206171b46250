/* Matching names against lists of patterns. */
#include "pass/boundary/names.h"

#include "common/alloc.h"

#include <fnmatch.h>
#include <string.h>

bool name_in(const char *name, const char *patterns) {
  char *list = xstrdup(patterns);
  bool found = false;
  for (char *rest = list, *pattern; !found && (pattern = strsep(&rest, " "));)
    found = fnmatch(pattern, name, FNM_CASEFOLD) == 0;
  free(list);
  return found;
}

bool name_part_in(const char *name, size_t length, const char *patterns) {
  char *part = xmemdup(name, length);
  bool found = name_in(part, patterns);
  free(part);
  return found;
}
