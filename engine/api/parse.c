#include "engine/api/parse.h"

#include "engine/api/call_text.h"
#include "engine/api/declarations.h"
#include "engine/api/functions.h"
#include "engine/api/objects.h"
#include "engine/api/probes.h"
#include "support/files.h"
#include "support/text.h"

#include <string.h>

/* An error of our own, which parts the headers' errors from those of the probes. */
#define END_OF_HEADERS "symsan_end_of_headers"

static char *parse(struct reader *reader, CXIndex index, const struct bytes *source,
                   unsigned options) {
  const struct api_request *request = reader->request;
  strings_t words = {0};
  strings_add(&words, text_or(request->clang, SYMTEST_LLVM_BINDIR "/clang"));
  VEC_EACH (flag, &request->flags)
    strings_add(&words, *flag);
  /* Without -Xclang, libclang would change the working directory of our whole process. */
  const char *const directory[] = {"-Xclang", "-working-directory", "-Xclang", request->directory};
  for (size_t i = 0; request->directory && i < COUNT_OF(directory); i++)
    strings_add(&words, directory[i]);
  strings_add(&words, "-w");
  strings_add(&words, "-fparse-all-comments");
  strings_add(&words, "-ferror-limit=0");
  strings_add(&words, "-Wno-fatal-errors");
  strings_add(&words, request->is_cxx ? "-xc++" : "-xc");
  struct CXUnsavedFile file = {"/symtest-public-headers", bytes_text(source), source->size};
  enum CXErrorCode code =
      clang_parseTranslationUnit2FullArgv(index, file.Filename, (const char *const *)words.items,
                                          words.count, &file, 1, options, &reader->unit);
  strings_free(&words);
  if (code != CXError_Success)
    return xformat("libclang cannot parse the public headers with their flags (error %d)", code);
  reader->files.count = 0;
  VEC_EACH (header, &request->headers)
    VEC_PUSH(&reader->files, clang_getFile(reader->unit, *header));
  return NULL;
}

static char *first_error(struct reader *reader) {
  for (unsigned i = 0; i < clang_getNumDiagnostics(reader->unit); i++) {
    CXDiagnostic diagnostic = clang_getDiagnostic(reader->unit, i);
    bool is_error = clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error;
    const char *text = reader_string(
        reader, clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation));
    clang_disposeDiagnostic(diagnostic);
    if (is_error) return strstr(text, END_OF_HEADERS) ? NULL : xstrdup(text);
  }
  return NULL;
}

/* The shortest path to the header from a directory that the flags have searched, or else its name.
 */
static const char *include_name(const struct api_request *request, const char *header) {
  const char *best = NULL;
  for (size_t i = 0; i < request->flags.count; i++) {
    const char *flag = request->flags.items[i], *given = text_after(flag, "-I");
    if (!given) given = text_after(flag, "-isystem");
    if (given && !*given && i + 1 < request->flags.count) given = request->flags.items[i + 1];
    if (!given) continue;
    char *directory = path_absolute(request->directory, given);
    const char *below = path_below(directory, header);
    if (below && (!best || below > best)) best = below;
    free(directory);
  }
  return text_or(best, path_name(header));
}

/* Inclusions are visited in the order in which they happened. */
static void note_inclusion(CXFile file, CXSourceLocation *stack, unsigned depth,
                           CXClientData data) {
  (void)stack;
  struct reader *reader = data;
  for (size_t i = 0; i < reader->files.count; i++) {
    if (!clang_File_isEqual(file, reader->files.items[i])) continue;
    const char *header = reader->request->headers.items[i];
    if (!table_add(&reader->seen, i + 1) || depth > 1) return;
    strings_add(&reader->api->headers, header);
    strings_add(&reader->api->include_names, include_name(reader->request, header));
  }
}

static struct bytes source_including(const strings_t *headers) {
  struct bytes source = bytes_copy(common_includes, strlen(common_includes));
  VEC_EACH (header, headers)
    bytes_printf(&source, "#include \"%s\"\n", *header);
  return source;
}

/* The first parse finds which headers need including, and what to probe. */
static char *write_second_source(struct reader *reader, CXIndex index, struct bytes *source) {
  struct bytes all = source_including(&reader->request->headers);
  char *error =
      parse(reader, index, &all,
            CXTranslationUnit_DetailedPreprocessingRecord | CXTranslationUnit_SkipFunctionBodies);
  bytes_free(&all);
  if (error) return error;
  clang_getInclusions(reader->unit, note_inclusion, reader);
  for (size_t i = 0; !error && i < reader->files.count; i++)
    if (!table_get(&reader->seen, i + 1))
      error =
          first_error(reader) ?: xformat("cannot include %s", reader->request->headers.items[i]);
  *source = source_including(&reader->api->headers);
  bytes_printf(source, "#error " END_OF_HEADERS "\n");
  declarations_read(reader);
  probes_write(reader, source);
  declarations_clear(reader);
  api_constants_free(reader->api);
  clang_disposeTranslationUnit(reader->unit);
  reader->unit = NULL;
  return error;
}

struct api *api_parse(const struct api_request *request, char **error) {
  struct api *api = xcalloc(1, sizeof *api);
  api->is_cxx = request->is_cxx;
  VEC_PUSH(&api->types, (struct api_type){.name = xstrdup("")});
  struct reader reader = {.request = request, .api = api};
  CXIndex index = clang_createIndex(0, 0);
  clang_toggleCrashRecovery(0); /* its signal handlers would stay */
  struct bytes source = {0};
  *error = write_second_source(&reader, index, &source);
  if (!*error) *error = parse(&reader, index, &source, CXTranslationUnit_None);
  if (!*error) *error = first_error(&reader);
  if (!*error) {
    declarations_read(&reader);
    probes_read(&reader);
    objects_survey(&reader);
    declarations_add_text_fields(&reader);
    functions_describe(&reader);
    api_mark_unreachable(api);
  }
  declarations_clear(&reader);
  objects_free(&reader);
  table_free(&reader.instantiated);
  VEC_FREE(&reader.files);
  strings_free(&reader.strings);
  bytes_free(&source);
  clang_disposeTranslationUnit(reader.unit);
  clang_disposeIndex(index);
  if (!*error) return api;
  api_free(api);
  return NULL;
}
