/* Handles the system calls that seccomp traps: it redirects paths, keeps signals within the test's
 * own processes, and notices when a run exits. Doing this below libc catches every way to make the
 * call. Safety does not depend on it: Landlock and FILTER_FORBID enforce the confinement. */
#pragma once

#include <stdbool.h>

/* Installs the handler. `filtered` says whether FILTER_TRAP will be in force. */
void trap_start(bool filtered);

/* The path for libc's open to use. It is `path` itself unless there is no filter to trap with. */
const char *trap_path_to_open(int directory, const char *path, int flags);
