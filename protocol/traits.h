/* What only the unit that defines a function or a variable knows of it, and the runtime must know
 * when another unit uses it. The keys lie in the object's LIBRARY_NOTE (boundary.h). */
#pragma once

#include <stdint.h>

enum trait {
  TRAIT_UNSIGNED,       /* of its result */
  TRAIT_CHARACTER,      /* it returns a char, whose sign means nothing */
  TRAIT_REPORTS_ERRORS, /* in a way of its own, and not by the standard exceptions */
  TRAIT_MEANT_TO_THROW, /* a test is ready to catch one of those from it */
  TRAIT_MEASURES,       /* it computes a number from bytes, and changes nothing, as a hash does */
  TRAIT_TEST_VARIADIC,  /* a variadic function of test code */
  TRAIT_TEST_DATA,      /* a variable of test code that holds text or data */
  TRAIT_NO_LENGTH,      /* plus a parameter's index: by its name or type, that is no length */
};

/* The subject is a name hash or an address, of which the low half is enough. */
static inline uint64_t trait_key(uint64_t subject, uint32_t trait) {
  return UINT64_C(1) << 63 | (uint64_t)trait << 32 | (uint32_t)subject;
}
