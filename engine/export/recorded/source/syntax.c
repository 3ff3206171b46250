#include "engine/export/recorded/source/syntax.h"

#include "engine/export/recorded/source/cursors.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/recipe.h"
#include "support/text.h"

#include <string.h>

struct source_file {
  CXFile file;
  char *path;
  lexemes_t lexemes;
};

/* A function or a global variable, and where its definition starts and ends. */
struct definition {
  CXCursor cursor;
  CXFile file;
  unsigned start, end;
  struct source_excerpt *excerpt; /* null until it is asked for */
};

typedef VEC(struct definition) definitions_t;

struct syntax {
  CXIndex index;
  CXTranslationUnit unit;
  CXFile source;
  const char *directory;
  VEC(struct source_file *) files;
  definitions_t functions, globals;
  VEC(struct variable *) variables;
  struct table numbers;       /* for the place of a variable's declaration, its number plus 1 */
  struct table names, macros; /* by the hash of a name, its name_kind; and its text */
  strings_t usings, strings;
};

static const char *keep_text(struct syntax *syntax, const char *text) {
  strings_add(&syntax->strings, text);
  return syntax->strings.items[syntax->strings.count - 1];
}

const char *syntax_keep(struct syntax *syntax, CXString string) {
  const char *text = keep_text(syntax, text_or(clang_getCString(string), ""));
  clang_disposeString(string);
  return text;
}

/* ---- Tokens ---- */

static unsigned offset_of(CXSourceLocation location, CXFile *file) {
  unsigned offset = 0;
  clang_getExpansionLocation(location, file, NULL, NULL, &offset);
  return offset;
}

static size_t end_of_directive(const char *text, size_t size, size_t at) {
  while (at < size && (text[at] != '\n' || text[at - 1] == '\\' ||
                       (text[at - 1] == '\r' && text[at - 2] == '\\')))
    at++;
  return at;
}

static bool is_skipped(const CXSourceRangeList *skipped, unsigned offset) {
  for (unsigned i = 0; i < skipped->count; i++)
    if (offset >= offset_of(clang_getRangeStart(skipped->ranges[i]), NULL) &&
        offset < offset_of(clang_getRangeEnd(skipped->ranges[i]), NULL))
      return true;
  return false;
}

static lexemes_t read_lexemes(CXTranslationUnit unit, CXFile file) {
  size_t size = 0, directive_end = 0, last_end = 0;
  const char *text = clang_getFileContents(unit, file, &size);
  CXSourceRangeList *skipped = clang_getSkippedRanges(unit, file);
  CXToken *tokens = NULL;
  unsigned count = 0;
  clang_tokenize(unit,
                 clang_getRange(clang_getLocationForOffset(unit, file, 0),
                                clang_getLocationForOffset(unit, file, size)),
                 &tokens, &count);
  lexemes_t lexemes = {0};
  for (unsigned i = 0; i < count; i++) {
    CXSourceRange extent = clang_getTokenExtent(unit, tokens[i]);
    struct source_lexeme lexeme = {0};
    clang_getFileLocation(clang_getRangeStart(extent), NULL, &lexeme.line, &lexeme.column,
                          &lexeme.offset);
    if (text[lexeme.offset] == '#') directive_end = end_of_directive(text, size, lexeme.offset + 1);
    if (clang_getTokenKind(tokens[i]) == CXToken_Comment || lexeme.offset < directive_end ||
        is_skipped(skipped, lexeme.offset))
      continue;
    lexeme.is_spaced = lexeme.offset != last_end;
    last_end = offset_of(clang_getRangeEnd(extent), NULL);
    lexeme.text = xmemdup(text + lexeme.offset, last_end - lexeme.offset);
    VEC_PUSH(&lexemes, lexeme);
  }
  VEC_PUSH(&lexemes, (struct source_lexeme){xstrdup(""), UINT32_MAX, .line = UINT32_MAX});
  clang_disposeTokens(unit, tokens, count);
  clang_disposeSourceRangeList(skipped);
  return lexemes;
}

static const struct source_file *open_file(struct syntax *syntax, CXFile file) {
  VEC_EACH (known, &syntax->files)
    if (clang_File_isEqual((*known)->file, file)) return *known;
  struct source_file opened = {
      file, path_absolute(syntax->directory, syntax_keep(syntax, clang_getFileName(file))),
      read_lexemes(syntax->unit, file)};
  VEC_PUSH(&syntax->files, xmemdup(&opened, sizeof opened));
  return syntax->files.items[syntax->files.count - 1];
}

const lexemes_t *syntax_lexemes(struct syntax *syntax) {
  return &open_file(syntax, syntax->source)->lexemes;
}

uint32_t written_token(const struct excerpt_reader *reader, CXSourceLocation location) {
  unsigned offset = 0;
  clang_getFileLocation(location, NULL, NULL, NULL, &offset);
  return lexeme_at_offset(reader->excerpt->lexemes, offset);
}

/* ---- What the source declares ---- */

static struct definition definition_of(CXCursor cursor) {
  struct definition definition = {.cursor = cursor};
  definition.start = offset_of(cursor_start(cursor), &definition.file);
  definition.end = offset_of(clang_getRangeEnd(clang_getCursorExtent(cursor)), NULL);
  return definition;
}

static void add_name(struct syntax *syntax, const struct definition *definition) {
  CXCursor cursor = definition->cursor;
  const char *text = clang_getFileContents(syntax->unit, syntax->source, NULL) + definition->start;
  int size = (int)(definition->end - definition->start);
  if (cursor.kind == CXCursor_UsingDirective || cursor.kind == CXCursor_UsingDeclaration) {
    strings_addf(&syntax->usings, "%.*s;", size, text);
    return;
  }
  uint64_t key = hash_text(syntax_keep(syntax, clang_getCursorSpelling(cursor)), 0);
  *table_at(&syntax->names, key) = cursor.kind == CXCursor_MacroDefinition ? NAME_OF_MACRO
                                   : cursor.kind == CXCursor_VarDecl       ? NAME_OF_VARIABLE
                                                                           : NAME_OF_OTHER;
  if (cursor.kind == CXCursor_VarDecl) VEC_PUSH(&syntax->globals, *definition);
  if (cursor.kind != CXCursor_MacroDefinition) return;
  strings_addf(&syntax->strings, "#define %.*s", size, text);
  *table_at(&syntax->macros, key) = (uintptr_t)syntax->strings.items[syntax->strings.count - 1];
}

static bool is_class(CXCursor cursor) {
  return cursor.kind == CXCursor_ClassDecl || cursor.kind == CXCursor_StructDecl;
}

static enum CXChildVisitResult add_declaration(CXCursor cursor, CXCursor parent,
                                               CXClientData data) {
  struct syntax *syntax = data;
  if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec)
    return clang_Location_isInSystemHeader(cursor_start(cursor)) ? CXChildVisit_Continue
                                                                 : CXChildVisit_Recurse;
  if (!clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_MacroDefinition)
    return CXChildVisit_Continue;
  struct definition definition = definition_of(cursor);
  bool is_own = definition.file && clang_File_isEqual(definition.file, syntax->source);
  if (!is_own && (!definition.file || clang_Location_isInSystemHeader(cursor_start(cursor))))
    return CXChildVisit_Continue;
  bool is_method = cursor.kind == CXCursor_CXXMethod;
  if ((cursor.kind == CXCursor_FunctionDecl || is_method) && clang_isCursorDefinition(cursor))
    VEC_PUSH(&syntax->functions, definition);
  if (is_own && !is_method && !is_class(parent)) add_name(syntax, &definition);
  return is_class(cursor) || cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse
                                                              : CXChildVisit_Continue;
}

enum name_kind syntax_name_kind(const struct syntax *syntax, const char *name) {
  return table_get(&syntax->names, hash_text(name, 0));
}

const char *syntax_macro(const struct syntax *syntax, const char *name) {
  return (const char *)table_get(&syntax->macros, hash_text(name, 0));
}

const strings_t *syntax_usings(const struct syntax *syntax) { return &syntax->usings; }

/* ---- Variables ---- */

static const char *plain_type(struct syntax *syntax, CXType type) {
  const char *text = syntax_keep(syntax, clang_getTypeSpelling(type));
  size_t length = strlen(text), mark = strlen("const");
  if (!type_is_const(type) && type.kind != CXType_Pointer) return text;
  if (length > mark && strcmp(text + length - mark - 1, "*const") == 0)
    ((char *)text)[length - mark] = 0;
  return strchr(text, '*') ? text : text_or(text_after(text, "const "), text);
}

static enum variable_kind kind_of_variable(const struct syntax *syntax, CXCursor cursor) {
  enum CXCursorKind parent = clang_getCursorSemanticParent(cursor).kind;
  if (cursor.kind == CXCursor_ParmDecl) return VARIABLE_PARAMETER;
  if (parent == CXCursor_FunctionDecl || parent == CXCursor_CXXMethod) return VARIABLE_LOCAL;
  return (parent == CXCursor_TranslationUnit || parent == CXCursor_Namespace) &&
                 clang_File_isEqual(definition_of(cursor).file, syntax->source)
             ? VARIABLE_OF_SOURCE
             : VARIABLE_OUTER;
}

const struct variable *syntax_variable(struct syntax *syntax, CXCursor cursor) {
  cursor = clang_getCanonicalCursor(cursor);
  uint64_t *number =
      table_at(&syntax->numbers, hash_number(clang_getCursorLocation(cursor).int_data, 0));
  if (*number) return syntax->variables.items[*number - 1];
  *number = syntax->variables.count + 1;
  CXType type = clang_getCursorType(cursor);
  bool is_array = type_is_pointer(type) && type_kind(type) != CXType_Pointer;
  struct variable variable = {
      syntax_keep(syntax, clang_getCursorSpelling(cursor)),
      kind_of_variable(syntax, cursor),
      is_array && cursor.kind != CXCursor_ParmDecl ? SHAPE_ARRAY
      : type_is_pointer(type)                      ? SHAPE_POINTER
      : type_is_number(type) || type_kind(type) == CXType_Bool || type_kind(type) == CXType_Enum
          ? SHAPE_NUMBER
          : SHAPE_OTHER,
      plain_type(syntax, type),
      plain_type(syntax, type_is_pointer(type) ? type_target(type) : type),
      clang_Cursor_getStorageClass(cursor) == CX_SC_Static,
      clang_isDeclaration(cursor.kind) && cursor.kind != CXCursor_VarDecl &&
          cursor.kind != CXCursor_ParmDecl && cursor.kind != CXCursor_FieldDecl,
      syntax->variables.count};
  if (is_array) {
    const char *element = syntax_keep(syntax, clang_getTypeSpelling(type_target(type)));
    strings_addf(&syntax->strings, "%s *", element);
    variable.type = syntax->strings.items[syntax->strings.count - 1];
  }
  VEC_PUSH(&syntax->variables, xmemdup(&variable, sizeof variable));
  return syntax->variables.items[variable.number];
}

/* ---- Excerpts ---- */

static const char *scope_of(struct syntax *syntax, CXCursor cursor) {
  const char *scope = "";
  while (!clang_isTranslationUnit(cursor.kind) && !clang_isInvalid(cursor.kind)) {
    if (cursor.kind == CXCursor_Namespace && !clang_Cursor_isAnonymous(cursor)) {
      const char *name = syntax_keep(syntax, clang_getCursorSpelling(cursor));
      strings_addf(&syntax->strings, "%s%s%s", name, *scope ? "::" : "", scope);
      scope = syntax->strings.items[syntax->strings.count - 1];
    }
    cursor = clang_getCursorSemanticParent(cursor);
  }
  return scope;
}

static struct excerpt_reader begin_excerpt(struct syntax *syntax, struct definition *definition) {
  const struct source_file *file = open_file(syntax, definition->file);
  CXCursor cursor = definition->cursor;
  struct source_excerpt excerpt = {&file->lexemes,
                                   file->path,
                                   syntax_keep(syntax, clang_getCursorSpelling(cursor)),
                                   plain_type(syntax, clang_getCursorResultType(cursor)),
                                   scope_of(syntax, cursor),
                                   .span = {lexeme_at_offset(&file->lexemes, definition->start),
                                            lexeme_at_offset(&file->lexemes, definition->end)}};
  definition->excerpt = xmemdup(&excerpt, sizeof excerpt);
  return (struct excerpt_reader){syntax, definition->excerpt};
}

static const struct source_excerpt *read_function(struct syntax *syntax,
                                                  struct definition *definition) {
  if (definition->excerpt) return definition->excerpt;
  struct excerpt_reader reader = begin_excerpt(syntax, definition);
  cursors_t children = cursor_children(definition->cursor);
  VEC_EACH (child, &children) {
    if (child->kind == CXCursor_ParmDecl)
      VEC_PUSH(&reader.excerpt->parameters, syntax_variable(syntax, *child));
    if (clang_isStatement(child->kind)) statement_read(&reader, *child, 0, reader.excerpt->span.to);
  }
  VEC_FREE(&children);
  return definition->excerpt;
}

const struct source_excerpt *syntax_function_at(struct syntax *syntax, const char *path,
                                                uint32_t line, uint32_t column) {
  CXFile file = clang_getFile(syntax->unit, path);
  unsigned offset = file ? offset_of(clang_getLocation(syntax->unit, file, line, column), NULL) : 0;
  VEC_EACH (function, &syntax->functions)
    if (offset > function->start && offset < function->end &&
        clang_File_isEqual(function->file, file))
      return read_function(syntax, function);
  return NULL;
}

const struct source_excerpt *syntax_function(struct syntax *syntax, size_t number) {
  VEC_EACH (function, &syntax->functions)
    if (clang_File_isEqual(function->file, syntax->source) && !number--)
      return read_function(syntax, function);
  return NULL;
}

const struct source_excerpt *syntax_definition(struct syntax *syntax,
                                               const struct variable *variable) {
  struct definition *found = NULL;
  VEC_EACH (global, &syntax->globals)
    if (syntax_variable(syntax, global->cursor) == variable) found = global;
  if (!found || found->excerpt) return found ? found->excerpt : NULL;
  const struct definition *first = found;
  while (first > syntax->globals.items && first[-1].start == found->start)
    first--;
  struct excerpt_reader reader = begin_excerpt(syntax, found);
  declaration_read(&reader, found->cursor, first->cursor, reader.excerpt->span.from, 0);
  return found->excerpt;
}

/* ---- The whole ---- */

struct syntax *syntax_open(const char *path, const strings_t *recipe) {
  struct syntax *syntax = xcalloc(1, sizeof *syntax);
  syntax->directory = keep_text(syntax, recipe->items[RECIPE_DIRECTORY]);
  syntax->index = clang_createIndex(0, 0);
  clang_toggleCrashRecovery(0); /* its signal handlers would stay */
  /* Without -Xclang, libclang would change the working directory of our whole process. */
  const char *const start[] = {(SYMTEST_LLVM_BINDIR "/clang"),
                               "-Xclang",
                               "-working-directory",
                               "-Xclang",
                               syntax->directory,
                               "-w",
                               "-ferror-limit=0"};
  strings_t words = {0};
  for (size_t i = 0; i < COUNT_OF(start); i++)
    strings_add(&words, start[i]);
  for (size_t i = RECIPE_ARGUMENTS; i < recipe->count; i++)
    strings_add(&words, recipe->items[i]);
  clang_parseTranslationUnit2FullArgv(syntax->index, path, (const char *const *)words.items,
                                      words.count, NULL, 0,
                                      CXTranslationUnit_DetailedPreprocessingRecord, &syntax->unit);
  strings_free(&words);
  syntax->source = syntax->unit ? clang_getFile(syntax->unit, path) : NULL;
  if (syntax->source) {
    clang_visitChildren(clang_getTranslationUnitCursor(syntax->unit), add_declaration, syntax);
    return syntax;
  }
  syntax_close(syntax);
  return NULL;
}

static void free_definitions(definitions_t *definitions) {
  VEC_EACH (definition, definitions) {
    if (definition->excerpt) excerpt_free(definition->excerpt);
    free(definition->excerpt);
  }
  VEC_FREE(definitions);
}

void syntax_close(struct syntax *syntax) {
  VEC_EACH (file, &syntax->files) {
    source_lexemes_free(&(*file)->lexemes);
    free((*file)->path);
    free(*file);
  }
  VEC_EACH (variable, &syntax->variables)
    free(*variable);
  free_definitions(&syntax->functions);
  free_definitions(&syntax->globals);
  VEC_FREE(&syntax->files);
  VEC_FREE(&syntax->variables);
  table_free(&syntax->numbers);
  table_free(&syntax->names);
  table_free(&syntax->macros);
  strings_free(&syntax->usings);
  strings_free(&syntax->strings);
  clang_disposeTranslationUnit(syntax->unit);
  clang_disposeIndex(syntax->index);
  free(syntax);
}
