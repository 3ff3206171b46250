/* Reads the initializer of a table of test data as rows of items. In {{"ab", 2}, {"cde", 3}} there
 * are two rows, each with a pointer and a number. A column is an offset within the row. */
#pragma once

#include "pass/boundary/content.h"

enum item_kind {
  ITEM_NUMBER,
  ITEM_ARRAY,   /* of integers, within the row */
  ITEM_POINTER, /* to a string or an array that is the test's own */
};

struct table_item {
  enum item_kind kind;
  uint64_t offset;
  LLVMValueRef value;     /* the constant */
  struct content content; /* of a pointer, what it points to */
};

struct table_rows {
  VEC(struct table_item) list; /* in order of offset */
  uint64_t row_size;
};

/* A lone struct or pointer is a table of one row. */
struct table_rows rows_read(struct unit *unit, LLVMValueRef initializer);
void rows_free(struct table_rows *rows);

static inline uint64_t item_column(const struct table_rows *rows, const struct table_item *item) {
  return item->offset % rows->row_size;
}

/* The number in a column of the same row; null if there is none. */
const struct table_item *item_beside(const struct table_rows *rows, const struct table_item *item,
                                     uint64_t column);

#define NO_COLUMN UINT64_MAX

/* The column that holds the length of this item's, by the evidence of all rows; or NO_COLUMN. */
uint64_t rows_length_column(const struct table_rows *rows, const struct table_item *item);

/* Whether `length` is the length of `item`. An array's content is cut to it. */
bool item_take_length(struct table_item *item, const struct table_item *length,
                      struct length_formula *formula);
