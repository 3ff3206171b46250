#include "engine/driver/step.h"

#include "protocol/variant_note.h"
#include "roles/names.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEP_TIMEOUT_MS = 600000 };

char *step_clang(void) {
  char *found = path_search(text_or(getenv("SYMSAN_CLANG"), SYMTEST_LLVM_BINDIR "/clang"));
  return found ? found : xstrdup(SYMTEST_LLVM_BINDIR "/clang");
}

void step_add_search_path(strings_t *words, const char *library) {
  if (!name_in(library, "/*.so /*.so.*")) return;
  char *directory = path_parent(library);
  strings_add(words, "-Xlinker");
  strings_addf(words, "-rpath=%s", directory);
  free(directory);
}

/* The loader knows the system's directories, and some below them hold only stubs to link with. */
void step_add_library(strings_t *words, const char *word) {
  strings_add(words, word);
  step_add_search_path(words, word);
  if (!text_after(word, "-L") || name_in(word, "-L/lib* -L/usr/lib* */stubs")) return;
  strings_add(words, "-Xlinker");
  strings_addf(words, "-rpath=%s", word + strlen("-L"));
}

static uint64_t hash_state(const char *directory, const char *path, uint64_t hash) {
  char *absolute = path[0] == '/' ? xstrdup(path) : xformat("%s/%s", directory, path);
  struct stat status;
  if (stat(absolute, &status) == 0 && S_ISREG(status.st_mode))
    hash = hash_number(status.st_size, hash_bytes(&status.st_mtim, sizeof status.st_mtim, hash));
  free(absolute);
  return hash_text(path, hash);
}

/* Of each file in a rule for make. */
static uint64_t hash_dependencies(const struct build_step *step, const char *rule, uint64_t hash) {
  struct bytes word = {0};
  for (const char *at = rule; *at; at++) {
    bool is_escaped = (*at == '\\' && at[1] && strchr(" #", at[1])) || (*at == '$' && at[1] == '$');
    at += is_escaped;
    if (is_escaped || !strchr(" \n", *at)) {
      bytes_append(&word, at, 1);
    } else if (word.size) {
      hash = hash_state(step->directory, bytes_text(&word), hash);
      bytes_resize(&word, 0);
    }
  }
  bytes_free(&word);
  return hash;
}

static bool read_beside(const struct build_step *step, const char *suffix, struct bytes *content) {
  char *path = xformat("%s%s", step->name, suffix);
  bool read = file_read(path, content);
  free(path);
  return read;
}

static void write_beside(const struct build_step *step, const char *suffix, const char *text) {
  char *path = xformat("%s%s", step->name, suffix);
  file_write(path, text, strlen(text));
  free(path);
}

/* Empty if it is not known which files the step read, as when a header is missing. */
static char *stamp_of(const struct build_step *step, const strings_t *argv, bool succeeded) {
  struct bytes rule = {0};
  if (step->compiles && !read_beside(step, ".d", &rule)) return xstrdup("");
  uint64_t hash = hash_dependencies(step, bytes_text(&rule), hash_text(step->directory, 0));
  VEC_EACH (word, argv)
    hash = **word == '/' && (succeeded || strcmp(*word, step->output) != 0)
               ? hash_state("", *word, hash)
               : hash_text(*word, hash);
  hash = hash_state(step->root, "symtest.ini", hash);
  bytes_free(&rule);
  return xformat("%s %016" PRIx64 "\n", succeeded ? "made" : "failed", hash);
}

static bool has_stamp(const struct build_step *step, const strings_t *argv, bool succeeded) {
  struct bytes stored = {0};
  char *stamp = stamp_of(step, argv, succeeded);
  bool same = *stamp && read_beside(step, ".stamp", &stored) && !strcmp(bytes_text(&stored), stamp);
  free(stamp);
  bytes_free(&stored);
  return same;
}

/* The wrapper succeeds even if it cannot link a variant, and leaves a log in its place. */
static bool has_variants(const char *program, struct bytes *log) {
  struct bytes file = {0};
  struct variant_note note;
  bool has_all = file_read(program, &file) && variant_note_in_file(file.data, file.size, &note);
  for (enum variant variant = 0; has_all && variant < VARIANT_COUNT; variant++) {
    char *path = xformat("%s" VARIANT_LOG_SUFFIX, note.paths[variant]);
    has_all = !*note.paths[variant] || !file_read(path, log);
    free(path);
  }
  bytes_free(&file);
  return has_all;
}

static strings_t command_of(const struct build_step *step) {
  strings_t argv = {0};
  char *compiler = path_installed(step->is_cxx ? "bin/symsan-c++" : "bin/symsan-cc");
  strings_add(&argv, compiler);
  VEC_EACH (word, &step->words)
    strings_add(&argv, *word);
  if (step->compiles) {
    strings_add(&argv, "-c");
    strings_add(&argv, "-MD");
    strings_addf(&argv, "-MF%s.d", step->name);
  }
  strings_add(&argv, "-o");
  strings_add(&argv, step->output);
  free(compiler);
  return argv;
}

static bool execute(const struct build_step *step, const strings_t *argv, struct bytes *log) {
  VEC_EACH (word, argv) {
    text_append_shell_word(log, *word);
    bytes_printf(log, word[1] ? " " : "\n");
  }
  char *root = xformat("SYMSAN_ROOT=%s", step->root), *rule = xformat("%s.d", step->name);
  char *untraced = step->is_untraced ? UNTRACED_VARIABLE "=1" : NULL;
  unlink(rule);
  int status =
      process_run(&(struct command){.argv = argv->items,
                                    .directory = step->directory,
                                    .environment = (char *[]){root, "LC_ALL=C", untraced, NULL},
                                    .output = log,
                                    .errors = log,
                                    .timeout_ms = STEP_TIMEOUT_MS});
  if (status == PROCESS_NOT_STARTED)
    bytes_printf(log, "error: cannot run %s: %s\n", argv->items[0], strerror(errno));
  if (status == PROCESS_TIMED_OUT) bytes_printf(log, "error: the compiler did not finish\n");
  bool succeeded = status == 0 && (step->compiles || has_variants(step->output, log));
  text_blank_zeros(log);
  /* A compiler that was killed may do better another time. */
  char *stamp = status == 0 || status == 1 ? stamp_of(step, argv, succeeded) : xstrdup("");
  write_beside(step, ".log", bytes_text(log));
  write_beside(step, ".stamp", stamp);
  free(stamp);
  free(rule);
  free(root);
  return succeeded;
}

bool step_run(const struct build_step *step, struct bytes *log) {
  strings_t argv = command_of(step);
  bytes_free(log);
  bool succeeded = has_stamp(step, &argv, true);
  if (!succeeded && !(has_stamp(step, &argv, false) && read_beside(step, ".log", log)))
    succeeded = execute(step, &argv, log);
  strings_free(&argv);
  return succeeded;
}
