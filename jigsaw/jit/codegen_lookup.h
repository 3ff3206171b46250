/* Vector IR for LOOKUP, which reads a table at an index that differs from lane to lane. */
#pragma once

#include "jigsaw/jit/vector_ir.h"

/* `argument` has the table's offset and length, as kernel_code describes. An index past the end
 * gives 0. The result may have bits above its width. */
value_t codegen_lookup(const struct codegen *g, unsigned width, value_t index, value_t argument);
