/* A compiler's command line, read once: response files are expanded, each option is paired with its
 * value, and each word for the linker stands alone. The order is kept. */
#pragma once

#include "support/alloc.h"

#include <stdbool.h>

/* The interface of a C++20 module, by -x and by name. */
#define MODULE_LANGUAGES "c++-module c++-module-cpp-output"
#define MODULE_NAMES "*.cppm *.ccm *.cxxm *.c++m *.iim"

enum argument_kind {
  ARG_OPTION,         /* means nothing to us, and goes to every variant */
  ARG_OUTPUT,         /* -o */
  ARG_LANGUAGE,       /* -x, which is repeated in the sources that it applies to */
  ARG_SOURCE,         /* C or C++, or a precompiled module */
  ARG_HEADER,         /* to be precompiled */
  ARG_ASSEMBLY,       /* the same in every variant */
  ARG_OTHER_LANGUAGE, /* the same too, with a warning */
  ARG_FILE,           /* an object, archive, shared library or linker script */
  ARG_LIBRARY,        /* -l */
  ARG_LIBRARY_PATH,   /* -L */
  ARG_LINKER,         /* one word of -Wl or -Xlinker */
  ARG_SIDE_EFFECT,    /* concerns only the project's own output, such as a dependency file */
  ARG_INSTRUMENT,     /* the project's own sanitizers and coverage */
  ARG_UNWANTED,       /* would hide code or its source from us, and goes to no variant */
  ARG_STATIC,         /* -static and -static-pie */
  ARG_COMPILE_ONLY,   /* -c */
  ARG_PRECOMPILE,     /* --precompile */
  ARG_NOT_OURS,       /* the call makes no x86-64 object or program */
};

struct argument {
  enum argument_kind kind;
  char *option;   /* null for a file or a word for the linker */
  char *value;    /* null if there is none, or it is part of an option that we need not split */
  char *language; /* of a source, if -x gave one */
};

typedef VEC(struct argument) arguments_t;

/* `words` ends in null, and does not start with the program's name. */
arguments_t arguments_parse(char *const *words);
void arguments_free(arguments_t *arguments);

/* The last argument of that kind, or null. */
const struct argument *arguments_find(const arguments_t *arguments, enum argument_kind kind);
bool arguments_have(const arguments_t *arguments, const char *option);

/* Appends the argument as words for clang. A file gets its own -x, so its position is free. */
void argument_spell(const struct argument *argument, strings_t *words);
/* The same for a file that is input to the linker. */
void file_spell(const char *path, strings_t *words);
bool argument_is_stdin(const struct argument *argument);
/* The source's name with another extension. The caller frees it. */
char *default_output(const char *source, const char *extension);

/* Whether `text` matches one of the shell patterns in `patterns`, which spaces separate. */
bool matches_any(const char *text, const char *patterns);
