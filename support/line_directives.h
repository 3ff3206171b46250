/* Reads the #line directives by which a generated source, such as bison's grammar.c, says that its
 * text comes from another file. */
#pragma once

#include "support/alloc.h"

#include <stdint.h>

/* Names a file to which the pass appends the path of each file that holds test code, so that the
 * compiler wrapper can leave their directives alone. */
#define TEST_FILES_VARIABLE "SYMSAN_TEST_FILES"

struct line_directive {
  size_t offset, size; /* in the text, without the line's end */
  uint32_t own_line;   /* where it stands */
  uint32_t number;     /* what it calls the next line */
  char *name;          /* the file that it names, or else the last one named; null if none was */
};

typedef VEC(struct line_directive) line_directives_t;

/* Leaves out those in comments and strings. The preprocessor's own output has none. */
line_directives_t line_directives_parse(const char *path, const char *text);
/* The same for a file; one that cannot be read has none. */
line_directives_t line_directives_read(const char *path);
void line_directives_free(line_directives_t *directives);

/* The absolute path of the file that `name` means in the file `source`. The compiler takes it to
 * start at the working directory, but the generator may have run elsewhere, so it is also looked
 * for near the source and below `root`. If there is no such file, the path is beside the source. */
char *line_directive_path(const char *name, const char *source, const char *root);

/* Whether the file exists and is C or C++, as the parts of an amalgamation are and a grammar is
 * not. */
bool line_directive_is_source(const char *path);
