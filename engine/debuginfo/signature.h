/* The little that triage needs to know of the type of the function at an address, which may have
 * been inlined. Any thread may ask. */
#pragma once

#include "model/program.h"

struct signature {
  unsigned result_words; /* how many registers hold its result */
  bool gives_pointer;    /* by its result, an out parameter, or the object that it constructs */
  /* A bit for each word of the arguments that points to plain bytes or numbers, and not to a
   * struct. It stops at the first argument whose words are not certain. */
  uint32_t buffers;
};

/* `depth` counts outwards from the innermost inlined function at this offset. Without debug
 * information, the function is taken to return a pointer. */
struct signature signature_at(const char *module, uint64_t offset, size_t depth);

/* Whether an untyped call of that function passes a value that an enum does not declare. */
bool signature_lacks_enumerator(const char *module, uint64_t offset, size_t depth,
                                const struct call *call);
