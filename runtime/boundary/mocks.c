/* A mock that is called in a way that the test did not foresee hands back a default, such as null,
 * or leaves by longjmp. What the library then does, or leaks, proves nothing. */
#include "runtime/boundary/mocks.h"

#include "runtime/base/export.h"
#include "runtime/boundary/expectations.h"
#include "runtime/boundary/state.h"

static THREAD_LOCAL bool is_checking; /* in a fake */

/* `place` is not 0. The unchanged test may rely on the same default. */
EXPORTED void __symsan_mock_default(uint32_t place) {
  if (boundary.log && !expectations_have(boundary.log, place, RESULT_NONE)) boundary.drop_run();
}

EXPORTED void __symsan_mock_check(uint32_t begins) { is_checking = begins && boundary_call_frame; }

void mocks_note_unwinding(void) {
  if (is_checking && boundary.log) boundary.drop_run();
  is_checking = false;
}
