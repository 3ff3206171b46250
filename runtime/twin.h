/* A linked program's twins. The compiler wrapper leaves their paths in an ELF note. */
#pragma once

/* If SYMSAN_TWIN names another variant than this program's, becomes that twin, with the same
 * arguments and environment. It is the first thing that the runtime does. If the twin is missing,
 * it says why on standard error and exits with status 125. */
void twin_become(char **argv, char **environment);

/* The source directory of the project that this program was built in; null if the program itself
 * was not linked by us, and only loaded a library that was. */
const char *twin_project_root(void);
