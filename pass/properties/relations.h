/* Says why the two sides of a comparison are equal, from the calls that made them. Calls that both
 * sides have are set aside. What is left is a relation that should hold for other data too, such as
 * encode and then decode; or it is not, such as trim alone, or parse and then print. */
#pragma once

#include "pass/properties/provenance.h"

struct found_relation {
  enum relation_kind kind;
  unsigned flags; /* of enum relation_flag */
  uint32_t room;
  LLVMValueRef calls[2]; /* that must be the library's; for a symmetry, the two that it is about */
};

/* False if the equality holds only for the test's own data, or for some like it. */
bool relation_of(struct names *names, const struct traced_comparison *comparison,
                 struct found_relation *relation);
