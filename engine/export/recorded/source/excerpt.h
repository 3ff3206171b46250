/* A function of a test, or the definition of one of its global variables, as plain data:
 * statements, calls and variables, each with the tokens that spell it. What a macro's own text
 * holds counts as being at the macro's name. */
#pragma once

#include "engine/export/recorded/source/lexemes.h"

enum variable_kind {
  VARIABLE_LOCAL,
  VARIABLE_PARAMETER,
  VARIABLE_OF_SOURCE, /* a global that the test's own source defines */
  VARIABLE_OUTER,     /* a fixture's member, or a header's global */
};

enum variable_shape { SHAPE_NUMBER, SHAPE_POINTER, SHAPE_ARRAY, SHAPE_OTHER };

struct variable {
  const char *name;
  enum variable_kind kind;
  enum variable_shape shape;
  const char *type;   /* as a parameter's is written, less an outer const */
  const char *target; /* the type that it points to or is an array of, or else its own; not const */
  bool is_static, is_type;
  size_t number; /* its own in this source */
};

/* What an expression may do to a variable, or to what that points to. */
enum access {
  ACCESS_READS,
  ACCESS_PASSES,  /* to a function that may change it */
  ACCESS_CHANGES, /* in part, or from its old value */
  ACCESS_SETS,
};

struct mention {
  const struct variable *variable;
  uint32_t token;
  enum access access;
  bool is_spelt; /* that token is its name */
};

struct written_argument {
  struct token_span span;
  bool is_constant, is_floating; /* it is a number that depends on no variable or text */
  uint64_t value;                /* as in struct value */
};

struct call_expression {
  const char *name, *type;  /* with no scopes; and of its result */
  struct token_span span;   /* empty if it is not spelt; it may be a macro that stands for it */
  uint32_t token;           /* where it starts, in any case */
  struct token_span object; /* of a method, before the . or -> */
  VEC(struct written_argument) arguments; /* those that are spelt */
  bool is_indirect, is_of_system;
};

enum statement_kind {
  STATEMENT_SIMPLE,
  STATEMENT_DECLARATION, /* of one variable: `int a, b;` is two */
  STATEMENT_BLOCK,
  STATEMENT_BRANCH, /* at most one of its children runs */
  STATEMENT_LOOP,
};

struct statement {
  enum statement_kind kind;
  struct token_span span;
  struct token_span head; /* the part that is no child's, less a semicolon */
  size_t parent;          /* an index; the body's is its own, 0 */
  size_t end;             /* the index after its last descendant */

  /* `static char`, `*texts[]` and `{"a"}`. A constructor's arguments are part of the declarator. */
  const struct variable *declared;
  struct token_span base, declarator, value;
};

struct source_excerpt {
  const lexemes_t *lexemes; /* of its file */
  const char *file;         /* an absolute path */
  const char *name, *result_type;
  const char *scope; /* the named namespaces that it is in, or "" */
  struct token_span span;
  VEC(const struct variable *) parameters;
  VEC(struct statement) statements; /* each before its children; the first is the body */
  VEC(struct mention) mentions;
  VEC(struct call_expression) calls; /* each after those that it takes the results of */
};

/* The innermost that has this token. */
const struct statement *excerpt_statement_at(const struct source_excerpt *excerpt, uint32_t token);

/* The variable that this token names, or null. */
const struct variable *excerpt_variable_at(const struct source_excerpt *excerpt, uint32_t token);

/* The span less outer parentheses and C's casts. */
struct token_span excerpt_strip(const struct source_excerpt *excerpt, struct token_span span);

/* The variable, if the span is only `name` or `&name`, perhaps with a cast; or null. */
const struct variable *excerpt_sole_variable(const struct source_excerpt *excerpt,
                                             struct token_span span, bool *is_address);

/* The variable that this expression is the new value of, as in `name = (cast)expression`; or null.
 */
const struct variable *excerpt_assigned(const struct source_excerpt *excerpt,
                                        struct token_span *expression);

bool excerpt_has_line(const struct source_excerpt *excerpt, const char *file, uint32_t line);

void excerpt_free(struct source_excerpt *excerpt);
