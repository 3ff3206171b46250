/* Interposes getenv, to record which variables a test's program asks for. */
#include "runtime/base/export.h"
#include "runtime/record.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

/* This cannot ask the loader for libc's getenv, since an allocator calls it while it starts. Nor
 * can it use the string functions, which in a traced process are models. */
static char *find_value(const char *name) {
  for (char **variable = environ; *name && variable && *variable; variable++) {
    size_t same = 0;
    while (name[same] && name[same] == (*variable)[same])
      same++;
    if (!name[same] && (*variable)[same] == '=') return *variable + same + 1;
  }
  return NULL;
}

EXPORTED char *getenv(const char *name) { return record_lookup(name, find_value(name)); }

EXPORTED char *secure_getenv(const char *name) {
  return getauxval(AT_SECURE) ? NULL : record_lookup(name, find_value(name));
}
