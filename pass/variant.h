/* Which build variant the compiler wrapper has asked for. */
#pragma once

#include "protocol/module.h"

#include <stdlib.h>
#include <string.h>

static inline enum variant variant_to_build(void) {
  const char *name = getenv("SYMSAN_VARIANT");
  for (enum variant variant = 0; name && variant < VARIANT_COUNT; variant++)
    if (strcmp(name, variant_key(variant)) == 0) return variant;
  return VARIANT_INSTRUMENTED;
}
