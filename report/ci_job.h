/* `symtest init --ci`: copies the template of a CI job into a project. */
#pragma once

#include <stdio.h>

/* Writes the job for "github", "gitlab" or "slurm" below `root`, and tells
 * `stream` what to do next. A file that is there already is never changed. */
char *report_write_ci(const char *system, const char *root, FILE *stream);
