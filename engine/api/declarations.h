/* Lists what the public headers declare. */
#pragma once

#include "engine/api/reader.h"

/* Fills in the reader's declarations, macros and aliases, and adds the enumerators to the API. */
void declarations_read(struct reader *reader);

/* Lists a function, unless it is internal, deleted or listed already. */
void declarations_add(struct reader *reader, CXCursor cursor);

/* Lists the default constructor and the destructor of a class that does not declare its own. */
void declarations_add_implicit(struct reader *reader, CXType type, CXCursor place);

/* Lists the reading of each public `char *` in an object. Call it after objects_survey. */
void declarations_add_text_fields(struct reader *reader);

/* Empties all that declarations_read has filled in. */
void declarations_clear(struct reader *reader);
