/* TASK_COMPARE: runs some programs of one target at both revisions, as they are or changed. These
 * runs are of the coverage variant. Those that seem to differ are checked against the sanitizer
 * variant, and become suspects. */
#pragma once

#include "engine/search/task.h"

/* Suspects with the same one stand for each other. */
uint64_t suspect_key(const struct suspect *suspect);

void compare_task_run(struct task *task);
