#include "toolchain/shared_parse.h"

#include "support/files.h"

#include <unistd.h>

#define BITCODE "shared-parse.bc"
#define HEADERS "shared-parse.headers"

void shared_parse_discard(const char *directory) {
  static const char *const names[] = {BITCODE, HEADERS};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    char *path = path_absolute(directory, names[i]);
    unlink(path);
    free(path);
  }
}

static void add_plugin_argument(strings_t *words, const char *argument) {
  words_add(words, "-Xclang -plugin-arg-symsan -Xclang");
  strings_add(words, argument);
}

/* Each of these two adds a whole command. */
static void make_bitcode(const struct compiler_call *call, const struct shared_parse *shared,
                         const char *bitcode, const strings_t *words, strings_t *command) {
  char *plugin = path_installed("lib/symsan/symsan-parse.so");
  strings_add_all(command, words);
  strings_addf(command, "-fplugin=%s", plugin);
  add_plugin_argument(command, bitcode);
  add_plugin_argument(command, call->clang);
  if (call->is_cxx) add_plugin_argument(command, "--driver-mode=g++");
  VEC_EACH (word, &shared->coverage_words)
    add_plugin_argument(command, *word);
  free(plugin);
}

static void use_bitcode(const struct shared_parse *shared, const char *bitcode,
                        strings_t *command) {
  const strings_t *words = &shared->coverage_words;
  strings_add_all(command, &(strings_t){words->items, words->count - shared->source_words, 0});
  /* The same clang has just written it, so it need not be verified. */
  words_add(command, "-mllvm -disable-auto-upgrade-debug-info -xir");
  strings_add(command, bitcode);
}

int shared_parse_run(const struct compiler_call *call, const struct shared_parse *shared,
                     const strings_t *words, enum variant variant, const char *header_list,
                     struct bytes *log) {
  char *bitcode = path_absolute(shared->directory, BITCODE);
  char *headers = path_absolute(shared->directory, HEADERS);
  strings_t command = {0};
  struct bytes unread = {0}, list = {0};
  bool is_first = variant == VARIANT_SANITIZER;
  if (is_first) {
    shared_parse_discard(shared->directory);
    make_bitcode(call, shared, bitcode, words, &command);
  } else if (file_exists(bitcode) && file_read(headers, &list)) {
    use_bitcode(shared, bitcode, &command);
  }
  bool is_done = command.count && clang_run(call, &command, variant, &unread) == 0;
  if (is_done && is_first) file_read(header_list, &list);
  if (is_done) write_or_die(is_first ? headers : header_list, span_of(&list));
  if (!is_done || !is_first) shared_parse_discard(shared->directory);
  bytes_free(&list);
  bytes_free(&unread);
  strings_free(&command);
  free(headers);
  free(bitcode);
  return is_done ? 0 : clang_run(call, words, variant, log);
}
