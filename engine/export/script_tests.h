/* A case from a file, standard input or an argument becomes a shell script that runs the project's
 * own program. The script's directory gets a copy of each file that the program reads, and an
 * argument that named one elsewhere is made to name the copy. */
#pragma once

#include "engine/export/plan.h"

/* Returns null, or a message. */
char *export_script_tests(struct export_plan *plan);
