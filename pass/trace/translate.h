/* Walks a function and writes its traced body. */
#pragma once

#include "pass/coverage/sites.h"

/* `target` is a function with no blocks and the same type, or else `source` itself, whose traced
 * body then shares its static allocas. Returns the traced body's first block. `clones` maps each
 * function to the one that holds its traced body. */
LLVMBasicBlockRef translate_function(struct sites *sites, const struct table *clones,
                                     LLVMValueRef source, LLVMValueRef target);

/* The runtime's `struct shadow_map`. */
LLVMValueRef shadow_map_global(const struct ir *ir);
