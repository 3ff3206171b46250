/* Has the build variants made that the compiler wrapper left for later; see protocol/deferred.h. */
#pragma once

/* For the build in the working directory. It dies if that fails or is interrupted. From then on,
 * whatever we or the tests compile gets its variants at once. */
void variants_update(unsigned jobs);
