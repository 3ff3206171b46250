/* Lets ccache and sccache keep the wrapper's objects. Both look an object up by what the
 * preprocessor prints, so we add to that a hash of all else that the object depends on. The
 * variants are deferred, and go through the same cache; see deferred_object.h. */
#pragma once

#include "toolchain/clang.h"

/* Whether a cache has made this call to preprocess a source that we would compile. */
bool cache_is_preprocessing(const struct compiler_call *call);
/* Handles such a call, and returns its exit status. */
int cache_preprocess(const struct compiler_call *call);
