/* What syntax.c, which finds functions, shares with statements.c and expressions.c, which read
 * them.
 */
#pragma once

#include "engine/api/reader.h"
#include "engine/export/recorded/source/excerpt.h"

struct syntax;

struct excerpt_reader {
  struct syntax *syntax;
  struct source_excerpt *excerpt;
};

/* Disposes of the string. The result lives as long as the syntax. */
const char *syntax_keep(struct syntax *syntax, CXString string);

/* For a declaration. */
const struct variable *syntax_variable(struct syntax *syntax, CXCursor cursor);

/* The token at which something is written: for a macro's argument, within the macro's use. */
uint32_t written_token(const struct excerpt_reader *reader, CXSourceLocation location);

/* Adds a statement and those within it. It ends before the token `limit`. */
void statement_read(const struct excerpt_reader *reader, CXCursor cursor, size_t parent,
                    uint32_t limit);

/* Adds a statement for one of the variables that are declared together with `first`. */
void declaration_read(const struct excerpt_reader *reader, CXCursor variable, CXCursor first,
                      uint32_t start, size_t parent);

/* Adds the mentions and calls in anything. */
void expression_read(const struct excerpt_reader *reader, CXCursor cursor, enum access access);

static inline CXSourceLocation cursor_start(CXCursor cursor) {
  return clang_getRangeStart(clang_getCursorExtent(cursor));
}
