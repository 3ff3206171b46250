/* Finds the real functions, and passes the label of a result to the caller. */
#include "runtime/models/model.h"

#include <dlfcn.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

extern struct real __start_symsan_reals[], __stop_symsan_reals[];

/* dlsym is not safe in a signal handler, and discards the message that dlerror holds. So all that
 * can be found is found before the program starts, which also spares every run the search. */
__attribute__((constructor)) static void find_all_reals(void) {
  free(malloc(1)); /* a search that fails uses these two */
  for (struct real *real = __start_symsan_reals; real < __stop_symsan_reals; real++)
    real->function = dlsym(RTLD_NEXT, real->symbol);
  dlerror();
}

/* For a call before that, or from a C++ library that was loaded later and privately. */
void *find_real(struct real *real) {
  static const char *const cxx_libraries[] = {"libstdc++.so.6", "libc++.so.1"};
  int saved_errno = errno;
  real->function = dlsym(RTLD_NEXT, real->symbol);
  for (size_t i = 0; !real->function && i < sizeof cxx_libraries / sizeof *cxx_libraries; i++) {
    void *library = dlopen(cxx_libraries[i], RTLD_LAZY | RTLD_NOLOAD);
    if (library) real->function = dlsym(library, real->symbol);
  }
  if (!real->function) errx(127, "undefined symbol: %s", real->symbol);
  errno = saved_errno;
  return real->function;
}

size_t real_strnlen(const char *text, size_t limit) {
  return REAL_AS(strnlen, "strnlen")(text, limit);
}

uint64_t give(uint64_t result, struct term term) {
  label_t label = explained(result, term).label;
  __symsan_thread.slots[SLOT_RESULT] = label;
  __symsan_thread.waiting = label ? 1U << SLOT_RESULT : 0;
  return result;
}
