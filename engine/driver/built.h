/* What a project has built, from the notes of support/build_notes.h. */
#pragma once

#include "roles/layout.h"
#include "roles/overrides.h"
#include "support/build_notes.h"

struct compilation {
  struct compilation_note note;
  char *object;   /* a file with its symbols; it may be gone */
  bool is_linked; /* the same call linked it, so there is no object to link again */
  bool is_cxx;
  enum role role; /* of its source */
};

struct linking {
  struct link_note note;
  bool is_shared;
  bool is_run; /* it made a program that the tests ran */
};

struct built {
  const char *root, *directory;
  char *store;        /* that directory's, which may not exist */
  bool is_configured; /* by symsan.cmake or symsan-configure */
  bool has_drivers;
  strings_t files;                      /* all that lie below the directory */
  VEC(struct compilation) compilations; /* by source and output */
  VEC(struct linking) links;            /* by output */
  struct layout layout;
  struct overrides *overrides;
};

/* `directory` is the working directory, and `programs` are those that the tests ran. What is noted
 * of sources and programs that are gone is left out. */
struct built built_read(const char *root, const char *directory, const strings_t *programs,
                        bool with_drivers);
void built_free(struct built *built);

/* Removes from the store all that has been built below a directory, with its variants. */
void built_forget(const struct built *built, const char *directory);

/* Whether it is a part of one of our own drivers. */
bool built_is_of_driver(const char *path);

/* Where a program was linked, though it may have been moved since. The caller frees it. */
char *built_output_of(const char *program);

/* The role of a file, or of the function with these names in it; they may be empty. */
enum role built_role(const struct built *built, const char *path, const char *name,
                     const char *linkage_name);

/* Whether the link took the compilation's object, or compiled it. */
bool linking_takes(const struct linking *link, const struct compilation *compilation);

/* Whether the list has that text. */
bool strings_have(const strings_t *list, const char *text);
/* Adds the text unless the list has it, and returns whether it did. */
bool strings_add_once(strings_t *list, const char *text);
