/* Chooses the compiler's options for a driver, so that it sees the headers as the project does. */
#pragma once

#include "engine/driver/built.h"

struct flags {
  const char *directory; /* that they are relative to; `built` owns it */
  strings_t words;
  strings_t definitions; /* the macros that the words define, and the project does not */
};

/* They are those of the compilation in this language that includes most of the headers, a test's
 * rather than the library's. Directories are added for the headers that it does not include. */
struct flags flags_choose(const struct built *built, const strings_t *headers, bool is_cxx);
