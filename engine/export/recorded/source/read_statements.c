/* Reads a function's statements. libclang says reliably where one starts, even in a macro, so its
 * end is found from the tokens. All that one use of a macro expands to is one simple statement,
 * unless the test wrote a body for it, as for `list_each(item, list) { ... }`. */
#include "engine/export/recorded/source/cursors.h"

static uint32_t start_of(const struct excerpt_reader *reader, CXCursor cursor) {
  unsigned offset = 0;
  clang_getExpansionLocation(cursor_start(cursor), NULL, NULL, NULL, &offset);
  return lexeme_at_offset(reader->excerpt->lexemes, offset);
}

static size_t add_statement(const struct excerpt_reader *reader, struct statement statement) {
  statement.end = reader->excerpt->statements.count + 1;
  VEC_PUSH(&reader->excerpt->statements, statement);
  return statement.end - 1;
}

static uint32_t start_of_declarator(const struct excerpt_reader *reader, CXCursor variable) {
  uint32_t at = written_token(reader, clang_getCursorLocation(variable)), start = at;
  while (lexeme_is_among(reader->excerpt->lexemes, --at, "* & && ( const"))
    if (!source_lexeme_is(reader->excerpt->lexemes, at, "const")) start = at;
  return start;
}

void declaration_read(const struct excerpt_reader *reader, CXCursor variable, CXCursor first,
                      uint32_t start, size_t parent) {
  const lexemes_t *lexemes = reader->excerpt->lexemes;
  struct token_span base = {start, start_of_declarator(reader, first)};
  uint32_t from = start_of_declarator(reader, variable);
  /* The commas of a template's arguments come before the end that libclang knows. */
  uint32_t known_end = written_token(reader, clang_getRangeEnd(clang_getCursorExtent(variable)));
  uint32_t to = from;
  do
    to = lexeme_find(lexemes, (struct token_span){to + (to > from), lexemes->count}, ", ;");
  while (to < known_end && source_lexeme_is(lexemes, to, ","));
  uint32_t equals = lexeme_find(lexemes, (struct token_span){from, to}, "=");
  struct token_span span = {from == base.to ? start : from, to + 1};
  add_statement(reader, (struct statement){STATEMENT_DECLARATION,
                                           span,
                                           {from, to},
                                           parent,
                                           .declared = syntax_variable(reader->syntax, variable),
                                           base,
                                           {from, equals},
                                           {equals + (equals < to), to}});
  expression_read(reader, variable, ACCESS_READS);
}

/* False if a macro declares the variables, or there are none. */
static bool read_declarations(const struct excerpt_reader *reader, const cursors_t *children,
                              uint32_t start, size_t parent) {
  const CXCursor *first = NULL;
  VEC_EACH (child, children) {
    if (child->kind != CXCursor_VarDecl) continue;
    uint32_t name = written_token(reader, clang_getCursorLocation(*child));
    if (!first && (!source_lexeme_is(reader->excerpt->lexemes, name,
                                     syntax_variable(reader->syntax, *child)->name) ||
                   source_lexeme_is(reader->excerpt->lexemes, name - 1, "(")))
      return false;
    if (!first) first = child;
    declaration_read(reader, *child, *first, start, parent);
  }
  return first;
}

static enum statement_kind kind_of_statement(CXCursor cursor) {
  switch (cursor.kind) {
  case CXCursor_CompoundStmt:
  case CXCursor_LabelStmt:
  case CXCursor_CaseStmt:
  case CXCursor_DefaultStmt:
    return STATEMENT_BLOCK;
  case CXCursor_IfStmt:
  case CXCursor_SwitchStmt:
  case CXCursor_CXXTryStmt:
  case CXCursor_CXXCatchStmt:
    return STATEMENT_BRANCH;
  case CXCursor_ForStmt:
  case CXCursor_CXXForRangeStmt:
  case CXCursor_WhileStmt:
  case CXCursor_DoStmt:
    return STATEMENT_LOOP;
  default:
    return STATEMENT_SIMPLE;
  }
}

/* Statements that start at one token are one use of a macro. */
static void read_children(const struct excerpt_reader *reader, const cursors_t *children,
                          size_t index, uint32_t limit) {
  uint32_t last_start = 0, head_end = reader->excerpt->statements.items[index].head.to;
  for (size_t i = 0; i < children->count; i++) {
    uint32_t start = start_of(reader, children->items[i]), end = limit;
    for (size_t later = children->count; later-- > i + 1;)
      if (start_of(reader, children->items[later]) > start)
        end = start_of(reader, children->items[later]);
    if (start < head_end || start <= last_start)
      expression_read(reader, children->items[i], ACCESS_READS);
    else
      statement_read(reader, children->items[i], index, end);
    if (start > last_start) last_start = start;
  }
}

void statement_read(const struct excerpt_reader *reader, CXCursor cursor, size_t parent,
                    uint32_t limit) {
  struct source_excerpt *excerpt = reader->excerpt;
  const lexemes_t *lexemes = excerpt->lexemes;
  enum statement_kind kind = kind_of_statement(cursor);
  uint32_t start = start_of(reader, cursor), head_end = start + 1;
  if (lexeme_is_word(lexemes, start) && source_lexeme_is(lexemes, head_end, "("))
    head_end = lexeme_skip(lexemes, head_end);
  cursors_t children = cursor_children(cursor);
  bool has_body = kind != STATEMENT_SIMPLE && children.count &&
                  start_of(reader, children.items[children.count - 1]) >= head_end;
  if (has_body || source_lexeme_is(lexemes, start, "{")) {
    size_t index = add_statement(
        reader, (struct statement){kind, {start, head_end}, {start, head_end}, .parent = parent});
    read_children(reader, &children, index, limit);
    struct statement *statement = &excerpt->statements.items[index];
    statement->end = excerpt->statements.count;
    for (size_t i = index + 1; i < statement->end; i++)
      if (statement[i - index].span.to > statement->span.to)
        statement->span.to = statement[i - index].span.to;
    if (source_lexeme_is(lexemes, start, "{")) statement->span.to = lexeme_skip(lexemes, start);
  } else if (cursor.kind != CXCursor_DeclStmt ||
             !read_declarations(reader, &children, start, parent)) {
    uint32_t end = lexeme_find(lexemes, (struct token_span){start, limit}, "; else");
    add_statement(reader, (struct statement){STATEMENT_SIMPLE,
                                             {start, end + source_lexeme_is(lexemes, end, ";")},
                                             {start, end},
                                             .parent = parent});
    expression_read(reader, cursor, ACCESS_READS);
  }
  VEC_FREE(&children);
}
