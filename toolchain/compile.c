/* What each variant is compiled with. Our flags follow the project's, and so override them. */
#include "toolchain/compile.h"

#include "support/build_notes.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/recipe.h"
#include "support/text.h"
#include "toolchain/base.h"
#include "toolchain/deferred_object.h"
#include "toolchain/generated.h"
#include "toolchain/modules.h"
#include "toolchain/notes.h"
#include "toolchain/snapshots.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEPENDENCY_OPTION "-fdepfile-entry="
#define SYSTEM_HEADERS "/usr/include/* /usr/lib/* /usr/local/include/* */lib/clang/*/include/*"

/* Left out of UBSan are the checks that working C trips every day: alignment, null (offsetof),
 * pointer-overflow (NULL + 0), nonnull-attribute (memcpy of nothing), shift-base (byte << 24),
 * function and vptr. */
static const char *const variant_flags[VARIANT_COUNT] = {
    /* Counters lengthen a tight loop, which is much slower once it straddles two cache lines. More
     * padding than this would cost the loops that are entered often. Tracking assignments for a
     * debugger takes seconds in a long test function. */
    [VARIANT_INSTRUMENTED] = "-falign-loops=64 -mllvm -max-bytes-for-alignment=36 "
                             "-Xclang -fexperimental-assignment-tracking=disabled",
    [VARIANT_SANITIZER] =
        "-U_FORTIFY_SOURCE -fno-omit-frame-pointer -fno-optimize-sibling-calls -fsanitize=address,"
        "array-bounds,bool,builtin,enum,float-cast-overflow,integer-divide-by-zero,return,"
        "shift-exponent,signed-integer-overflow,unreachable,vla-bound",
    [VARIANT_COVERAGE] = "-U_FORTIFY_SOURCE --coverage",
};

static void add_frontend_word(strings_t *words, const char *prefix, const char *value) {
  strings_add(words, "-Xclang");
  strings_addf(words, "%s%s", prefix, value);
}

/* gcov's notes name a file as the debug information does, and that is often relative. These maps
 * put the working directory before every path that is not absolute, and leave __FILE__ alone. */
static void add_absolute_paths(strings_t *words) {
  char *here = path_absolute(NULL, ".");
  strings_addf(words, "-fdebug-prefix-map==%s/", here);
  words_add(words, "-fdebug-prefix-map=/=/ -fdebug-compilation-dir=/");
  free(here);
}

static void add_variant_flags(const struct compiler_call *call, enum variant variant,
                              strings_t *words) {
  char *plugin = path_installed("lib/symsan/symsan-pass.so");
  char *shims = path_installed("share/symsan/include");
  strings_addf(words, "-fpass-plugin=%s", plugin);
  /* Valgrind, which test scripts use when they find it, may be too old for DWARF 5. */
  words_add(words, "-g -gdwarf-4");
  if (getenv(UNTRACED_VARIABLE)) strings_add(words, "-gline-tables-only");
  words_add(words, variant_flags[variant]);
  if (variant == VARIANT_INSTRUMENTED && file_exists(shims))
    strings_addf(words, "-isystem%s", shims);
  if (variant == VARIANT_COVERAGE) add_absolute_paths(words);
  if (variant == VARIANT_SANITIZER && (arguments_have(&call->arguments, "-fwrapv") ||
                                       arguments_have(&call->arguments, "-fno-strict-overflow")))
    strings_add(words, "-fno-sanitize=signed-integer-overflow");
  if (variant == VARIANT_SANITIZER &&
      arguments_have(&call->arguments, "-fno-strict-float-cast-overflow"))
    strings_add(words, "-fno-sanitize=float-cast-overflow");
  free(shims);
  free(plugin);
}

/* Lists `path` in the dependency file, if it exists, and frees it. */
static void add_dependency(strings_t *words, char *path) {
  if (file_exists(path)) add_frontend_word(words, DEPENDENCY_OPTION, path);
  free(path);
}

void compile_add_own_flags(const struct compiler_call *call, strings_t *words) {
  if (call->is_configure_check) return;
  strings_add(words, "--start-no-unused-arguments");
  if (call->is_output_plain)
    strings_add(words, "-fdebug-default-version=4");
  else
    add_variant_flags(call, VARIANT_INSTRUMENTED, words);
  VEC_EACH (source, &call->arguments)
    if (source->kind == ARG_SOURCE) generated_add_paths(call, source->value, words);
  add_dependency(words, path_installed("lib/symsan/symsan-pass.so"));
  add_dependency(words, path_absolute(call->project.root, "symtest.ini"));
  if (call->cache) add_dependency(words, path_installed(CACHE_VOLATILE_FILE));
  if (call->project.configured)
    add_dependency(words, path_absolute(call->project.store, STORE_ROOT_FILE));
  strings_add(words, "--end-no-unused-arguments");
}

static bool is_option(const struct argument *argument, const char *option) {
  return argument->option && strcmp(argument->option, option) == 0;
}

/* A precompiled header fits only the flags that it was made with, so variants read its source.
 * Returns how many arguments it dealt with, of the `left` that start at `argument`. */
static size_t replace_precompiled(const struct argument *argument, size_t left, strings_t *words) {
  if (is_option(argument, "-Xclang") && strcmp(argument->value, "-include-pch") == 0)
    return left < 2 ? left : 2; /* CMake's way, which also names the header */
  bool precompiled = is_option(argument, "-include-pch");
  if (!precompiled && !is_option(argument, "-include")) return 0;
  char *header = xstrdup(argument->value);
  if (precompiled && matches_any(header, "*.[gp]ch")) *strrchr(header, '.') = 0;
  /* Unlike the driver, the front end does not look for HEADER.gch. */
  add_frontend_word(words, "-include", header);
  free(header);
  return 1;
}

static void add_project_flags(const struct compiler_call *call, strings_t *words) {
  const arguments_t *arguments = &call->arguments;
  for (size_t i = 0; i < arguments->count;) {
    const struct argument *argument = &arguments->items[i];
    size_t replaced = replace_precompiled(argument, arguments->count - i, words);
    if (!replaced && argument->kind == ARG_OPTION) argument_spell(argument, words);
    i += replaced ? replaced : 1;
  }
}

/* Has the compiler store the project's flags, which are all that `words` holds so far, in the
 * debug information. */
static void add_recipe(const char *output, strings_t *words) {
  char *recipe = recipe_encode(output, words);
  add_frontend_word(words, "-dwarf-debug-flags", "");
  add_frontend_word(words, RECIPE_MARK, recipe);
  free(recipe);
}

/* The driver looks for a source itself, and knows of no overlay. */
static void add_source(const struct compiler_call *call, const struct argument *source,
                       strings_t *words) {
  struct argument spelled = *source;
  if (call->overlay) {
    strings_add(words, "-ivfsoverlay");
    strings_add(words, call->overlay);
  }
  if (call->stand_in) {
    char *path = path_absolute(NULL, source->value), *directory = path_parent(path);
    strings_addf(words, "-iquote%s", directory);
    strings_addf(words, "-fdebug-prefix-map=%s=%s", call->stand_in, path);
    strings_addf(words, "-fmacro-prefix-map=%s=%s", call->stand_in, source->value);
    spelled.value = call->stand_in;
    free(directory);
    free(path);
  }
  argument_spell(&spelled, words);
}

/* One source of a call. Its notes go to `directory`, as does the coverage variant's .gcda file. */
struct compilation {
  const struct compiler_call *call;
  const struct argument *source;
  const char *output, *directory;
};

/* The variants may be built side by side. */
static char *object_of(const struct compilation *compilation, enum variant variant) {
  char *name = variant == VARIANT_COVERAGE ? default_output(compilation->source->value, "o")
                                           : xformat("%s.part", variant_key(variant));
  char *object = path_absolute(compilation->directory, name);
  free(name);
  return object;
}

/* The words that name the source come last. */
static strings_t command_of(const struct compilation *compilation, enum variant variant,
                            bool keeps_optimisation) {
  const struct compiler_call *call = compilation->call;
  strings_t words = {0};
  add_project_flags(call, &words);
  if (variant == VARIANT_SANITIZER) add_recipe(compilation->output, &words);
  add_variant_flags(call, variant, &words);
  generated_add_paths(call, compilation->source->value, &words);
  if (call->project.base) {
    strings_add(&words, "-ivfsoverlay");
    strings_addf(&words, BASE_OVERLAY_FORMAT, call->project.base, variant_key(variant));
  }
  if (!keeps_optimisation) strings_add(&words, "-O0");
  words_add(&words, "-w -Qunused-arguments -c -o");
  char *object = object_of(compilation, variant);
  strings_add(&words, object);
  free(object);
  add_source(call, compilation->source, &words);
  return words;
}

/* C is parsed in less time than it takes to read bitcode. */
static bool shares_parse(const struct compilation *compilation) {
  const struct argument *source = compilation->source;
  return source_is_cxx(compilation->call, source) && !compilation->call->project.base &&
         !argument_is_stdin(source) && !module_is_interface(source) &&
         !module_is_precompiled(source);
}

static int run_compiler(const struct compilation *compilation, enum variant variant,
                        bool keeps_optimisation, struct bytes *log, strings_t *headers) {
  const struct compiler_call *call = compilation->call;
  strings_t words = command_of(compilation, variant, keeps_optimisation), spelled = {0};
  bool shares = !keeps_optimisation && shares_parse(compilation);
  argument_spell(compilation->source, &spelled);
  struct shared_parse shared = {text_or(call->order_directory, compilation->directory),
                                .source_words = spelled.count};
  if (shares) shared.coverage_words = command_of(compilation, VARIANT_COVERAGE, false);
  int status = generated_compile(call, compilation->source->value, compilation->directory, &words,
                                 variant, shares ? &shared : NULL, log, headers);
  strings_free(&shared.coverage_words);
  strings_free(&spelled);
  strings_free(&words);
  return status;
}

static void compile_source(const struct compiler_call *call, const struct argument *source,
                           const char *output, enum variant variant, struct bytes *result) {
  char *directory =
      project_store_directory(&call->project, COMPILATION_NOTES, output, source->value);
  const struct compilation compilation = {call, source, output, directory};
  char *object = object_of(&compilation, variant);
  const char *base = call->project.base;
  strings_t flags = {0}, headers = {0};
  add_project_flags(call, &flags);

  struct bytes log = {0};
  bytes_printf(&log, "%s does not compile in the %s variant:\n", source->value,
               variant_name(variant));
  int status = 1;
  if (variant != VARIANT_INSTRUMENTED)
    status = run_compiler(&compilation, variant, false, &log, &headers);
  /* Some code, such as inline assembly with constant operands, compiles only when optimised. */
  if (status != 0) status = run_compiler(&compilation, variant, true, &log, &headers);
  if (status == 0 && variant == VARIANT_COVERAGE && !base)
    note_compilation(call, source, output, &flags, &headers);
  if (status != 0 || !file_read(object, result)) bytes_append(result, log.data, log.size);
  if (!base && base_has_variant(variant)) base_note_object(directory, variant, span_of(result));
  unlink(object);
  char *old_counts = xformat("%.*s.gcda", (int)(strlen(object) - strlen(".o")), object);
  if (variant == VARIANT_COVERAGE) unlink(old_counts);
  free(old_counts);
  bytes_free(&log);
  strings_free(&headers);
  strings_free(&flags);
  free(object);
  free(directory);
}

void compile_variant(const struct compiler_call *call, const struct argument *source,
                     const char *output, enum variant variant, struct bytes *result) {
  bool is_precompiled = module_is_precompiled(source);
  struct argument own = *source;
  own.value = is_precompiled ? module_variant_path(source->value, variant) : NULL;
  if (is_precompiled && file_exists(own.value))
    compile_source(call, &own, output, variant, result);
  else if (is_precompiled && variant == VARIANT_SANITIZER)
    bytes_printf(result,
                 "%s has no sanitizer variant: make it with symsan-c++ --precompile, and "
                 "leave it where it was made\n",
                 source->value);
  else
    compile_source(call, source, output, variant, result);
  free(own.value);
}

static bool is_built_apart(const struct compiler_call *call, enum variant variant) {
  return variant != VARIANT_INSTRUMENTED || call->is_output_plain;
}

static void precompile_variants(const struct compiler_call *call, const struct argument *source,
                                const char *output) {
  module_clear_variants(output);
  for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
    if (!is_built_apart(call, variant)) continue;
    char *path = module_variant_path(output, variant);
    strings_t words = {0};
    add_project_flags(call, &words);
    add_variant_flags(call, variant, &words);
    if (variant != VARIANT_INSTRUMENTED) strings_add(&words, "-O0");
    words_add(&words, "-w -Qunused-arguments --precompile -o");
    strings_add(&words, path);
    argument_spell(source, &words);
    struct bytes log = {0};
    if (clang_run(call, &words, variant, &log) != 0)
      fprintf(stderr, "%s: warning: %s does not compile in the %s variant:\n%s",
              program_invocation_short_name, source->value, variant_name(variant),
              bytes_text(&log));
    bytes_free(&log);
    strings_free(&words);
    free(path);
  }
}

/* See deferred_object.h. */
static struct bytes write_order(const struct compiler_call *call, const struct argument *source,
                                const char *output, const struct bytes *object,
                                const strings_t *headers) {
  strings_t flags = {0};
  add_project_flags(call, &flags);
  struct compilation_note compilation = note_of_compilation(call, source, output, &flags, headers);
  struct deferred_note note =
      deferred_note_of(call, bytes_hash(object, call->cache ? deferred_hash_tools(call) : 0));
  note.files = snapshots_take(call->project.store, source->value, headers);
  struct bytes order = {0};
  compilation_note_encode(&compilation, &order);
  deferred_note_encode(&note, &order);
  if (call->project.configured) deferred_mark(call->project.store);
  deferred_note_free(&note);
  compilation_note_free(&compilation);
  strings_free(&flags);
  return order;
}

static void add_variants(const struct compiler_call *call, const struct argument *source,
                         const char *output, const strings_t *headers) {
  struct bytes object = {0}, content = {0};
  if (!file_read(output, &object)) die("cannot read %s: %s", output, strerror(errno));
  if (object_is_valid(span_of(&object))) {
    unlink(output); /* if we are stopped, the next build must not find it without its variants */
    char *notes = project_store_directory(&call->project, COMPILATION_NOTES, output, source->value);
    orders_forget(notes);
    free(notes);
    if (call->defers) content = write_order(call, source, output, &object, headers);
    for (enum variant variant = 0; variant < VARIANT_COUNT; variant++) {
      if (!is_built_apart(call, variant)) continue;
      if (!call->defers) {
        bytes_free(&content);
        compile_variant(call, source, output, variant, &content);
      }
      object_add_variant(&object, variant, span_of(&content));
    }
    write_or_die(output, span_of(&object));
  }
  bytes_free(&content);
  bytes_free(&object);
}

/* The errors are kept in the object's place, for the links that need it. */
static int compile_base(const struct compiler_call *call) {
  const struct argument *source = arguments_find(&call->arguments, ARG_SOURCE);
  const struct argument *output = arguments_find(&call->arguments, ARG_OUTPUT);
  if (!source || !output) die(BASE_VARIABLE " is for symtest's own use; unset it");
  char *notes = project_store_path(&call->project, COMPILATION_NOTES, output->value, source->value);
  struct bytes object = {0};
  bool has_failed = false;
  for (enum variant variant = VARIANT_COUNT; base_has_variant(--variant);) {
    char *path = base_object_for_note(&call->project, notes, variant);
    if (!path) die("%s was compiled by an older symtest; build it again", source->value);
    if (!has_failed) {
      bytes_resize(&object, 0);
      compile_variant(call, source, output->value, variant, &object);
      has_failed = !object_is_valid(span_of(&object));
    }
    write_or_die(path, span_of(&object));
    free(path);
  }
  if (has_failed) fputs(bytes_text(&object), stderr);
  bytes_free(&object);
  free(notes);
  return has_failed;
}

/* clang also lists the dependencies that `words` adds and, under -MD, the system's headers. */
static void add_project_headers(const char *list, const strings_t *words, strings_t *headers) {
  struct table seen = {0};
  VEC_EACH (word, words) {
    const char *dependency = text_after(*word, DEPENDENCY_OPTION);
    if (dependency) table_add(&seen, hash_text(dependency, 0));
  }
  strings_t all = generated_read_list(list, &seen);
  VEC_EACH (header, &all) {
    char *path = path_absolute(NULL, *header);
    if (!matches_any(path, SYSTEM_HEADERS)) strings_add(headers, *header);
    free(path);
  }
  strings_free(&all);
  table_free(&seen);
}

int compile_own(const struct compiler_call *call, strings_t *headers) {
  strings_t words = {0};
  VEC_EACH (argument, &call->arguments)
    if (argument->kind != ARG_UNWANTED) argument_spell(argument, &words);
  compile_add_own_flags(call, &words);
  int list = call->defers ? memfd_create("headers", 0) : -1;
  if (call->defers && list < 0) die("cannot hold a list in memory: %s", strerror(errno));
  char *path = xformat("/proc/self/fd/%d", list);
  if (call->defers) {
    add_frontend_word(&words, "-header-include-file", "");
    add_frontend_word(&words, path, "");
  }
  int status = clang_run(call, &words, VARIANT_INSTRUMENTED, NULL);
  if (call->defers) {
    add_project_headers(path, &words, headers);
    close(list);
  }
  free(path);
  strings_free(&words);
  return status;
}

int compile_objects(const struct compiler_call *call) {
  if (call->project.base) return compile_base(call);
  strings_t headers = {0};
  int status = compile_own(call, &headers);
  bool precompiles = arguments_find(&call->arguments, ARG_PRECOMPILE);
  const struct argument *given = arguments_find(&call->arguments, ARG_OUTPUT);
  VEC_EACH (source, &call->arguments) {
    if (status != 0 || source->kind != ARG_SOURCE) continue;
    char *output =
        given ? xstrdup(given->value) : default_output(source->value, precompiles ? "pcm" : "o");
    if (!precompiles)
      add_variants(call, source, output, &headers);
    else if (module_is_interface(source))
      precompile_variants(call, source, output);
    free(output);
  }
  strings_free(&headers);
  return status;
}

int compile_request(const char *request, const char *output) {
  char *parcel = path_absolute(NULL, output), *overlay = xformat("%s.yaml", parcel);
  struct variant_order order = order_of_request(request);
  const struct compilation_note *compilation = &order.compilation;
  strings_t words = compilation_note_arguments(compilation);
  VEC_EACH (word, &compilation->externals)
    strings_add(&words, *word);
  struct compiler_call call;
  if (!deferred_resume(&order.note, compilation->directory, compilation->language, words.items,
                       &call))
    die("cannot enter %s: %s", compilation->directory, strerror(errno));
  call.order_directory = order.directory;
  snapshots_apply(&order.note, overlay, &call);
  struct bytes object = {0};
  compile_variant(&call, arguments_find(&call.arguments, ARG_SOURCE), compilation->output,
                  order.variant, &object);
  order_pack_parcel(&order, span_of(&object), parcel);
  int status = !object_is_valid(span_of(&object)); /* so that no cache keeps a failure */
  bytes_free(&object);
  compiler_call_free(&call);
  strings_free(&words);
  order_free(&order);
  free(overlay);
  free(parcel);
  return status;
}
