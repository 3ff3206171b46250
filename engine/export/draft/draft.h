/* A draft is the body of a test before any value is expected of it: calls, and the expressions that
 * are worth checking. Drafts come from a test's recorded calls (recorded/) or from a sequence
 * (sequence/), and know no framework. probe/ builds and runs them to learn the values, and render/
 * writes them out with assertions. */
#pragma once

#include "support/bytes.h"

enum line_kind {
  LINE_CODE,        /* `code` is whole statements, with their semicolons */
  LINE_DECLARATION, /* of `name`, as `declarator` says; `code` is its first value, or null */
  /* The rest have an expression for `code`. Its type may be a number, an enum, a bool, a `char *`
   * to a terminated text, any other pointer (checked only for null), or in C++ a string, a
   * string_view, or a vector of numbers or strings. Nothing is checked of other types, or of void.
   */
  LINE_RESULT,      /* it is evaluated in any case, and checked if its value is always the same */
  LINE_OBSERVATION, /* it has no effect, so it is left out unless it can be checked */
  LINE_THROWS,      /* it throws; the exception's type is checked */
  LINE_CLAIM,       /* it ought to be true, whatever it is today */
};

/* Why a group of lines is there. A group is a run of lines with the same number, which can be left
 * out together: nothing else uses what they declare. */
enum group_use {
  GROUP_NONE,       /* the line is needed */
  GROUP_SETUP,      /* it is left out if the test reaches its goals without it */
  GROUP_ACCESSOR,   /* it shows an object; the few that say most are kept, and none that crashes */
  GROUP_RELEASE,    /* it is a guess at how to free something, kept if it is safe and ends a leak */
  GROUP_LEAK_CHECK, /* one of the two that count the blocks which the test leaves allocated */
};

/* In a test that makes each call fail in turn, the last round has no failure. */
enum line_round { ROUND_ANY, ROUND_FAILED, ROUND_LAST };

/* A name for a value: an enumerator or a macro. */
struct value_label {
  char *name;
  int64_t value;
};

typedef VEC(struct value_label) labels_t;

struct draft_line {
  enum line_kind kind;
  char *code;
  /* A declarator has the type and the name: "const char *text", "int sizes[2]". In C it is moved to
   * the top of the function, as C89 wants, and a first value in braces or for an array moves with
   * it, so that must be constant. In C++, with no `code`, it may end in "(...)" or "{...}". */
  char *declarator, *name;
  char *guard;       /* or null. The line counts only if this is true: "result.has_value()" */
  char *size;        /* or null. `code` points to so many bytes, and not to a text */
  labels_t labels;   /* that an integer's value may be spelt by */
  char *enum_type;   /* that those belong to, if it is known and has a name */
  bool is_vital;     /* later lines would crash if it failed, so the test ends then */
  bool is_truth;     /* its integer stands for true or false */
  bool is_int;       /* its type is known to be just that */
  bool is_unchecked; /* a LINE_RESULT whose value does not matter */
  enum line_round round;
  enum group_use use;
  unsigned group;
  unsigned object;  /* the same for all accessors that show one object at one moment; or 0 */
  bool is_printout; /* it shows all of that object, so others need not */
};

/* A literal in the draft, and what to call it in a table: `"a=b"` and "text". */
struct datum {
  char *spelling, *name;
  bool is_size; /* it is passed as an unsigned number */
};

struct draft {
  bool is_cxx;
  VEC(struct draft_line) lines;
  strings_t headers;     /* that it needs, with their brackets or quotes */
  strings_t definitions; /* that go before the tests, such as stubs. Equal ones are written once */
  VEC(struct datum) data;

  char *subject;          /* the function that it is about, with its scopes */
  char *class_name;       /* whose method or constructor that is; or null */
  strings_t parameters;   /* its names for the arguments that are written */
  char *circumstance;     /* words for the test's name, if the drafter knows why the call fails */
  char *allocator_setter; /* the function with which its set-up may replace the allocator */
  char *effect;           /* words for what a call with no result does, if the drafter knows */
  size_t subject_line;    /* the index of the line that calls that, or that declares its result */

  /* The original test, whose set-up it may reuse. All are null for a sequence. */
  char *source;           /* its source file */
  char *suite;            /* in GoogleTest, its suite, unless it has a fixture */
  char *fixture;          /* the class that GoogleTest, Catch2 or doctest ran it in */
  char *setup, *teardown; /* the functions that cmocka or Check ran around it */
  bool needs_source;      /* it uses what only that source defines, which is then included whole */

  /* See injection.h. */
  const char *failing_function; /* or null */
  bool counts_blocks;
  strings_t allocator; /* the definitions with which it does both, if it does as in allocator.h */
  uint32_t looped_ordinal; /* not 0 if each call fails in turn: the one that fails in its case */

  /* Lines that are added get these. */
  enum group_use use;
  unsigned group;
};

/* Each returns the new line, which holds until the next is added. All texts are copied. */
struct draft_line *draft_add(struct draft *draft, enum line_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
struct draft_line *draft_declare(struct draft *draft, const char *declarator, const char *name,
                                 const char *value);

/* Moves the last line to this index. `subject_line` follows its line. */
void draft_move_last(struct draft *draft, size_t index);

/* Lines go into a new group until the next call. GROUP_NONE ends the group. */
void draft_begin_group(struct draft *draft, enum group_use use);

void draft_add_header(struct draft *draft, const char *header);
void draft_add_definition(struct draft *draft, const char *definition);
struct datum *draft_name_datum(struct draft *draft, const char *spelling, const char *name);
void draft_line_add_label(struct draft_line *line, const char *name, int64_t value);

/* A name for a variable that no line has yet: `wish`, perhaps with a number. The caller frees it.
 */
char *draft_new_name(const struct draft *draft, const char *wish);

/* Whether the code has this identifier, outside its literals. */
bool code_mentions(const char *code, const char *identifier);

void draft_line_free(struct draft_line *line);
void draft_free(struct draft *draft);
