/* Demangles one C++ or Rust name with libiberty, as c++filt does. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { WITH_PARAMETERS = 1, WITH_QUALIFIERS = 2, WITH_TYPES = 16 };

char *cplus_demangle(const char *name, int options);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *name = malloc(size + 1);
  if (!name) return 0;
  memcpy(name, data, size);
  name[size] = 0;
  free(cplus_demangle(name, WITH_PARAMETERS | WITH_QUALIFIERS | WITH_TYPES));
  free(name);
  return 0;
}
