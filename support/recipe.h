/* How the project compiled an object and linked a program, as the compiler wrapper notes it for
 * `symtest export`. A recipe is a list of words: the working directory, the output, and arguments.
 *
 * The recipe of a compilation has only its options. It is stored in the debug information of the
 * sanitizer variant, after RECIPE_MARK at the end of DW_AT_producer. The recipe of a link is a file
 * beside the program's sanitizer variant, with RECIPE_SUFFIX added to the name. */
#pragma once

#include "support/bytes.h"

#define RECIPE_MARK "recipe="
#define RECIPE_SUFFIX ".recipe"

enum { RECIPE_DIRECTORY, RECIPE_OUTPUT, RECIPE_ARGUMENTS };

/* The recipe of a command that runs here, as text with no space in it. The caller frees it. */
char *recipe_encode(const char *output, const strings_t *arguments);

/* Empty if the text is no recipe. */
strings_t recipe_decode(const char *text);
