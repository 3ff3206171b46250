#include "engine/api/reader.h"

#include "support/hash.h"
#include "support/text.h"

const char *reader_format(struct reader *reader, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = xvformat(format, arguments);
  va_end(arguments);
  VEC_PUSH(&reader->strings, text);
  return text;
}

const char *reader_string(struct reader *reader, CXString string) {
  const char *text = reader_format(reader, "%s", text_or(clang_getCString(string), ""));
  clang_disposeString(string);
  return text;
}

const char *cursor_header(const struct reader *reader, CXCursor cursor, unsigned *line) {
  CXFile file;
  clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, line, NULL, NULL);
  for (size_t i = 0; file && i < reader->files.count; i++)
    if (clang_File_isEqual(file, reader->files.items[i])) return reader->request->headers.items[i];
  return NULL;
}

const char *cursor_name(struct reader *reader, CXCursor cursor) {
  return reader_string(reader, clang_getCursorSpelling(cursor));
}

const char *cursor_full_name(struct reader *reader, CXCursor cursor) {
  const char *name = cursor_name(reader, cursor);
  for (CXCursor scope = clang_getCursorSemanticParent(cursor);
       reader->api->is_cxx && clang_isDeclaration(scope.kind);
       scope = clang_getCursorSemanticParent(scope)) {
    CXType type = clang_getCursorType(scope);
    if (type_kind(type) == CXType_Record ||
        (scope.kind == CXCursor_EnumDecl && clang_EnumDecl_isScoped(scope)))
      return reader_format(reader, "%s::%s", type_text(reader, type), name);
    const char *outer = scope.kind == CXCursor_EnumDecl ? "" : cursor_name(reader, scope);
    if (*outer) name = reader_format(reader, "%s::%s", outer, name);
  }
  return name;
}

uint64_t cursor_key(struct reader *reader, CXCursor cursor) {
  return hash_text(reader_string(reader, clang_getCursorUSR(cursor)), 0);
}

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent, CXClientData cursors) {
  (void)parent;
  VEC_PUSH((cursors_t *)cursors, child);
  return CXChildVisit_Continue;
}

cursors_t cursor_children(CXCursor cursor) {
  cursors_t children = {0};
  clang_visitChildren(cursor, add_child, &children);
  return children;
}

bool cursor_is_hidden(CXCursor cursor) {
  enum CX_CXXAccessSpecifier access = clang_getCXXAccessSpecifier(cursor);
  return access == CX_CXXPrivate || access == CX_CXXProtected;
}

/* Clang spells the arguments of an explicit specialisation as they are written, without their
 * scopes. Returns null for any other type. */
static const char *specialisation_text(struct reader *reader, CXType type) {
  int count = clang_Type_getNumTemplateArguments(clang_getCanonicalType(type));
  if (type_kind(type) != CXType_Record || count <= 0) return NULL;
  cursors_t children = cursor_children(type_cursor(type));
  bool is_explicit = children.count && clang_isReference(children.items[0].kind);
  VEC_FREE(&children);
  if (!is_explicit || !cursor_header(reader, type_cursor(type), NULL)) return NULL;
  const char *list = "";
  for (int i = 0; i < count; i++) {
    CXType argument = type_argument(type, i);
    if (argument.kind == CXType_Invalid) return NULL;
    list = reader_format(reader, "%s%s%s", list, i ? ", " : "", type_text(reader, argument));
  }
  return reader_format(reader, "%s%s<%s>", type_is_const(type) ? "const " : "",
                       cursor_full_name(reader, type_cursor(type)), list);
}

/* C++ writes types relative to their scope, so only the canonical ones are valid everywhere. */
const char *type_text(struct reader *reader, CXType type) {
  static const char *const short_names[][2] = {{"std::basic_string<char>", "std::string"},
                                               {"std::basic_string_view<char>", "std::string_view"},
                                               {"_IO_FILE", "FILE"}};
  if (!reader->api->is_cxx) return reader_string(reader, clang_getTypeSpelling(type));
  const char *text = specialisation_text(reader, type);
  if (!text) text = reader_string(reader, clang_getTypeSpelling(clang_getCanonicalType(type)));
  for (size_t i = 0; i < COUNT_OF(short_names); i++)
    for (const char *at; (at = strstr(text, short_names[i][0]));)
      text = reader_format(reader, "%.*s%s%s", (int)(at - text), text, short_names[i][1],
                           at + strlen(short_names[i][0]));
  return text;
}

const char *type_plain_text(struct reader *reader, CXType type) {
  return type_text(reader, clang_getUnqualifiedType(type));
}

const char *type_alias(struct reader *reader, CXType type) {
  if (type.kind == CXType_Elaborated) type = clang_Type_getNamedType(type);
  return type.kind == CXType_Typedef ? reader_string(reader, clang_getTypedefName(type)) : "";
}

const char *type_std_name(struct reader *reader, CXType type) {
  bool is_std = reader->api->is_cxx && type_kind(type) == CXType_Record &&
                text_after(type_plain_text(reader, type), "std::");
  return is_std ? cursor_name(reader, type_cursor(type)) : "";
}

enum CXTypeKind type_kind(CXType type) { return clang_getCanonicalType(type).kind; }

CXType type_unwrapped(CXType type) {
  while (type.kind == CXType_Elaborated || type.kind == CXType_Typedef)
    type = type.kind == CXType_Elaborated
               ? clang_Type_getNamedType(type)
               : clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type));
  return type.kind == type_kind(type) ? type : clang_getCanonicalType(type);
}

CXType type_target(CXType type) {
  type = type_unwrapped(type);
  CXType element = clang_getArrayElementType(type);
  if (element.kind != CXType_Invalid || type.kind == CXType_MemberPointer) return element;
  return clang_getPointeeType(type);
}

CXType type_argument(CXType type, unsigned index) {
  return clang_Type_getTemplateArgumentAsType(clang_getCanonicalType(type), index);
}

CXCursor type_cursor(CXType type) { return clang_getTypeDeclaration(clang_getCanonicalType(type)); }

static enum CXVisitorResult add_field(CXCursor field, CXClientData cursors) {
  VEC_PUSH((cursors_t *)cursors, field);
  return CXVisit_Continue;
}

cursors_t type_fields(CXType type) {
  cursors_t fields = {0};
  clang_Type_visitFields(clang_getCanonicalType(type), add_field, &fields);
  return fields;
}

cursors_t type_members(CXType type) {
  CXCursor cursor = type_cursor(type);
  CXCursor pattern = clang_getCursorDefinition(clang_getSpecializedCursorTemplate(cursor));
  cursors_t members = cursor_children(cursor);
  VEC_EACH (member, &members)
    if (clang_isDeclaration(member->kind)) return members;
  if (clang_Cursor_isNull(pattern)) return members;
  VEC_FREE(&members);
  return cursor_children(pattern);
}

long long type_size(CXType type) { return clang_Type_getSizeOf(clang_getCanonicalType(type)); }

bool type_is_const(CXType type) { return clang_isConstQualifiedType(clang_getCanonicalType(type)); }

bool type_is_integer(CXType type) {
  return type_kind(type) >= CXType_Char_U && type_kind(type) <= CXType_Int128;
}

bool type_is_signed(CXType type) {
  return type_kind(type) >= CXType_Char_S && type_kind(type) <= CXType_Int128;
}

bool type_is_floating(CXType type) {
  return type_kind(type) >= CXType_Float && type_kind(type) <= CXType_LongDouble;
}

bool type_is_byte(CXType type) { return type_is_integer(type) && type_size(type) == 1; }

bool type_is_char(CXType type) {
  return type_kind(type) == CXType_Char_S || type_kind(type) == CXType_Char_U;
}

bool type_is_pointer(CXType type) {
  enum CXTypeKind kind = type_kind(type);
  return kind == CXType_Pointer || kind == CXType_ConstantArray || kind == CXType_IncompleteArray ||
         kind == CXType_VariableArray;
}

bool type_is_reference(CXType type) {
  return type_kind(type) == CXType_LValueReference || type_kind(type) == CXType_RValueReference;
}

bool type_is_function(CXType type) {
  return type_kind(type) == CXType_FunctionProto || type_kind(type) == CXType_FunctionNoProto;
}

bool type_is_void_pointer(CXType type) {
  return type_kind(type) == CXType_Pointer && type_kind(type_target(type)) == CXType_Void;
}
