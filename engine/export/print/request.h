/* What the printer is given, and the statements that it makes. */
#pragma once

#include "engine/debuginfo/symbolizer.h"
#include "engine/export/print/select_calls.h"

/* What a statement is for. A test has all the statements up to one of these. */
enum statement_role {
  STATEMENT_CALL,         /* a call, or what the test did between two */
  STATEMENT_RESULT_CHECK, /* an assertion on what a call returned */
  STATEMENT_OBJECT_CHECK, /* an assertion on what it changed */
};

struct statement {
  char *text;
  enum statement_role role;
};

typedef VEC(struct statement) statements_t;

struct print_request {
  struct program *program; /* typed; printing moves its memory to other moments */
  const struct observation *observation;
  const struct call_selection *selection;
  const struct bytes *input; /* the variable that holds these bytes is named `input` */
  bool faults;               /* the last call may never return */
  bool is_cxx;
  const struct table *headers;   /* that the test includes; only their structs' members are named */
  struct symbolizer *symbolizer; /* to name callbacks */
};
