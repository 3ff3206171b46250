/* Makes one test of several whose bodies differ only in their numbers and texts: each becomes a row
 * of a table, and the body a loop over that. */
#pragma once

#include "engine/export/render/body.h"

/* The same for bodies that can be rows of one table. */
uint64_t table_shape(const body_t *body);

struct table_row {
  const body_t *body;
  const struct draft *draft; /* has names for the data */
  const char *comment;
};

/* Adds the lines of the test's body. Returns the name of the first column, for the caller to free;
 * or null, having added nothing, if the rows do not differ. */
char *table_write(const struct table_row *rows, size_t count, const struct framework *framework,
                  strings_t *lines);
