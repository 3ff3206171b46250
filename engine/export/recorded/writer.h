/* What is shared while one draft is written: its lines so far, and the names that those use.
 * Strings that are returned last as long as the writer. */
#pragma once

#include "engine/export/recorded/selection.h"
#include "support/text_pool.h"

/* A variable that may have to be released at the end. */
struct holding {
  const char *name;
  const char *address;         /* an expression: the name, or for a struct perhaps "&name" */
  const struct type *type;     /* of what that points to; null if it is not known */
  const struct object *object; /* likewise */
  uint64_t start;              /* where in that it points */
  const char *release;         /* the statement by which the test releases it; or null */
  size_t order;                /* of that statement among the test's */
};

struct writer {
  const struct recording *recording;
  const struct selection *selection;
  struct memory *memory; /* the program's */
  struct draft *draft;
  struct refusal refusal;

  VEC(struct holding) holdings;
  VEC(const char *) closing; /* statements for the very end, in reverse order */
  struct table streams;      /* for the address of a FILE, the name of its variable */
  const char *input_path;    /* as a literal, once the draft has written the input to a file */
  uint64_t input_stream;     /* the address of the FILE that holds it, or 0 */
  bool has_input;            /* it has been spelt */

  struct table names;
  text_pool_t pool;
};

#define writer_keep(writer, block) text_pool_keep(&(writer)->pool, block)
#define writer_text(writer, ...) text_pool_format(&(writer)->pool, __VA_ARGS__)

/* Notes the first reason why there can be no draft. Returns a stand-in expression. */
const char *writer_refuse(struct writer *writer, enum refusal_reason reason, const char *detail);

/* Adds a standard header, such as "string.h". */
void writer_include(struct writer *writer, const char *header);

/* "TYPE NAME", with the spacing that suits the type. */
const char *writer_declarator(struct writer *writer, const char *type, const char *name);

/* Keeps a name from being given to a variable. False if it was taken already. */
bool writer_reserve(struct writer *writer, const char *name);

/* The same for the name of a type, unless it has a keyword before it. */
void writer_reserve_type(struct writer *writer, const char *type);

/* An unused name for a variable: the first wish that will do, or else one of them with a number.
 * Wishes may be null. */
const char *writer_name_among(struct writer *writer, const char *const *wishes, size_t count);
#define writer_name(writer, ...)                                                                   \
  writer_name_among(writer, (const char *[]){__VA_ARGS__},                                         \
                    COUNT_OF(((const char *[]){__VA_ARGS__})))

/* The last word of a name, in small letters: "element" for `tinyxml2::XMLElement *`. */
const char *writer_last_word(struct writer *writer, const char *name);

/* Lines that are added from now on are one step, which is needed or may be needless. */
void writer_begin_step(struct writer *writer, enum call_use use);

/* Whether the draft has a variable of this name. */
bool writer_declares(const struct writer *writer, const char *name);

/* Leaves the refusal. */
void writer_free(struct writer *writer);
