/* What a script can assert of its program, beyond the exit status: all that it prints or, if that
 * varies, the lines that are the case's own; and the files that it writes. */
#pragma once

#include "engine/export/validation.h"

struct script_checks {
  bool has_output; /* all of it is the same each time */
  strings_t lines; /* otherwise, some that are */
  VEC(struct recorded_file) files;
};

struct script_outputs {
  const struct bytes *original;          /* with the unchanged input */
  const struct validation_result *first; /* of the case's two runs */
  const struct bytes *second;
};

/* From the validation that has just run, whose directories are still there. */
struct script_checks script_checks_find(const struct export_options *options,
                                        const struct validation *validation,
                                        struct script_outputs outputs);
void script_checks_free(struct script_checks *checks);

/* Whether the bytes are few and plain enough to stand in a script. */
bool script_can_quote(const struct bytes *bytes);
