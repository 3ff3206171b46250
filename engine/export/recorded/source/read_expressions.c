/* Reads the calls in expressions, and what they may do to the variables that they mention. */
#include "engine/export/recorded/source/cursors.h"

#include "support/text.h"

#include <string.h>

static void add_mention(const struct excerpt_reader *reader, CXCursor use, CXCursor declaration,
                        enum access access) {
  const struct variable *variable = syntax_variable(reader->syntax, declaration);
  uint32_t token = written_token(reader, clang_getCursorLocation(use));
  if (variable->is_type && variable->kind != VARIABLE_LOCAL) return;
  VEC_PUSH(&reader->excerpt->mentions,
           (struct mention){variable, token, access,
                            source_lexeme_is(reader->excerpt->lexemes, token, variable->name)});
}

/* The first child gets `first`, and the others `rest`. */
static void read_children(const struct excerpt_reader *reader, CXCursor cursor, enum access first,
                          enum access rest) {
  cursors_t children = cursor_children(cursor);
  VEC_EACH (child, &children)
    expression_read(reader, *child, child == children.items ? first : rest);
  VEC_FREE(&children);
}

/* The conversions of an argument show in its type: one that is only read has become const. */
static enum access access_of_argument(CXCursor argument) {
  CXType type = clang_getCursorType(argument);
  if (type_is_pointer(type)) return type_is_const(type_target(type)) ? ACCESS_READS : ACCESS_PASSES;
  bool is_lvalue = argument.kind == CXCursor_DeclRefExpr || argument.kind == CXCursor_MemberRefExpr;
  return !type_is_const(type) && (is_lvalue || type_kind(type) == CXType_Record) ? ACCESS_PASSES
                                                                                 : ACCESS_READS;
}

static struct written_argument read_argument(const struct excerpt_reader *reader, CXCursor cursor,
                                             struct token_span span) {
  struct written_argument argument = {.span = span};
  for (uint32_t at = span.from; at < span.to; at++)
    if (strchr(lexeme_text(reader->excerpt->lexemes, at), '"') ||
        excerpt_variable_at(reader->excerpt, at))
      return argument;
  CXType type = clang_getCursorType(cursor);
  if (!type_is_number(type) && type_kind(type) != CXType_Bool && type_kind(type) != CXType_Enum)
    return argument;
  CXEvalResult result = clang_Cursor_Evaluate(cursor);
  CXEvalResultKind kind = result ? clang_EvalResult_getKind(result) : CXEval_UnExposed;
  argument.is_floating = kind == CXEval_Float;
  argument.is_constant = argument.is_floating || kind == CXEval_Int;
  if (kind == CXEval_Int) argument.value = clang_EvalResult_getAsLongLong(result);
  if (kind == CXEval_Float)
    memcpy(&argument.value, &(double){clang_EvalResult_getAsDouble(result)}, sizeof(double));
  if (result) clang_EvalResult_dispose(result);
  return argument;
}

static void read_arguments(const struct excerpt_reader *reader, CXCursor cursor, uint32_t opening,
                           struct call_expression *call) {
  spans_t parts = lexemes_split(reader->excerpt->lexemes, opening);
  for (size_t i = 0; i < parts.count; i++) {
    CXCursor argument = clang_Cursor_getArgument(cursor, i);
    if (clang_Cursor_isNull(argument) ||
        !span_has(parts.items[i], written_token(reader, cursor_start(argument)))) {
      VEC_FREE(&call->arguments);
      break;
    }
    VEC_PUSH(&call->arguments, read_argument(reader, argument, parts.items[i]));
  }
  VEC_FREE(&parts);
}

static void find_spelling(const struct excerpt_reader *reader, CXCursor cursor,
                          struct call_expression *call) {
  const lexemes_t *lexemes = reader->excerpt->lexemes;
  struct token_span span = {
      call->token, written_token(reader, clang_getRangeEnd(clang_getCursorExtent(cursor)))};
  uint32_t last = span.from, name = span.to;
  for (uint32_t at = span.from; at < span.to; at = lexeme_skip(lexemes, at)) {
    if (source_lexeme_is(lexemes, at, call->name)) name = at;
    last = at;
  }
  bool is_whole = span.from < span.to && lexeme_skip(lexemes, last) == span.to &&
                  lexeme_find(lexemes, span, ";") == span.to;
  if (is_whole && name < last && lexeme_is_among(lexemes, last, "( {")) {
    call->span = span;
    if (name > span.from && lexeme_is_among(lexemes, name - 1, ". ->"))
      call->object = (struct token_span){span.from, name - 1};
    read_arguments(reader, cursor, last, call);
  } else if (is_whole && text_after(call->name, "operator")) {
    call->span = span;
  } else if (lexeme_is_word(lexemes, span.from) && source_lexeme_is(lexemes, span.from + 1, "(") &&
             clang_getCursorReferenced(cursor).kind == CXCursor_FunctionDecl) {
    call->span = (struct token_span){span.from, lexeme_skip(lexemes, span.from + 1)};
  }
}

/* A result's type is spelt as in its declaration, where its namespace may go without saying. */
static const char *type_in_any_scope(const struct excerpt_reader *reader, CXType type) {
  const char *written = syntax_keep(reader->syntax, clang_getTypeSpelling(type));
  const char *full =
      syntax_keep(reader->syntax, clang_getTypeSpelling(clang_getCanonicalType(type)));
  return strstr(full, "::") && !strstr(full, "std::") ? full : written;
}

static void add_call(const struct excerpt_reader *reader, CXCursor cursor) {
  CXCursor callee = clang_getCursorReferenced(cursor);
  struct call_expression call = {
      syntax_keep(reader->syntax, clang_getCursorSpelling(cursor)),
      type_in_any_scope(reader, clang_getCursorType(cursor)),
      .token = written_token(reader, cursor_start(cursor)),
      .is_indirect = callee.kind == CXCursor_VarDecl || callee.kind == CXCursor_ParmDecl ||
                     callee.kind == CXCursor_FieldDecl,
      .is_of_system = clang_Location_isInSystemHeader(clang_getCursorLocation(callee))};
  find_spelling(reader, cursor, &call);
  /* A macro may use its argument twice. */
  VEC_EACH (known, &reader->excerpt->calls) {
    if (known->token != call.token || !span_equal(known->span, call.span) ||
        strcmp(known->name, call.name) != 0)
      continue;
    VEC_FREE(&call.arguments);
    return;
  }
  VEC_PUSH(&reader->excerpt->calls, call);
}

static void read_call(const struct excerpt_reader *reader, CXCursor cursor) {
  CXCursor callee = clang_getCursorReferenced(cursor);
  const char *name = syntax_keep(reader->syntax, clang_getCursorSpelling(cursor));
  bool assigns = strcmp(name, "operator=") == 0 || strcmp(name, "operator+=") == 0;
  int fixed = clang_Cursor_isVariadic(callee) ? clang_Cursor_getNumArguments(callee) : INT32_MAX;
  cursors_t children = cursor_children(cursor);
  for (size_t i = 0; i < children.count; i++) {
    CXCursor child = children.items[i];
    cursors_t object = {0};
    if (!i && child.kind == CXCursor_MemberRefExpr && callee.kind == CXCursor_CXXMethod)
      object = cursor_children(child);
    if (object.count) child = object.items[0];
    bool is_printed = (int)i > fixed && child.kind != CXCursor_UnaryOperator;
    expression_read(reader, child,
                    assigns && !i ? ACCESS_CHANGES
                    : is_printed  ? ACCESS_READS
                                  : access_of_argument(child));
    VEC_FREE(&object);
  }
  VEC_FREE(&children);
  add_call(reader, cursor);
}

static void read_member(const struct excerpt_reader *reader, CXCursor cursor, enum access access) {
  cursors_t children = cursor_children(cursor);
  CXCursor member = clang_getCursorReferenced(cursor);
  if (member.kind == CXCursor_FieldDecl &&
      (!children.count || children.items->kind == CXCursor_CXXThisExpr))
    add_mention(reader, cursor, member, access);
  VEC_FREE(&children);
  read_children(reader, cursor, access, ACCESS_READS);
}

void expression_read(const struct excerpt_reader *reader, CXCursor cursor, enum access access) {
  enum access in_part = access == ACCESS_SETS ? ACCESS_CHANGES : access;
  CXCursor referenced = clang_getCursorReferenced(cursor);
  switch (cursor.kind) {
  case CXCursor_VarDecl:
  case CXCursor_StructDecl:
  case CXCursor_ClassDecl:
  case CXCursor_TypedefDecl:
  case CXCursor_TypeAliasDecl:
    add_mention(reader, cursor, cursor, ACCESS_SETS);
    read_children(reader, cursor, ACCESS_READS, ACCESS_READS);
    break;
  case CXCursor_TypeRef:
    add_mention(reader, cursor, referenced, ACCESS_READS);
    break;
  case CXCursor_DeclRefExpr:
    if (referenced.kind == CXCursor_VarDecl || referenced.kind == CXCursor_ParmDecl)
      add_mention(reader, cursor, referenced, access);
    break;
  case CXCursor_MemberRefExpr:
    read_member(reader, cursor, in_part);
    break;
  case CXCursor_CallExpr:
    read_call(reader, cursor);
    break;
  case CXCursor_CompoundAssignOperator:
    read_children(reader, cursor, ACCESS_CHANGES, ACCESS_READS);
    break;
  case CXCursor_BinaryOperator:
    read_children(reader, cursor,
                  clang_getCursorBinaryOperatorKind(cursor) == CXBinaryOperator_Assign ? ACCESS_SETS
                                                                                       : in_part,
                  ACCESS_READS);
    break;
  case CXCursor_UnaryOperator:
    read_children(reader, cursor,
                  clang_getCursorUnaryOperatorKind(cursor) <= CXUnaryOperator_PreDec
                      ? ACCESS_CHANGES
                      : in_part,
                  ACCESS_READS);
    break;
  case CXCursor_ArraySubscriptExpr:
    read_children(reader, cursor, in_part, ACCESS_READS);
    break;
  case CXCursor_ParenExpr:
  case CXCursor_UnexposedExpr:
  case CXCursor_CStyleCastExpr:
  case CXCursor_CXXStaticCastExpr:
  case CXCursor_CXXReinterpretCastExpr:
    read_children(reader, cursor, access, access);
    break;
  default:
    read_children(reader, cursor, ACCESS_READS, ACCESS_READS);
  }
}
