/* Included before every source of a project that has mutants planted. MUTANT(7) is true in a
 * process that has MUTANT=mutant-7 in its environment. Each mutant that runs, chosen or not, leaves
 * a directory of that name in the one that MUTANTS_RUN names.
 *
 * It is C89 and C++. It includes no header, and calls nothing that a test could count or make fail.
 */
#ifndef MUTANT
#define MUTANT(number) (mutant_is_chosen(number, "mutant-" #number))

enum { MUTANT_LIMIT = 1 << 20, MUTANT_PATH_BYTES = 512, MUTANT_SYS_MKDIR = 83 };

extern char *mutant_getenv(const char *name) __asm__("getenv");

static __inline__ void mutant_note(const char *directory, const char *name) {
  char path[MUTANT_PATH_BYTES], *end = path;
  long call = MUTANT_SYS_MKDIR;
  while (*directory && end < path + MUTANT_PATH_BYTES / 2)
    *end++ = *directory++;
  for (*end++ = '/'; *name; name++)
    *end++ = *name;
  *end = 0;
  __asm__ volatile("syscall" : "+a"(call) : "D"(path), "S"(0777L) : "rcx", "r11", "memory");
}

static __inline__ int mutant_is_chosen(int number, const char *name) {
  static char states[MUTANT_LIMIT]; /* 0 until it first runs; then 1, or 2 if it is the one */
  if (!states[number]) {
    const char *chosen = mutant_getenv("MUTANT"), *directory = mutant_getenv("MUTANTS_RUN");
    if (directory) mutant_note(directory, name);
    while (chosen && *name && *chosen == *name)
      chosen++, name++;
    states[number] = chosen && *chosen == *name ? 2 : 1;
  }
  return states[number] == 2;
}
#endif
