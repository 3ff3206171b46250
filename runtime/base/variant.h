/* Switches a program to another of its three variants. The compiler wrapper leaves their paths in
 * an ELF note; see protocol/variant_note.h. */
#pragma once

/* If SYMSAN_TWIN names another variant than this program's, executes that one, with the same
 * arguments and environment. If it cannot, it says why on standard error and exits with 125. */
void variant_switch(char **argv, char **environment);

/* Has the variants built, if the store of the one at `path` has any that were deferred. */
void variant_await(const char *path, char **environment);

/* The source directory of the project that this program was built in; null if the program itself
 * was not linked by us, and only loaded a library that was. */
const char *variant_project_root(void);
