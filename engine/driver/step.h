/* One call of the compiler in building a program of our own. It is not made again while its words
 * and the files that it read are unchanged, whether it succeeded or not. */
#pragma once

#include "support/bytes.h"

struct build_step {
  const char *name;      /* a path, to which ".stamp", ".log" and ".d" are added */
  const char *root;      /* the project's */
  const char *directory; /* to run in */
  bool is_cxx;
  strings_t words;    /* for the compiler. Any that is the absolute path of a file is read by it */
  const char *output; /* absolute */
  bool compiles;      /* otherwise it links */
  bool is_untraced;   /* see UNTRACED_VARIABLE */
};

/* Whether the output exists, in every variant. `log` receives the messages if it does not. */
bool step_run(const struct build_step *step, struct bytes *log);

/* Has the program look in this library's directory when it starts, if that is a shared one. */
void step_add_search_path(strings_t *words, const char *library);

/* Adds a file or an option to a link, with the search path that it calls for. */
void step_add_library(strings_t *words, const char *word);

/* The path of the clang that the compiler wrapper runs. The caller frees it. */
char *step_clang(void);
