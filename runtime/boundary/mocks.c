/* A mock that is called in a way that the test did not foresee hands back a default, such as null.
 * What the library then does proves nothing, so the run is dropped. */
#include "runtime/base/export.h"
#include "runtime/boundary/expectations.h"
#include "runtime/boundary/state.h"

/* `place` is not 0. The unchanged test may rely on the same default. */
EXPORTED void __symsan_mock_default(uint32_t place) {
  if (boundary.log && !expectations_have(boundary.log, place, RESULT_NONE)) boundary.drop_run();
}
