/* The state that the parts of print_program share: the statements so far, and the names and memory
 * that those use. Strings that are returned last as long as the printer. */
#pragma once

#include "engine/export/print/request.h"
#include "engine/export/refusal.h"

/* recorded/values/ takes the place of this folder, and has these names. */
#define expression_of printed_expression_of
#define array_type printed_array_type
#define lvalue_add printed_lvalue_add
#define lvalue_add_target printed_lvalue_add_target
#define lvalue_at printed_lvalue_at
#define lvalue_bytes printed_lvalue_bytes
#define lvalue_sync printed_lvalue_sync
#define lvalue_pointer_into printed_lvalue_pointer_into
#define lvalue_leaves printed_lvalue_leaves
#define leaf_value printed_leaf_value
#define leaf_differs printed_leaf_differs
#define leaf_is_unset printed_leaf_is_unset
#define changed_size printed_changed_size

typedef VEC(struct lvalue *) lvalues_t;

struct printer {
  const struct print_request *request;
  struct memory *memory; /* the program's */
  statements_t *statements;
  size_t call_start;  /* the index of the first statement since the last call */
  lvalues_t lvalues;  /* see lvalues.h */
  struct table names; /* that are taken */
  VEC(void *) blocks; /* to free at the end */
  struct refusal refusal;
};

/* Takes a block, to free it at the end, and returns it. */
void *printer_keep(struct printer *printer, void *block);
const char *printer_text(struct printer *printer, const char *format, ...) PRINTF_LIKE(2, 3);
void printer_statement(struct printer *printer, enum statement_role role, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Notes the first reason why the program cannot be printed. Returns a stand-in expression. */
const char *printer_refuse(struct printer *printer, enum refusal_reason reason, const char *detail);

/* "TYPE NAME", with the spacing that suits the type. */
const char *printer_declarator(struct printer *printer, const struct type *type, const char *name);

/* An unused name for a variable: `wish` if that will do, perhaps with a number. */
const char *printer_name(struct printer *printer, const char *wish);

/* Leaves the refusal. */
void printer_free(struct printer *printer);
