#include "toolchain/generated.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/line_directives.h"
#include "support/table.h"
#include "support/text.h"

#include <inttypes.h>

struct rewriter {
  const struct compiler_call *call;
  enum variant variant;
  char *scratch;
  struct table test_files; /* hashes of their absolute paths */
  strings_t *words;
};

static char *path_of(const struct compiler_call *call, const struct line_directive *directive,
                     const char *source) {
  return directive->name ? line_directive_path(directive->name, source, call->project.root)
                         : path_absolute(NULL, source);
}

void generated_add_paths(const struct compiler_call *call, const char *source, strings_t *words) {
  line_directives_t directives = line_directives_read(source);
  struct table seen = {0};
  VEC_EACH (directive, &directives) {
    const char *name = directive->name;
    if (!name || strchr(name, '=') || file_exists(name) || !table_add(&seen, hash_text(name, 0)))
      continue;
    char *path = path_of(call, directive, source);
    strings_addf(words, "-fdebug-prefix-map=%s=%s", name, path);
    free(path);
  }
  table_free(&seen);
  line_directives_free(&directives);
}

static bool is_test_file(const struct rewriter *rewriter, const char *path) {
  char *absolute = path_absolute(NULL, path);
  bool is_test = table_get(&rewriter->test_files, hash_text(absolute, 0));
  free(absolute);
  return is_test;
}

static void append_directive(struct bytes *text, uint32_t number, const char *path) {
  bytes_printf(text, "#line %" PRIu32 " \"", number);
  for (; *path; path++)
    bytes_printf(text, *path == '"' || *path == '\\' ? "\\%c" : "%c", *path);
  bytes_printf(text, "\"");
}

/* Makes `copy`, in which each directive names a place that this variant can use. False if the file
 * is right as it is, or is test code. */
static bool rewrite(const struct rewriter *rewriter, const char *source, const struct bytes *text,
                    struct bytes *copy) {
  line_directives_t directives = line_directives_parse(source, bytes_text(text));
  char *own_path = path_absolute(NULL, source);
  bool differs = false, is_test = is_test_file(rewriter, source);
  size_t copied = 0;
  VEC_EACH (directive, &directives) {
    char *path = path_of(rewriter->call, directive, source);
    const char *name = text_or(directive->name, source);
    bool is_own = strcmp(path, own_path) == 0;
    bool stays = !is_own && (rewriter->variant == VARIANT_COVERAGE ? line_directive_is_source(path)
                                                                   : file_exists(path));
    uint32_t number = stays ? directive->number : directive->own_line + 1;
    differs |= number != directive->number || !(stays || is_own) || !file_exists(name);
    /* gcov takes two spellings of a path for two files. */
    differs |= is_own && rewriter->variant == VARIANT_COVERAGE && strcmp(name, source) != 0;
    is_test |= is_test_file(rewriter, path) || is_test_file(rewriter, name);
    bytes_append(copy, text->data + copied, directive->offset - copied);
    append_directive(copy, number, stays ? path : source);
    copied = directive->offset + directive->size;
    free(path);
  }
  if (differs) bytes_append(copy, text->data + copied, text->size - copied);
  free(own_path);
  line_directives_free(&directives);
  return differs && !is_test;
}

/* clang reads the copy under the name of the original, so its includes are found as before. */
static void replace_if_needed(struct rewriter *rewriter, const char *source) {
  struct bytes text = {0}, copy = {0};
  if (!matches_any(source, "- /dev/* /proc/* *;*") && file_read(source, &text) &&
      rewrite(rewriter, source, &text, &copy)) {
    char *path = xformat("%s/%zu", rewriter->scratch, rewriter->words->count);
    write_or_die(path, span_of(&copy));
    words_add(rewriter->words, "-Xclang -remap-file -Xclang");
    strings_addf(rewriter->words, "%s;%s", source, path);
    free(path);
  }
  bytes_free(&copy);
  bytes_free(&text);
}

strings_t generated_read_list(const char *path, struct table *seen) {
  struct bytes text = {0};
  strings_t lines = {0};
  file_read(path, &text);
  for (char *rest = (char *)text.data, *line; (line = text_take_line(&rest));)
    if (table_add(seen, hash_text(line, 0))) strings_add(&lines, line);
  bytes_free(&text);
  return lines;
}

int generated_compile(const struct compiler_call *call, const char *source, const char *directory,
                      const strings_t *words, enum variant variant,
                      const struct shared_parse *shared, struct bytes *log, strings_t *headers) {
  if (variant == VARIANT_INSTRUMENTED || call->project.base)
    return clang_run(call, words, variant, log);
  strings_t all = {0};
  VEC_EACH (word, words)
    strings_add(&all, *word);
  struct rewriter rewriter = {
      call, variant, xformat("%s/generated-%s", directory, variant_key(variant)), .words = &all};
  char *header_list = path_absolute(rewriter.scratch, "headers");
  char *test_list = path_absolute(rewriter.scratch, "tests");
  tree_remove(rewriter.scratch);
  directory_make(rewriter.scratch);
  words_add(&all, "-Xclang -header-include-file -Xclang");
  strings_add(&all, header_list);
  setenv(TEST_FILES_VARIABLE, test_list, 1);
  int status = shared ? shared_parse_run(call, shared, &all, variant, header_list, log)
                      : clang_run(call, &all, variant, log);
  unsetenv(TEST_FILES_VARIABLE);

  struct table seen = {0};
  strings_t tests = generated_read_list(test_list, &rewriter.test_files);
  strings_free(headers);
  *headers = generated_read_list(header_list, &seen);
  bool rewrites = status == 0 && !call->overlay; /* the copies would be made from the new text */
  size_t plain_count = all.count;
  VEC_EACH (header, headers)
    if (rewrites) replace_if_needed(&rewriter, *header);
  if (rewrites) replace_if_needed(&rewriter, source);
  /* The source may insist on its __LINE__, and is then compiled as it is. */
  if (all.count > plain_count && clang_run(call, &all, variant, log) != 0)
    status = clang_run(call, words, variant, log);

  tree_remove(rewriter.scratch);
  strings_free(&tests);
  table_free(&seen);
  free(test_list);
  free(header_list);
  table_free(&rewriter.test_files);
  free(rewriter.scratch);
  strings_free(&all);
  return status;
}
