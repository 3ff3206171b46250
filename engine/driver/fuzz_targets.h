/* How to start a fuzz target that the project builds, but registers as no test. */
#pragma once

#include "engine/driver/built.h"

/* The program, and then the files of its corpus in the source tree. If it has none, they are the
 * project's first few sample files, or else one file that is written in `directory`. */
strings_t fuzz_target_command(const struct built *built, const char *program,
                              const char *directory);
