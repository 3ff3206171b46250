/* The rules that tell a fault of the library from one that the test caused. A changed input makes a
 * test misuse the library in ways that its author never had to think of, such as passing on a null
 * from a parse that now fails. The rules only read; they run nothing. docs/findings.md lists them.
 */
#pragma once

#include "model/input.h"
#include "model/observation.h"
#include "model/program.h"

struct evidence {
  const struct input *input;
  const struct bytes *candidate;

  /* From the run of the unchanged input: the call that first read it. Both are 0 if none did. */
  uint32_t reader_number, reader_site;

  /* From the run of the candidate. */
  const struct program *program;
  const struct observation *observation;
  enum fault_class fault_class;
  const struct sanitizer_report *report; /* null if a limit ended the run */

  /* From the stacks in the report, and the source. */
  bool object_is_tests;           /* test code defined or allocated the object that was overrun */
  bool passed_disabled_assertion; /* before the fault, the callee has an assert that NDEBUG drops */
  bool at_precondition;       /* the fault is in the first lines of the callee, or of its helper */
  bool undeclared_enumerator; /* the last call passes one; looked at only for a number */
  uint32_t buffers;           /* the callee's arguments that are buffers, as in struct signature */

  /* For an abort. */
  bool said_why;            /* the library printed a message first */
  bool in_standard_library; /* a check in the C++ library failed, as for an index out of range */
};

/* Whether the fault is expected behaviour, and so no finding at all. */
bool rules_dismiss(const struct evidence *evidence);

/* Whether the candidate is an array with numbers far larger than any of the original. */
bool rules_have_huge_numbers(const struct evidence *evidence);

/* Why the fault is a misuse or must stay unconfirmed, or DOUBT_NONE. */
enum doubt rules_doubt(const struct evidence *evidence);
