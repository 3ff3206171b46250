/* Prints a sequence as a whole program in C or C++, which needs only the library to build. */
#pragma once

#include "engine/api/sequence.h"

/* Follows the log of a run, which may be null: leaves out the steps that were passed over, and
 * catches the exceptions that were thrown. The caller frees the text. */
char *sequence_print_run(const struct api *api, const sequence_t *sequence,
                         const struct sequence_log *log);
