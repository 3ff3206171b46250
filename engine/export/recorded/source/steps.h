/* A route is the way that a test took to a call, as a straight list of steps. The recorded calls
 * say which of its statements ran, and the statements before those in their blocks must have run
 * too. A helper that has the input or the checked call is followed into; any other is a call like
 * the library's.
 *
 *   static void check(const char *text) {        text = "[1]"
 *     struct doc *doc = parse(text);             doc = parse(text)
 *     ASSERT(count(doc) == 1);                   count(doc)
 *   }
 *   ... check("[1]"); */
#pragma once

#include "engine/export/recorded/source/places.h"
#include "engine/export/recorded/writer.h"

#define NO_CALL SIZE_MAX

/* A variable in one run of its function, a global, or a value that the draft has to name. */
struct local {
  const struct variable *variable; /* null for such a value */
  const char *type, *wish;         /* for a declaration, if it has none of its own */
  struct scope *scope;             /* of its own declaration */
  const struct statement *declaration;

  /* For slice.c. */
  bool is_unknown; /* it depends on what the draft will not have, such as a loop's counter */
  enum call_use live, read; /* how much later steps need it; and need it for test code to read */
  unsigned uses;

  /* For reuse.c. */
  const char *name;                 /* or whatever stands for it; null until it has been written */
  bool is_optional;                 /* the step that declared it is */
  const struct route_step *waiting; /* one that declares it with no value, before its first use */
  bool owns_name;                   /* its own has been kept for it */
  const struct statement *release;
};

/* A helper's parameter may stand for one of its caller's variables, or for the address of that. */
struct binding {
  struct local *local;
  bool is_address;
};

/* One run of one of the test's functions. */
struct scope {
  const struct source_excerpt *function;
  struct scope *caller;
  struct table bindings; /* by the numbers of variables */
  struct local *result;
};

/* A call in the source that was made. */
struct match {
  const struct call_expression *expression;
  size_t first, end; /* the recorded calls that it led to */
  bool is_helper;
};

/* Something to write in place of the source's tokens: a local, or else a recorded argument. */
struct replacement {
  struct token_span span;
  struct local *local;
  size_t call, argument;
  const char *text; /* of such an argument, once it has been spelt */
};

enum step_kind {
  STEP_VALUE,       /* `code` is an expression or is empty, and `target` may get its value */
  STEP_STATEMENT,   /* `code` is a statement */
  STEP_EXPECTATION, /* the same, for one that prepares a mock */
  STEP_CLAIM,       /* `code` has the relation that broke */
  STEP_LOSS,        /* what `code` changes is not known from here on */
};

struct route_step {
  enum step_kind kind;
  struct scope *scope;
  const struct statement *statement;
  struct token_span code;
  struct local *target;
  VEC(struct match) matches; /* within the code, each after those that it takes the results of */
  VEC(struct replacement) replacements;
  size_t call;            /* the recorded call that gives the value, or NO_CALL */
  size_t first, end;      /* the recorded calls that no match has, such as constructors' */
  struct token_span jump; /* the setjmp that the call goes back to, or empty */
  struct scope *jump_scope;

  enum call_use use;
  bool is_target_used; /* by a later step */
  bool is_broken;      /* it needs something unknown */
};

struct route {
  struct writer *writer;
  VEC(struct route_step) steps;
  VEC(struct scope *) scopes; /* the first is the test's own function */
  struct table globals;       /* as a scope's bindings */
  size_t first_call;          /* that was made in there */
};

void route_free(struct route *route);

struct scope *route_add_scope(struct route *route, const struct source_excerpt *function,
                              struct scope *caller);
struct binding *route_binding(struct route *route, struct scope *scope,
                              const struct variable *variable);
struct local *route_add_value(struct route *route, const char *type, const char *wish);

/* The match that is all of the step's code, or null. */
const struct match *step_own_match(const struct route_step *step);

/* The replacement that has this token, or null. */
const struct replacement *step_replacement_at(const struct route_step *step, uint32_t token);

/* Whether a token is among those that the step writes as they are. */
bool step_has_token(const struct route_step *step, uint32_t token);
