/* The *base* is the revision that --diff names. To compare with it, the engine has the compiler
 * wrapper build the sanitizer and coverage variants once more, from today's commands and the base's
 * library files. All of that goes into one directory:
 *
 *   DIR/overlay-KEY.json  for each variant, the files that clang is to read in place of today's
 *   DIR/objects/ID        the base's object, or its errors, for today's object with that id
 *   DIR/programs/PATH     the base's program or library, for today's variant at that path
 *
 * What does not depend on a changed file is not there, and today's serves for both. */
#pragma once

#include "protocol/module.h"

/* Names that directory. The wrapper then builds the base, and a test program runs it. */
#define BASE_VARIABLE "SYMSAN_BASE"

#define BASE_OVERLAY_FORMAT "%s/overlay-%s.json" /* of the directory and a variant_key() */
#define BASE_PROGRAM_FORMAT "%s/programs%s"      /* of the directory and today's path */

enum revision_number { REVISION_BASE, REVISION_TODAY, REVISION_COUNT };

static inline int base_has_variant(enum variant variant) { return variant != VARIANT_INSTRUMENTED; }
