/* A table's initializer as rows of cells. */
#pragma once

#include "pass/boundary/content.h"

enum cell_kind {
  CELL_NUMBER,
  CELL_ARRAY,   /* of integers, within the row */
  CELL_POINTER, /* to a string or an array that is the test's own */
};

struct cell {
  enum cell_kind kind;
  uint64_t offset;
  LLVMValueRef value;     /* the constant */
  struct content content; /* of a pointer, what it points to */
};

struct cells {
  VEC(struct cell) list; /* in order of offset */
  uint64_t row_size;
};

/* A lone struct or pointer is a table of one row. */
struct cells cells_read(struct unit *unit, LLVMValueRef initializer);
void cells_free(struct cells *cells);

static inline uint64_t cell_column(const struct cells *cells, const struct cell *cell) {
  return cell->offset % cells->row_size;
}

/* The number in a column of the same row; null if there is none. */
const struct cell *cell_beside(const struct cells *cells, const struct cell *cell, uint64_t column);

#define NO_COLUMN UINT64_MAX

/* The column that holds the length of this cell's, by the evidence of all rows; or NO_COLUMN. */
uint64_t cells_length_column(const struct cells *cells, const struct cell *cell);

/* Whether `length` is the length of `cell`. An array's content is cut to it. */
bool cell_take_length(struct cell *cell, const struct cell *length, struct measure *measure);
