/* Makes an allocation or an I/O call fail in an exported test, which has no runtime of ours. The
 * test's program defines its own malloc, fread and the like, in the header below, and they pass
 * each call on unless it is the one to fail. */
#pragma once

#include "engine/execute/run.h"
#include "engine/export/draft/draft.h"
#include "engine/export/refusal.h"
#include "model/failure.h"

#define INJECTION_HEADER "generated_failures.h" /* made from templates/export */

struct injection {
  const char *function; /* that fails, as in protocol/failures.def; null if nothing does */
  uint32_t call;        /* the number of the failed call, as in struct failure_summary */
  uint32_t ordinal;     /* which of that call's calls of its kind fails, from 1 */
  enum failure_way way;
};

/* From a run that was given this failure. */
struct injection injection_of_run(const struct run *run, struct failure failure);

/* Puts a line before this one and a line after it, so that the failure happens while it runs. The
 * line should keep its result in a variable, since a check that is made before the second line may
 * allocate or write too. A source with such a draft includes INJECTION_HEADER, after all others. */
struct refusal injection_add(struct draft *draft, size_t line, struct injection injection);

/* A test that names the call to fail breaks when the library makes one more before it. So it had
 * better run in a loop, with one call failing in each round, until none is left. These are the
 * variables of that loop. The lines for some rounds only must say so. */
#define INJECTION_COUNTER "failing_call"
#define INJECTION_FLAG "has_failed"
void injection_loop(struct draft *draft, uint32_t ordinal);

/* How a probe runs such a draft. */
enum injection_rounds { ROUNDS_OF_CASE, ROUNDS_ALL, ROUNDS_ALL_PERSISTING };

/* The line that starts a looped draft's failure, changed so that all later calls fail too. A
 * library that overlooks one failure may then notice the next. The caller frees it. */
char *injection_persisting(const struct draft *draft);

/* Undoes the loop, but leaves the lines of the last round to the caller. */
void injection_unloop(struct draft *draft);

/* The line that starts to make calls fail, such as `fail_read(2);`. Null if there is none. */
struct draft_line *injection_start(const struct draft *draft);

/* The same header can count blocks, which shows a leak where there is no sanitizer. This adds a
 * first and a last line to a whole draft. */
void injection_add_leak_check(struct draft *draft);

/* Whether it needs the header. */
static inline bool injection_is_needed(const struct draft *draft) {
  return (draft->failing_function || draft->counts_blocks) && !draft->allocator.count;
}
