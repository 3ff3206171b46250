/* A test's source, parsed by libclang as it was compiled. Functions become excerpts when they are
 * first asked for. All that is returned lives until syntax_close. */
#pragma once

#include "engine/export/recorded/source/excerpt.h"

struct syntax;

/* `recipe` is as in support/recipe.h. Null if the source cannot be parsed. */
struct syntax *syntax_open(const char *path, const strings_t *recipe);
void syntax_close(struct syntax *syntax);

/* Of the source itself. */
const lexemes_t *syntax_lexemes(struct syntax *syntax);

/* The function that has this place, in the source or in one of the project's headers; or null. */
const struct source_excerpt *syntax_function_at(struct syntax *syntax, const char *file,
                                                uint32_t line, uint32_t column);

/* The functions of the source itself, by number from 0; null after the last. */
const struct source_excerpt *syntax_function(struct syntax *syntax, size_t number);

/* For a VARIABLE_OF_SOURCE: an excerpt whose only statement declares it; or null. */
const struct source_excerpt *syntax_definition(struct syntax *syntax,
                                               const struct variable *variable);

enum name_kind { NAME_FOREIGN, NAME_OF_MACRO, NAME_OF_VARIABLE, NAME_OF_OTHER };

/* What the source itself declares by this name, outside its functions. */
enum name_kind syntax_name_kind(const struct syntax *syntax, const char *name);

/* For a NAME_OF_MACRO, its #define. */
const char *syntax_macro(const struct syntax *syntax, const char *name);

/* The source's `using` directives and declarations, with their semicolons. */
const strings_t *syntax_usings(const struct syntax *syntax);
