/* Repeats the link for each variant, with every input replaced by that variant of it. The soname
 * of a library's variant is its own absolute path, so a program's variant loads the matching
 * libraries whatever the search path says. */
#include "toolchain/link.h"

#include "protocol/base.h"
#include "support/build_notes.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/recipe.h"
#include "support/text.h"
#include "toolchain/compile.h"
#include "toolchain/deferred_link.h"
#include "toolchain/notes.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/time.h>

/* The runtime is a shared library, so glibc's parts must be too. */
#define GLIBC_LIBRARIES "c m dl rt pthread util resolv anl gcc_s"
#define LINKER_CHOICES "-fuse-ld=* --ld-path=* -B -B[./]* -T* --script* *.ld *.lds"
#define STATIC_SWITCHES "-Bstatic -dn -non_shared -static --static"
#define DYNAMIC_SWITCHES "-Bdynamic -dy -call_shared"

/* Linker options that only the project's own link gets; those in the second list take a value. A
 * library's sanitizer variant has undefined symbols, since the sanitizers' runtime is in the
 * program. */
#define OWN_LINK_ONLY                                                                              \
  "--no-undefined -no-undefined --no-allow-shlib-undefined -zdefs --unresolved-symbols=* "         \
  "--fatal-warnings -soname=* --soname=* -h?*.so* -Map=* --Map=* "                                 \
  "--dependency-file=* --out-implib=* --exclude-libs=ALL"
#define OWN_LINK_ONLY_WITH_VALUE "-soname --soname -h -Map --Map --dependency-file --out-implib"

struct link {
  const struct compiler_call *call;
  const char *output;
  bool is_shared;
  struct link_input **inputs; /* for each argument; null if it has no variants */
  char *scratch;              /* null for a configure check, which gets no variants */
  struct variant_note note;
};

static const char *linker_word(const struct compiler_call *call, size_t index) {
  const arguments_t *arguments = &call->arguments;
  bool is_word = index < arguments->count && arguments->items[index].kind == ARG_LINKER;
  return is_word ? arguments->items[index].value : "";
}

static strings_t library_directories(const struct compiler_call *call) {
  strings_t directories = {0};
  for (size_t i = 0; i < call->arguments.count; i++) {
    const struct argument *argument = &call->arguments.items[i];
    const char *word = linker_word(call, i);
    if (argument->kind == ARG_LIBRARY_PATH) strings_add(&directories, argument->value);
    if (matches_any(word, "-L*"))
      strings_add(&directories, word[2] ? word + 2 : linker_word(call, i + 1));
  }
  const char *variable = getenv("LIBRARY_PATH");
  char *list = xformat("%s:/usr/local/lib", variable ? variable : ""), *rest = list;
  for (const char *directory; (directory = strsep(&rest, ":"));)
    if (*directory) strings_add(&directories, directory);
  free(list);
  return directories;
}

/* Finds what -l`name` means, as the linker would. */
static struct link_input *open_library(const strings_t *directories, const char *name,
                                       bool only_static) {
  strings_t paths = {0};
  VEC_EACH (directory, directories) {
    if (name[0] == ':') strings_addf(&paths, "%s/%s", *directory, name + 1);
    if (!only_static) strings_addf(&paths, "%s/lib%s.so", *directory, name);
    strings_addf(&paths, "%s/lib%s.a", *directory, name);
  }
  size_t i = 0;
  while (i < paths.count && !file_exists(paths.items[i]))
    i++;
  struct link_input *input = i < paths.count ? link_input_open(paths.items[i]) : NULL;
  strings_free(&paths);
  return input;
}

struct link_input **link_open_inputs(const struct compiler_call *call) {
  struct link_input **inputs = xcalloc(call->arguments.count, sizeof *inputs);
  strings_t directories = library_directories(call);
  bool only_static = arguments_find(&call->arguments, ARG_STATIC);
  for (size_t i = 0; i < call->arguments.count; i++) {
    const struct argument *argument = &call->arguments.items[i];
    const char *word = linker_word(call, i);
    if (matches_any(word, STATIC_SWITCHES)) only_static = true;
    if (matches_any(word, DYNAMIC_SWITCHES)) only_static = false;
    if (matches_any(word, OWN_LINK_ONLY_WITH_VALUE))
      i++; /* a soname may well be the name of the library that this link replaces */
    else if (argument->kind == ARG_LIBRARY)
      inputs[i] = open_library(&directories, argument->value, only_static);
    else if (matches_any(word, "-l?*"))
      inputs[i] = open_library(&directories, word + 2, only_static);
    else if (argument->kind == ARG_FILE || matches_any(word, "[!-]*"))
      inputs[i] = link_input_open(argument->value);
  }
  strings_free(&directories);
  return inputs;
}

void link_close_inputs(const struct compiler_call *call, struct link_input **inputs) {
  for (size_t i = 0; i < call->arguments.count; i++)
    link_input_close(inputs[i]);
  free(inputs);
}

static bool any_input_has(const struct compiler_call *call, struct link_input *const *inputs,
                          enum variant variant) {
  for (size_t i = 0; i < call->arguments.count; i++)
    if (inputs[i] && link_input_has_variant(inputs[i], variant)) return true;
  return false;
}

bool link_is_ours(const struct compiler_call *call) {
  if (!call->is_configure_check && arguments_find(&call->arguments, ARG_SOURCE)) return true;
  struct link_input **inputs = link_open_inputs(call);
  bool ours = any_input_has(call, inputs, VARIANT_SANITIZER);
  link_close_inputs(call, inputs);
  return ours;
}

static void add_linker_word(strings_t *words, const char *word) {
  strings_add(words, "-Xlinker");
  strings_add(words, word);
}

static void add_installed(strings_t *words, const char *relative) {
  char *path = path_installed(relative);
  file_spell(path, words);
  free(path);
}

/* Comes first, so that the runtime precedes libc in the order of lookup. */
static void add_runtime(strings_t *words, bool is_variant) {
  strings_add(words, "-Wl,--push-state,--no-as-needed,-Bdynamic");
  add_installed(words, "lib/symsan/libsymsan-rt.so");
  if (is_variant) add_installed(words, "lib/symsan/libsymsan-twin.so");
  strings_add(words, "-Wl,--pop-state");
}

/* Adds the runtime's search path, the note, and an archive with a main for a fuzz target that has
 * none. These follow the project's arguments. */
static void add_final_arguments(const struct link *link, const char *variant, strings_t *words) {
  char *directory = path_installed("lib/symsan");
  add_linker_word(words, "-rpath");
  add_linker_word(words, directory);
  free(directory);
  if (arguments_find(&link->call->arguments, ARG_STATIC)) strings_add(words, "-Wl,-Bdynamic");
  if (!link->is_shared) {
    strings_add(words, "-Wl,--no-whole-archive");
    add_installed(words, "lib/symsan/libsymsan-fuzz.a");
  }
  if (link->call->is_configure_check) return;
  struct variant_note note = link->note;
  note.variant = variant;
  struct bytes object = object_of_note(&note);
  char *path = path_absolute(link->scratch, "note.o");
  write_or_die(path, span_of(&object));
  file_spell(path, words);
  free(path);
  bytes_free(&object);
}

/* A static link becomes a dynamic one that still takes the archive of each library but glibc's. */
static void add_argument(const struct link *link, const struct argument *argument,
                         strings_t *words) {
  if (argument->kind == ARG_UNWANTED) return;
  if (argument->kind == ARG_STATIC) {
    if (!link->is_shared)
      strings_add(words, matches_any(argument->option, "*-pie") ? "-pie" : "-no-pie");
    return;
  }
  if (argument->kind == ARG_LIBRARY && arguments_find(&link->call->arguments, ARG_STATIC))
    add_linker_word(words,
                    matches_any(argument->value, GLIBC_LIBRARIES) ? "-Bdynamic" : "-Bstatic");
  argument_spell(argument, words);
}

static int link_own(const struct link *link) {
  const struct compiler_call *call = link->call;
  strings_t words = {0};
  add_runtime(&words, false);
  VEC_EACH (argument, &call->arguments)
    add_argument(link, argument, &words);
  if (arguments_find(&call->arguments, ARG_SOURCE)) compile_add_own_flags(call, &words);
  bool is_instrumented_variant =
      call->is_configure_check || !*link->note.paths[VARIANT_INSTRUMENTED];
  add_final_arguments(link, is_instrumented_variant ? variant_key(VARIANT_INSTRUMENTED) : "",
                      &words);
  int status = clang_run(call, &words, VARIANT_INSTRUMENTED, NULL);
  strings_free(&words);
  return status;
}

/* How many words at `index` a variant's link leaves out. */
static size_t words_left_out(const struct compiler_call *call, size_t index) {
  const struct argument *argument = &call->arguments.items[index];
  const char *word = linker_word(call, index), *next = linker_word(call, index + 1);
  if (argument->kind == ARG_OUTPUT || argument->kind == ARG_SIDE_EFFECT ||
      argument->kind == ARG_INSTRUMENT || matches_any(word, OWN_LINK_ONLY))
    return 1;
  if (argument->kind == ARG_OPTION && strcmp(argument->option, "-z") == 0)
    return strcmp(argument->value, "defs") == 0;
  bool pair = (*next && matches_any(word, OWN_LINK_ONLY_WITH_VALUE)) ||
              (strcmp(word, "-z") == 0 && strcmp(next, "defs") == 0) ||
              (strcmp(word, "--exclude-libs") == 0 && strcmp(next, "ALL") == 0);
  return pair ? 2 : 0;
}

/* $ORIGIN in a variant's search path must still mean the directory of the project's own output. */
static void add_expanding_origin(const struct link *link, const char *word, strings_t *words) {
  char *origin = path_parent(link->note.output);
  struct bytes text = {0};
  while (*word) {
    size_t size = matches_any(word, "$ORIGIN*")     ? strlen("$ORIGIN")
                  : matches_any(word, "${ORIGIN}*") ? strlen("${ORIGIN}")
                                                    : 0;
    bytes_append(&text, size ? origin : word, size ? strlen(origin) : 1);
    word += size ? size : 1;
  }
  add_linker_word(words, bytes_text(&text));
  bytes_free(&text);
  free(origin);
}

static bool compile_for_link(const struct link *link, size_t index, enum variant variant,
                             strings_t *paths, struct bytes *log) {
  struct bytes object = {0};
  compile_variant(link->call, &link->call->arguments.items[index], link->output, variant, &object);
  bool made = object_is_valid(span_of(&object));
  strings_addf(paths, "%s/source-%zu.o", link->scratch, index);
  if (made) write_or_die(paths->items[paths->count - 1], span_of(&object));
  if (made && variant == VARIANT_COVERAGE && !link->call->project.base)
    note_object(link->call, &link->call->arguments.items[index], link->output, span_of(&object));
  if (!made) bytes_append(log, object.data, object.size);
  bytes_free(&object);
  return made;
}

static bool add_variant_argument(const struct link *link, size_t index, enum variant variant,
                                 strings_t *words, struct bytes *log) {
  const struct argument *argument = &link->call->arguments.items[index];
  const struct link_input *input = link->inputs[index];
  strings_t paths = {0};
  bool made = true;
  if (argument->kind == ARG_SOURCE)
    made = compile_for_link(link, index, variant, &paths, log);
  else if (input && link_input_has_variant(input, variant))
    made = link_input_variants(input, variant, &link->call->project, link->scratch, &paths, log);
  else if (argument->kind == ARG_LINKER)
    add_expanding_origin(link, argument->value, words);
  else
    add_argument(link, argument, words);
  VEC_EACH (path, &paths)
    file_spell(*path, words);
  strings_free(&paths);
  return made;
}

/* Whether the project names its linker, or has a script that is written for one. */
static bool needs_own_linker(const struct compiler_call *call) {
  VEC_EACH (argument, &call->arguments)
    if (matches_any(text_or(argument->option, text_or(argument->value, "")), LINKER_CHOICES))
      return true;
  return false;
}

/* gold finds symbols by the default linker's rules, in half of its time. It is not always there,
 * and lacks some options. */
static bool run_linker(const struct compiler_call *call, strings_t *words, enum variant variant,
                       struct bytes *log) {
  if (!needs_own_linker(call)) {
    struct bytes unread = {0};
    strings_add(words, "-fuse-ld=gold");
    bool made = clang_run(call, words, variant, &unread) == 0;
    free(words->items[--words->count]);
    words->items[words->count] = NULL;
    bytes_free(&unread);
    if (made) return true;
  }
  return clang_run(call, words, variant, log) == 0;
}

static bool link_variant(const struct link *link, enum variant variant, const char *path,
                         struct bytes *log) {
  const struct compiler_call *call = link->call;
  strings_t words = {0};
  add_runtime(&words, true);
  bool made = true;
  for (size_t i = 0; made && i < call->arguments.count;) {
    size_t left_out = words_left_out(call, i);
    if (!left_out) made = add_variant_argument(link, i, variant, &words, log);
    i += left_out ? left_out : 1;
  }
  add_final_arguments(link, variant_key(variant), &words);
  /* Code may call the runtime of the sanitizer that the project builds it with. */
  if (call->has_own_instrumentation) add_installed(&words, "lib/symsan/libsymsan-unsanitized.a");
  if (variant == VARIANT_SANITIZER) words_add(&words, SANITIZER_LINK_FLAGS);
  /* gcov's runtime needs atexit, but comes after the -lc of a link with -nostdlib. */
  if (variant == VARIANT_COVERAGE || call->has_own_instrumentation)
    words_add(&words, "--coverage -uatexit");
  if (link->is_shared) {
    add_linker_word(&words, "-soname");
    add_linker_word(&words, path);
  }
  words_add(&words, "-w -Qunused-arguments -o");
  strings_add(&words, path);
  made = made && run_linker(call, &words, variant, log);
  strings_free(&words);
  return made;
}

static void write_log(const char *path, const char *text) {
  char *directory = path_parent(path), *log_path = xformat("%s" VARIANT_LOG_SUFFIX, path);
  directory_make(directory);
  write_or_die(log_path, (struct span){(const uint8_t *)text, strlen(text)});
  free(log_path);
  free(directory);
}

static bool link_variant_or_warn(const struct link *link, enum variant variant, const char *path) {
  char *directory = path_parent(path);
  struct bytes log = {0};
  directory_make(directory);
  bool made = link_variant(link, variant, path, &log);
  const char *text = bytes_text(&log);
  if (!made) write_log(path, text);
  if (!made && link->call->project.base)
    fputs(text, stderr);
  else if (!made)
    fprintf(stderr,
            "%s: warning: %s has no %s variant, so symtest cannot use it; see %s" VARIANT_LOG_SUFFIX
            "\n  %.*s\n",
            program_invocation_short_name, link->output, variant_name(variant), path,
            (int)strcspn(text, "\n"), text);
  bytes_free(&log);
  free(directory);
  return made;
}

/* An output that is gone, as after `make clean`, is not worth a warning. */
void link_give_up(const struct link_note *linked, const char *cause) {
  VEC_EACH (path, &linked->variants)
    if (**path) write_log(*path, cause);
  if (file_exists(linked->output))
    fprintf(stderr, "%s: warning: %s has no variants, so symtest cannot use it: %s",
            program_invocation_short_name, linked->output, cause);
}

static void write_recipe(const struct link *link) {
  strings_t words = {0};
  VEC_EACH (argument, &link->call->arguments)
    if (argument->kind != ARG_OUTPUT && argument->kind != ARG_SIDE_EFFECT)
      add_argument(link, argument, &words);
  char *recipe = recipe_encode(link->output, &words);
  char *path = xformat("%s" RECIPE_SUFFIX, link->note.paths[VARIANT_SANITIZER]);
  char *directory = path_parent(path);
  directory_make(directory);
  write_or_die(path, (struct span){(const uint8_t *)recipe, strlen(recipe)});
  free(directory);
  free(path);
  free(recipe);
  strings_free(&words);
}

static void link_variants(const struct link *link) {
  for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
    if (*link->note.paths[variant]) link_variant_or_warn(link, variant, link->note.paths[variant]);
}

/* The output looks out of date until this is done, so a build that is stopped links it again. */
static void link_or_defer_variants(const struct link *link) {
  const struct compiler_call *call = link->call;
  utimes(link->output, (struct timeval[]){{.tv_sec = 1}, {.tv_sec = 1}});
  if (!call->defers) {
    deferred_link_prepare(call, link->inputs);
    link_variants(link);
  }
  if (!link->is_shared) write_recipe(link);
  note_link(call, &link->note, link->is_shared, link->inputs);
  char *directory = path_parent(link->scratch);
  if (call->defers) deferred_link_note(call, directory, link->inputs);
  free(directory);
  utimes(link->output, NULL);
}

void link_noted_variants(const struct compiler_call *call, const struct link_note *linked,
                         const char *directory, struct link_input **inputs) {
  struct link link = {call,
                      linked->output,
                      strcmp(linked->kind, "shared") == 0,
                      inputs,
                      path_absolute(directory, "scratch"),
                      .note = {.root = call->project.root, .output = linked->output}};
  for (enum variant variant = 0; variant < VARIANT_COUNT; variant++)
    link.note.paths[variant] = linked->variants.items[variant];
  if (!directory_make(link.scratch))
    die("cannot make the directory %s: %s", link.scratch, strerror(errno));
  link_variants(&link);
  tree_remove(link.scratch);
  free(link.scratch);
}

/* Links nothing unless it compiles a source, or the base differs in one of its inputs. */
static int link_base(const struct link *link) {
  const struct compiler_call *call = link->call;
  bool differs = arguments_find(&call->arguments, ARG_SOURCE), made = true;
  for (size_t i = 0; i < call->arguments.count; i++)
    differs = differs || (link->inputs[i] && link_input_has_base(link->inputs[i], &call->project));
  for (enum variant variant = VARIANT_COUNT; differs && made && base_has_variant(--variant);) {
    char *path = xformat(BASE_PROGRAM_FORMAT, call->project.base, link->note.paths[variant]);
    made = link_variant_or_warn(link, variant, path);
    free(path);
  }
  return !made;
}

/* A hash for the path of a program's variants. If a.out is moved away and another a.out is linked
 * from other files, the first must not run the variants of the second. For a library it is 0, since
 * programs that are already linked to it need its variants to stay where they are. */
static uint64_t hash_inputs(const struct link *link) {
  uint64_t hash = 0;
  VEC_EACH (argument, &link->call->arguments)
    if (!link->is_shared && (argument->kind == ARG_FILE || argument->kind == ARG_SOURCE))
      hash = hash_text(argument->value, hash);
  return hash;
}

/* Empties the output's directory in the store, and chooses each variant's path in it. */
static void plan_variants(struct link *link, strings_t *paths) {
  const struct compiler_call *call = link->call;
  char *directory = project_store_directory(&call->project, LINK_NOTES, link->output, NULL);
  link->scratch = path_absolute(directory, "scratch");
  if (!tree_remove(directory) || !directory_make(link->scratch))
    die("cannot empty the directory %s: %s", directory, strerror(errno));
  free(directory);
  directory = project_store_path(&call->project, LINK_NOTES, link->output, NULL);
  for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
    strings_addf(paths, "%s/%s-%" PRIx32 "/%s", directory, variant_key(variant),
                 (uint32_t)hash_inputs(link), path_name(link->output));
    link->note.paths[variant] = paths->items[variant];
  }
  /* Where links are deferred, a plugin may have no pass though this program has. */
  if (!call->defers && !call->has_own_instrumentation &&
      !any_input_has(call, link->inputs, VARIANT_INSTRUMENTED))
    link->note.paths[VARIANT_INSTRUMENTED] = "";
  free(directory);
}

int link_all(const struct compiler_call *call, const char *output) {
  char *absolute = path_absolute(NULL, output);
  struct link link = {call, output, .inputs = link_open_inputs(call),
                      .note = {.root = call->project.root, .output = absolute}};
  link.is_shared =
      arguments_have(&call->arguments, "-shared") || arguments_have(&call->arguments, "--shared");
  strings_t paths = {0};
  if (!call->is_configure_check) plan_variants(&link, &paths);
  bool is_base = call->project.base && link.scratch;
  int status = is_base ? link_base(&link) : link_own(&link);
  if (status == 0 && link.scratch && !is_base) link_or_defer_variants(&link);
  if (link.scratch) tree_remove(link.scratch);
  free(link.scratch);
  strings_free(&paths);
  link_close_inputs(call, link.inputs);
  free(absolute);
  return status;
}
