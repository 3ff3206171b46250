/* Finds where test code reads a table, through variables, copies of rows and the unit's helpers. */
#pragma once

#include "pass/boundary/unit.h"

#define ANY_COLUMN UINT64_MAX

struct table_read {
  LLVMValueRef user;
  LLVMValueRef address; /* null if any row may be read */
  uint64_t column;      /* the offset in its row, or ANY_COLUMN */
};

struct table_reads {
  VEC(struct table_read) list;
  bool escapes;     /* the table goes where it cannot be followed */
  bool written;     /* the test writes to it */
  bool arrays_used; /* an array within a row is used */
};

struct table_reads reads_find(struct unit *unit, const values_t *handles, uint64_t row_size);

/* The loads from a column, of pointers or of numbers; for the caller to free. */
values_t reads_of_column(const struct table_reads *reads, uint64_t column, bool pointers);
