#include "toolchain/notes.h"

#include "support/build_notes.h"
#include "support/files.h"
#include "toolchain/modules.h"

#include <errno.h>

/* The options that another link of the same objects and libraries needs too. */
#define LINK_OPTIONS "-pthread -stdlib=* -no-pie -fopenmp* -fuse-ld=* --sysroot=*"
#define LINKED_FILES "*.[aosS] *.so *.so.*"
/* What the compiler adds by itself, and libtool spells out for C++. */
#define IMPLIED_FILES "crt*.o [Sr]crt1.o"
#define IMPLIED_LIBRARIES "c gcc gcc_s"

static void add_absolute(strings_t *list, const char *prefix, const char *path) {
  char *absolute = path_absolute(NULL, path);
  strings_addf(list, "%s%s", prefix, absolute);
  free(absolute);
}

bool source_is_cxx(const struct compiler_call *call, const struct argument *source) {
  if (source->language) return matches_any(source->language, "c++*");
  return call->is_cxx || !matches_any(source->value, "*.[ci]");
}

static void check_written(bool written, const char *directory) {
  if (!written) die("cannot write in %s: %s", directory, strerror(errno));
}

struct compilation_note note_of_compilation(const struct compiler_call *call,
                                            const struct argument *source, const char *output,
                                            const strings_t *flags, const strings_t *headers) {
  struct compilation_note note = {path_absolute(NULL, "."), path_absolute(NULL, source->value),
                                  path_absolute(NULL, output),
                                  .language = xstrdup(source_is_cxx(call, source) ? "c++" : "c")};
  strings_add(&note.spelling, source->value);
  VEC_EACH (flag, flags)
    strings_add(&note.flags, *flag);
  VEC_EACH (header, headers)
    add_absolute(&note.headers, "", *header);
  VEC_EACH (argument, &call->arguments)
    if (argument->kind == ARG_INSTRUMENT) argument_spell(argument, &note.externals);
  return note;
}

void note_compilation(const struct compiler_call *call, const struct argument *source,
                      const char *output, const strings_t *flags, const strings_t *headers) {
  if (argument_is_stdin(source) || module_is_precompiled(source)) return;
  struct compilation_note note = note_of_compilation(call, source, output, flags, headers);
  char *directory = project_store_path(&call->project, COMPILATION_NOTES, output, source->value);
  check_written(compilation_note_write(directory, &note), directory);
  free(directory);
  compilation_note_free(&note);
}

void note_object(const struct compiler_call *call, const struct argument *source,
                 const char *output, struct span object) {
  char *directory =
      project_store_directory(&call->project, COMPILATION_NOTES, output, source->value);
  char *path = path_absolute(directory, COMPILATION_KEPT_OBJECT);
  write_or_die(path, object);
  free(path);
  free(directory);
}

static void add_external(const struct argument *argument, strings_t *externals) {
  const char *value = argument->value;
  enum argument_kind kind = argument->kind;
  if (kind == ARG_LIBRARY && !matches_any(value, IMPLIED_LIBRARIES))
    strings_addf(externals, "-l%s", value);
  else if (kind == ARG_LIBRARY_PATH)
    add_absolute(externals, "-L", value);
  else if (kind == ARG_LINKER && matches_any(value, "-L?*"))
    add_absolute(externals, "-L", value + strlen("-L"));
  else if (kind == ARG_LINKER && matches_any(value, "-l?*"))
    strings_add(externals, value);
  else if (kind == ARG_STATIC && !matches_any(argument->option, "*-pie"))
    strings_add(externals, "-no-pie");
  else if (kind == ARG_INSTRUMENT ||
           (kind == ARG_OPTION && matches_any(argument->option, LINK_OPTIONS)))
    strings_add(externals, argument->option);
  else if ((kind == ARG_FILE || kind == ARG_ASSEMBLY) && matches_any(value, LINKED_FILES) &&
           !matches_any(path_name(value), IMPLIED_FILES))
    add_absolute(externals, "", value);
}

void note_link(const struct compiler_call *call, const struct variant_note *linked, bool is_shared,
               struct link_input *const *inputs) {
  struct link_note note = {xstrdup(linked->output),
                           .kind = xstrdup(is_shared ? "shared" : "program")};
  for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
    strings_add(&note.variants, linked->paths[variant]);
  add_absolute(&note.command, "", ".");
  strings_add(&note.command, call->is_cxx ? "c++" : "c");
  VEC_EACH (argument, &call->arguments)
    argument_spell(argument, &note.command);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const struct argument *argument = &call->arguments.items[i];
    if (inputs[i] || argument->kind == ARG_SOURCE)
      add_absolute(&note.inputs, "", inputs[i] ? link_input_path(inputs[i]) : argument->value);
    else if (is_shared || argument->kind != ARG_INSTRUMENT) /* a program's are its own affair */
      add_external(argument, &note.externals);
  }
  char *directory = project_store_path(&call->project, LINK_NOTES, linked->output, NULL);
  check_written(link_note_write(directory, &note), directory);
  free(directory);
  link_note_free(&note);
}
