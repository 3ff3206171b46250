/* The inputs in table-driven tests. The table itself is overwritten, just before a row is first
 * read, so the test finds a new pointer and a new length in that row. */
#pragma once

#include "pass/boundary/objects.h"
#include "pass/boundary/table_reads.h"

struct planned_table {
  const struct test_object *object;
  LLVMValueRef table; /* its struct case_table */
  struct table_reads reads;
};
typedef VEC(struct planned_table) planned_tables_t;

/* Adds nothing if the object holds no input. */
void tables_plan(struct unit *unit, const struct test_object *object, planned_tables_t *plan);

/* Frees the plan. */
void tables_hook(struct unit *unit, planned_tables_t *plan);
