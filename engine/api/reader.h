/* What the parts of the header parser share. They run in this order, from parse.c:
 *
 *   declarations.c  lists the public functions; probes.c adds macros and instantiated templates
 *   objects.c       decides which structs are objects, and which functions start and end them
 *   functions.c     describes each call, with parameters.c, containers.c, stubs.c and parts.c
 *
 * Strings that these functions return last as long as the reader. */
#pragma once

#include "engine/api/api.h"
#include "engine/api/request.h"
#include "support/table.h"

#include <clang-c/Index.h>

/* A parameter or a field. */
struct item {
  const char *name; /* may be empty */
  CXType type;
  bool has_default, defaults_to_null, defaults_to_number;
  int64_t default_number;
};
typedef VEC(struct item) items_t;
typedef VEC(CXCursor) cursors_t;

enum callee_kind {
  CALLEE_FUNCTION, /* or a static method */
  CALLEE_METHOD,
  CALLEE_CONSTRUCTOR,
  CALLEE_DESTRUCTOR,
  CALLEE_TEMPLATE,
  CALLEE_SHARE, /* our own: hands an object over to a new shared_ptr, which is the owner */
  CALLEE_MOCK,  /* our own: makes an object that implements the owner, an interface */
  CALLEE_FIELD, /* our own: reads a text that is a public field of the owner */
};

struct declaration {
  enum callee_kind kind;
  CXCursor cursor; /* for a helper, that of what made us add it */
  const char *name, *short_name;
  CXType owner, result;
  items_t parameters;
  bool is_const, is_helper;
};

struct reader {
  const struct api_request *request;
  struct api *api;
  CXTranslationUnit unit;
  VEC(CXFile) files; /* of the request's headers */
  VEC(struct declaration) declarations;
  cursors_t macros;
  VEC(CXType) aliases;       /* what typedefs and explicit instantiations name, and bases */
  struct table instantiated; /* the templates whose members have been probed */
  struct table seen;         /* the functions that are listed */
  VEC(struct record *) records;
  struct table record_by_name; /* an index in `records`, plus 1 */
  strings_t strings;
};

const char *reader_format(struct reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
/* Disposes of the string. */
const char *reader_string(struct reader *reader, CXString string);

/* The public header in which the cursor lies, or null. `line` may be null. */
const char *cursor_header(const struct reader *reader, CXCursor cursor, unsigned *line);
const char *cursor_name(struct reader *reader, CXCursor cursor);
/* With its scopes, in C++. */
const char *cursor_full_name(struct reader *reader, CXCursor cursor);
/* The same for each declaration of one thing, and in each parse. */
uint64_t cursor_key(struct reader *reader, CXCursor cursor);
cursors_t cursor_children(CXCursor cursor);
bool cursor_is_hidden(CXCursor cursor); /* private or protected */

/* The type as source that is valid in the global scope. */
const char *type_text(struct reader *reader, CXType type);
/* The same without its own const or volatile. */
const char *type_plain_text(struct reader *reader, CXType type);
/* The name of the typedef that the type is written as, or "". */
const char *type_alias(struct reader *reader, CXType type);
/* For a class of the standard library, its bare name, such as "vector"; otherwise "". */
const char *type_std_name(struct reader *reader, CXType type);

/* These see through typedefs. */
enum CXTypeKind type_kind(CXType type);
/* What a pointer, a reference or an array leads to, as it is written. Otherwise it is invalid. */
CXType type_target(CXType type);
/* The type with its outer typedefs taken off. */
CXType type_unwrapped(CXType type);
CXType type_argument(CXType type, unsigned index); /* of a template */
CXCursor type_cursor(CXType type);
cursors_t type_fields(CXType type);
/* What a class declares; for an instantiation, what its template does. */
cursors_t type_members(CXType type);
long long type_size(CXType type); /* negative if it is incomplete */
bool type_is_const(CXType type);
bool type_is_integer(CXType type); /* but no bool or enum */
bool type_is_signed(CXType type);
bool type_is_floating(CXType type);
bool type_is_byte(CXType type);
bool type_is_char(CXType type);
bool type_is_pointer(CXType type); /* or an array, which a parameter turns into one */
bool type_is_reference(CXType type);
bool type_is_function(CXType type);
bool type_is_void_pointer(CXType type);

static inline bool type_is_number(CXType type) {
  return (type_is_integer(type) || type_is_floating(type)) && type_size(type) <= 8;
}
