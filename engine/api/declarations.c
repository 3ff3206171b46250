#include "engine/api/declarations.h"

#include "engine/api/names.h"
#include "engine/api/objects.h"
#include "support/hash.h"
#include "support/text.h"

static bool is_internal(struct reader *reader, CXCursor cursor) {
  for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor)) {
    const char *name = cursor_name(reader, cursor);
    bool is_namespace = cursor.kind == CXCursor_Namespace;
    if (is_namespace && name_has(name, "detail details internal internals impl priv private"))
      return true;
    /* A struct's tag, as in `typedef struct _node node`, says nothing. */
    if (*name == '_' && type_kind(clang_getCursorType(cursor)) != CXType_Record) return true;
  }
  return false;
}

/* As in "// internal", "@internal" and "For internal use only". */
static bool is_commented_as_internal(struct reader *reader, CXCursor cursor) {
  const char *comment = reader_string(reader, clang_Cursor_getRawCommentText(cursor));
  return (*comment && name_has(comment, "internal") &&
          name_has_only(comment, "internal only api")) ||
         strstr(comment, "@internal") || strstr(comment, "\\internal") ||
         strcasestr(comment, "for internal use");
}

static bool is_wanted(struct reader *reader, CXCursor cursor, const struct declaration *declared) {
  const strings_t *patterns = &reader->request->patterns;
  if (!patterns->count)
    return !is_internal(reader, cursor) && !is_commented_as_internal(reader, cursor);
  return strings_match(patterns, declared->name) || strings_match(patterns, declared->short_name);
}

static bool has_default(CXCursor parameter) {
  cursors_t children = cursor_children(parameter);
  bool has = children.count && clang_isExpression(children.items[children.count - 1].kind) &&
             type_kind(clang_getCursorType(parameter)) != CXType_ConstantArray;
  VEC_FREE(&children);
  return has;
}

static bool defaults_to_null(struct reader *reader, CXCursor parameter) {
  if (type_kind(clang_getCursorType(parameter)) != CXType_Pointer) return false;
  const char *value =
      strstr(reader_string(reader, clang_getCursorPrettyPrinted(parameter, NULL)), " = ");
  return value && word_in(value + strlen(" = "), "0 0L __null nullptr");
}

static struct item read_parameter(struct reader *reader, CXCursor parameter) {
  struct item item = {cursor_name(reader, parameter), clang_getCursorType(parameter),
                      has_default(parameter),
                      .defaults_to_null = defaults_to_null(reader, parameter)};
  CXEvalResult value = item.has_default ? clang_Cursor_Evaluate(parameter) : NULL;
  item.defaults_to_number = value && clang_EvalResult_getKind(value) == CXEval_Int;
  if (item.defaults_to_number) item.default_number = clang_EvalResult_getAsLongLong(value);
  if (value) clang_EvalResult_dispose(value);
  return item;
}

static enum callee_kind kind_of(CXCursor cursor) {
  if (cursor.kind == CXCursor_FunctionTemplate) return CALLEE_TEMPLATE;
  CXCursor scope = clang_getCursorSemanticParent(cursor);
  for (; clang_isDeclaration(scope.kind); scope = clang_getCursorSemanticParent(scope))
    if (scope.kind == CXCursor_ClassTemplate ||
        scope.kind == CXCursor_ClassTemplatePartialSpecialization)
      return CALLEE_TEMPLATE;
  if (cursor.kind == CXCursor_Constructor) return CALLEE_CONSTRUCTOR;
  if (cursor.kind == CXCursor_Destructor) return CALLEE_DESTRUCTOR;
  return cursor.kind == CXCursor_FunctionDecl || clang_CXXMethod_isStatic(cursor) ? CALLEE_FUNCTION
                                                                                  : CALLEE_METHOD;
}

static void add_helper(struct reader *reader, struct declaration helper) {
  const char *owner = type_plain_text(reader, helper.owner);
  helper.name = reader_format(reader, "%s::%s", owner, helper.short_name);
  helper.is_helper = true;
  if (table_add(&reader->seen, hash_text(helper.name, helper.kind)))
    VEC_PUSH(&reader->declarations, helper);
}

/* A shared_ptr is an object in its own right, which can be made, looked into and deleted. */
static void add_shared_pointer(struct reader *reader, CXType type, CXCursor place) {
  if (type_is_reference(type)) type = type_target(type);
  if (strcmp(type_std_name(reader, type), "shared_ptr") != 0) return;
  CXType held = type_argument(type, 0);
  if (type_kind(held) != CXType_Record || *type_std_name(reader, held)) return;
  struct declaration helper = {.cursor = place, .owner = type, .result = held};
  helper.kind = CALLEE_SHARE, helper.short_name = "shared_ptr";
  add_helper(reader, helper);
  helper.kind = CALLEE_DESTRUCTOR, helper.short_name = "~shared_ptr";
  add_helper(reader, helper);
  helper.kind = CALLEE_METHOD, helper.short_name = "get", helper.is_const = true;
  add_helper(reader, helper);
}

void declarations_add(struct reader *reader, CXCursor cursor) {
  struct declaration declared = {
      .kind = kind_of(cursor),
      .cursor = cursor,
      .name = cursor_full_name(reader, cursor),
      .short_name = cursor_name(reader, cursor),
      .owner = clang_getCursorType(clang_getCursorSemanticParent(cursor)),
      .result = clang_getCursorResultType(cursor),
      .is_const = clang_CXXMethod_isConst(cursor),
  };
  if (cursor.kind == CXCursor_ConversionFunction && declared.kind == CALLEE_METHOD) {
    declared.short_name = reader_format(reader, "operator %s", type_text(reader, declared.result));
    declared.name =
        reader_format(reader, "%s::%s", type_text(reader, declared.owner), declared.short_name);
  }
  const char *sign = text_after(declared.short_name, "operator");
  if (sign && (text_after(sign, " new") || text_after(sign, " delete") || *sign == '"')) return;
  if (cursor_is_hidden(cursor) || !cursor_header(reader, cursor, NULL) ||
      clang_getCursorAvailability(cursor) == CXAvailability_NotAvailable ||
      !strcmp(declared.name, "main") || !is_wanted(reader, cursor, &declared))
    return;
  if (declared.kind == CALLEE_CONSTRUCTOR &&
      clang_CXXRecord_isAbstract(type_cursor(declared.owner)))
    return;
  if (!table_add(&reader->seen, cursor_key(reader, cursor))) return;
  for (int i = 0; i < clang_Cursor_getNumArguments(cursor); i++) {
    CXCursor parameter = clang_Cursor_getArgument(cursor, i);
    CXType type = clang_getCursorType(parameter);
    VEC_PUSH(&declared.parameters, read_parameter(reader, parameter));
    if (declared.kind != CALLEE_TEMPLATE) add_shared_pointer(reader, type, cursor);
  }
  if (declared.kind != CALLEE_TEMPLATE) add_shared_pointer(reader, declared.result, cursor);
  VEC_PUSH(&reader->declarations, declared);
}

void declarations_add_implicit(struct reader *reader, CXType type, CXCursor place) {
  if (!type_has_behaviour(type) || is_internal(reader, type_cursor(type))) return;
  bool needs_constructor = !clang_CXXRecord_isAbstract(type_cursor(type)), needs_destructor = true;
  cursors_t members = type_members(type);
  VEC_EACH (member, &members) {
    if (member->kind == CXCursor_Constructor) needs_constructor = false;
    /* A destructor that is public but not listed is needed all the same. */
    if (member->kind == CXCursor_Destructor)
      needs_destructor =
          !cursor_is_hidden(*member) && (kind_of(*member) == CALLEE_TEMPLATE ||
                                         !table_get(&reader->seen, cursor_key(reader, *member)));
  }
  VEC_FREE(&members);
  const char *name = cursor_name(reader, type_cursor(type));
  struct declaration helper = {CALLEE_CONSTRUCTOR, place, .short_name = name, .owner = type};
  if (needs_constructor) add_helper(reader, helper);
  helper.kind = CALLEE_DESTRUCTOR, helper.short_name = reader_format(reader, "~%s", name);
  if (needs_destructor) add_helper(reader, helper);
  helper.kind = CALLEE_MOCK, helper.short_name = "mock";
  if (type_is_interface(type)) add_helper(reader, helper);
}

void declarations_add_text_fields(struct reader *reader) {
  VEC_EACH (each, &reader->records) {
    const struct record *record = *each;
    if (type_kind(record->type) != CXType_Record || type_size(record->type) <= 0 ||
        type_cursor(record->type).kind == CXCursor_UnionDecl || !record_is_state(record))
      continue;
    cursors_t fields = type_fields(record->type);
    VEC_EACH (field, &fields) {
      CXType type = clang_getCursorType(*field);
      if (type_kind(type) == CXType_Pointer && type_is_char(type_target(type)) &&
          cursor_header(reader, *field, NULL) && !cursor_is_hidden(*field) &&
          !is_internal(reader, *field))
        add_helper(reader, (struct declaration){
                               CALLEE_FIELD, *field, .short_name = cursor_name(reader, *field),
                               .owner = record->type, .result = type, .is_const = true});
    }
    VEC_FREE(&fields);
  }
}

static void read_scope(struct reader *reader, CXCursor scope);

static void read_class(struct reader *reader, CXCursor cursor) {
  CXType type = clang_getCursorType(cursor);
  VEC_PUSH(&reader->aliases, type);
  if (!clang_isCursorDefinition(cursor)) return;
  read_scope(reader, cursor);
  if (reader->api->is_cxx && !clang_Cursor_isAnonymous(cursor))
    declarations_add_implicit(reader, type, cursor);
}

static void read_public(struct reader *reader, CXCursor cursor, CXCursor scope) {
  switch (cursor.kind) {
  case CXCursor_CXXMethod:
  case CXCursor_Constructor:
  case CXCursor_Destructor:
  case CXCursor_ConversionFunction:
  case CXCursor_FunctionTemplate: /* but not a member's definition outside its class */
    if (scope.kind == clang_getCursorSemanticParent(cursor).kind) declarations_add(reader, cursor);
    break;
  case CXCursor_FunctionDecl:
    declarations_add(reader, cursor);
    break;
  case CXCursor_StructDecl:
  case CXCursor_UnionDecl:
  case CXCursor_ClassDecl:
    read_class(reader, cursor);
    break;
  case CXCursor_ClassTemplate:
    if (!table_get(&reader->instantiated, cursor_key(reader, cursor))) read_scope(reader, cursor);
    break;
  case CXCursor_EnumDecl:
  case CXCursor_FriendDecl:
    read_scope(reader, cursor);
    break;
  case CXCursor_EnumConstantDecl:
    VEC_PUSH(&reader->api->constants,
             (struct api_constant){xstrdup(cursor_full_name(reader, cursor)),
                                   clang_getEnumConstantDeclValue(cursor)});
    break;
  case CXCursor_TypedefDecl:
  case CXCursor_TypeAliasDecl:
  case CXCursor_CXXBaseSpecifier:
    if (!is_internal(reader, cursor)) VEC_PUSH(&reader->aliases, clang_getCursorType(cursor));
    break;
  case CXCursor_MacroDefinition:
    VEC_PUSH(&reader->macros, cursor);
    break;
  default:
    break;
  }
}

static void read_scope(struct reader *reader, CXCursor scope) {
  cursors_t children = cursor_children(scope);
  VEC_EACH (child, &children)
    /* One header may open a namespace or an extern "C" around another. Older versions of libclang
     * leave the second unexposed. */
    if (child->kind == CXCursor_Namespace || child->kind == CXCursor_LinkageSpec ||
        child->kind == CXCursor_UnexposedDecl)
      read_scope(reader, *child);
    else if (cursor_header(reader, *child, NULL) &&
             (child->kind == CXCursor_FriendDecl || !cursor_is_hidden(*child)))
      read_public(reader, *child, scope);
  VEC_FREE(&children);
}

void declarations_read(struct reader *reader) {
  read_scope(reader, clang_getTranslationUnitCursor(reader->unit));
}

void declarations_clear(struct reader *reader) {
  VEC_EACH (declared, &reader->declarations)
    VEC_FREE(&declared->parameters);
  VEC_FREE(&reader->declarations);
  VEC_FREE(&reader->macros);
  VEC_FREE(&reader->aliases);
  table_free(&reader->seen);
  reader->seen = (struct table){0};
}
