#include "engine/api/probes.h"

#include "engine/api/declarations.h"
#include "support/hash.h"
#include "support/text.h"

#include <ctype.h>

#define MACRO_PROBE "symsan_macro_"
#define CLASS_PROBE "symsan_class_"

/* Whether the macro could be a number, and cannot derail the parser if it is not. */
static bool may_be_number(struct reader *reader, CXCursor macro) {
  if (clang_Cursor_isMacroFunctionLike(macro)) return false;
  CXToken *tokens;
  unsigned count;
  clang_tokenize(reader->unit, clang_getCursorExtent(macro), &tokens, &count);
  bool may = count > 1;
  int depth = 0;
  for (unsigned i = 1; may && i < count; i++) {
    const char *token = reader_string(reader, clang_getTokenSpelling(reader->unit, tokens[i]));
    depth += (*token == '(') - (*token == ')');
    may = depth >= 0 && (isalnum((uint8_t)*token) || strchr("'()|&~^<>+-*/", *token));
  }
  clang_disposeTokens(reader->unit, tokens, count);
  return may && !depth;
}

static void write_member_probes(struct reader *reader, CXType type, struct bytes *source) {
  struct table names = {0};
  cursors_t members = type_members(type);
  VEC_EACH (member, &members) {
    bool is_constructor = member->kind == CXCursor_Constructor;
    if (cursor_is_hidden(*member) || (!is_constructor && member->kind != CXCursor_CXXMethod))
      continue;
    const char *name = is_constructor ? "symsan_base" : cursor_name(reader, *member);
    if (table_add(&names, hash_text(name, 0)))
      bytes_printf(source, "using symsan_base::%s;\n", name);
  }
  VEC_FREE(&members);
  table_free(&names);
}

static void write_class_probe(struct reader *reader, CXType type, struct table *written,
                              struct bytes *source) {
  while (type_target(type).kind != CXType_Invalid)
    type = type_target(type);
  if (type_kind(type) != CXType_Record) return;
  const char *text = type_plain_text(reader, type);
  if (!table_add(written, hash_text(text, 0))) return;
  for (int i = 0; i < clang_Type_getNumTemplateArguments(clang_getCanonicalType(type)); i++)
    write_class_probe(reader, type_argument(type, i), written, source);
  CXCursor pattern = clang_getSpecializedCursorTemplate(type_cursor(type));
  if (clang_Cursor_isNull(pattern) || !cursor_header(reader, pattern, NULL)) return;
  table_add(&reader->instantiated, cursor_key(reader, pattern));
  bytes_printf(source, "struct " CLASS_PROBE "%zu : %s { typedef %s symsan_base;\n", source->size,
               text, text);
  write_member_probes(reader, type, source);
  bytes_printf(source, "};\n");
}

void probes_write(struct reader *reader, struct bytes *source) {
  struct table written = {0};
  VEC_EACH (alias, &reader->aliases)
    write_class_probe(reader, *alias, &written, source);
  VEC_EACH (declared, &reader->declarations) {
    if (declared->kind == CALLEE_TEMPLATE) continue;
    write_class_probe(reader, declared->result, &written, source);
    VEC_EACH (parameter, &declared->parameters)
      write_class_probe(reader, parameter->type, &written, source);
  }
  VEC_EACH (macro, &reader->macros) {
    const char *name = cursor_name(reader, *macro);
    if (*name != '_' && may_be_number(reader, *macro) && table_add(&written, hash_text(name, 1)))
      bytes_printf(source, "static const __typeof__((%s)) " MACRO_PROBE "%s = (%s);\n", name, name,
                   name);
  }
  table_free(&written);
}

static void read_macro_probe(struct reader *reader, CXCursor probe, const char *name) {
  CXEvalResult value = clang_Cursor_Evaluate(probe);
  if (!value) return;
  if (clang_EvalResult_getKind(value) == CXEval_Int)
    VEC_PUSH(&reader->api->constants,
             (struct api_constant){xstrdup(name), clang_EvalResult_getAsLongLong(value)});
  clang_EvalResult_dispose(value);
}

static void read_class_probe(struct reader *reader, CXCursor probe) {
  cursors_t members = cursor_children(probe);
  VEC_EACH (member, &members) {
    if (member->kind == CXCursor_TypedefDecl) {
      CXType type = clang_getCanonicalType(clang_getCursorType(*member));
      if (type_size(type) > 0)
        declarations_add_implicit(reader, type,
                                  clang_getSpecializedCursorTemplate(type_cursor(type)));
    }
    if (member->kind != CXCursor_UsingDeclaration) continue;
    CXCursor overloads = clang_getCursorReferenced(*member);
    for (unsigned i = 0; i < clang_getNumOverloadedDecls(overloads); i++)
      declarations_add(reader, clang_getOverloadedDecl(overloads, i));
  }
  VEC_FREE(&members);
}

void probes_read(struct reader *reader) {
  cursors_t children = cursor_children(clang_getTranslationUnitCursor(reader->unit));
  VEC_EACH (child, &children) {
    if (child->kind != CXCursor_VarDecl && child->kind != CXCursor_StructDecl) continue;
    const char *name = cursor_name(reader, *child), *macro = text_after(name, MACRO_PROBE);
    if (macro) read_macro_probe(reader, *child, macro);
    if (text_after(name, CLASS_PROBE)) read_class_probe(reader, *child);
  }
  VEC_FREE(&children);
}
