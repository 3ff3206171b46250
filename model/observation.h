/* An observation is what happened when a program ran: how each call ended, what it gave back, and
 * what the sanitizers reported. */
#pragma once

#include "model/finding.h"

enum call_end { CALL_UNFINISHED, CALL_RETURNED, CALL_UNWOUND /* it threw, or left by longjmp */ };

/* A pointer is zero or positive. A call that gives no number or pointer has no sign. */
enum result_sign { SIGN_NONE, SIGN_ZERO, SIGN_POSITIVE, SIGN_NEGATIVE };

struct call_result {
  enum call_end end;
  enum result_sign sign;
  uint64_t value;
  size_t after; /* the moment of the program's memory that shows what the call wrote */
};

struct code_address {
  char *module; /* the path of an executable or a shared library */
  uint64_t offset;
};

typedef VEC(struct code_address) code_addresses_t;

enum sanitizer { SANITIZER_ADDRESS, SANITIZER_UNDEFINED, SANITIZER_LEAK };

struct sanitizer_report {
  enum sanitizer sanitizer;
  enum fault_class fault_class;
  char *kind;             /* the sanitizer's name for it: "heap-buffer-overflow" */
  char *message;          /* one line, with no address in it */
  bool is_write;          /* ASan stopped a write, not a read */
  uint64_t address;       /* that ASan says was accessed */
  code_addresses_t stack; /* for a leak, that of the allocation */

  /* The object that was overrun, if the report names one; or one of the blocks that leaked. */
  uint64_t object_start, object_end;
  code_addresses_t allocation; /* the stack that allocated it, or the function whose local it is */
  char *object_file;           /* the source whose compilation defines it, if it is global */
  char *object_name;           /* likewise, without its scopes */
};

typedef VEC(struct sanitizer_report) sanitizer_reports_t;

struct observation {
  VEC(struct call_result) results; /* one for each of the program's calls */
  bool ended_in_call;              /* the last call had not returned when the run ended */
  /* The number of the first call whose kind of result the unchanged test never saw there, such as a
   * null where it had an object; or 0. The test is not written for what follows. */
  uint32_t went_wrong;
  uint32_t
      breach; /* not 0 if a relation that the test asserts broke, or a standard exception escaped */

  /* These are empty unless the run was of the sanitizer variant. */
  VEC(uint64_t) input_addresses; /* of the input, and of the test's copies of it */
  sanitizer_reports_t reports;
  char *errors; /* what was written to standard error; never null */
};

/* Whether the call with this number, counting from 1, ended alike in both: with the same number, or
 * with an address in both. True if either does not have it. */
bool observations_agree_on_call(const struct observation *a, const struct observation *b,
                                size_t number);

void code_addresses_free(code_addresses_t *addresses);
void sanitizer_reports_free(sanitizer_reports_t *reports);
void observation_free(struct observation *observation);
