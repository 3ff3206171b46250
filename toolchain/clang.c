/* A plugin can be loaded only by the major version of LLVM that it was built against. */
#include "toolchain/clang.h"

#include "support/files.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define TEXT_OF(number) SPELLING_OF(number)
#define SPELLING_OF(number) #number
#define LLVM_MAJOR TEXT_OF(SYMTEST_LLVM_MAJOR)

/* Clang makes millions of small blocks, and takes a twentieth less time with these. */
#define MALLOC_TUNABLES "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=1000"

enum { MAX_COMMAND_BYTES = 100000 };

static void check_version(char *clang) {
  struct bytes version = {0};
  process_run(&(struct command){(char *[]){clang, "-dumpversion", NULL}, .output = &version});
  const char *text = bytes_text(&version);
  if (!matches_any(text, LLVM_MAJOR ".*"))
    die("%s has version '%.*s', but the SymSan pass was built for clang " LLVM_MAJOR
        ": name clang-" LLVM_MAJOR
        " in SYMSAN_CLANG, or build symtest with -DSYMTEST_LLVM=N for that version",
        clang, (int)strcspn(text, "\n"), text);
  bytes_free(&version);
}

static char *clang_find(bool is_cxx) {
  const char *given = getenv("SYMSAN_CLANG");
  if (given && !*given) given = NULL;
  const char *name = given    ? given
                     : is_cxx ? SYMTEST_LLVM_BINDIR "/clang++"
                              : SYMTEST_LLVM_BINDIR "/clang";
  char *clang = path_search(name);
  if (!clang && given)
    die("cannot find %s: install clang-" LLVM_MAJOR
        " there, or correct SYMSAN_CLANG, which names it",
        name);
  if (!clang)
    die("cannot find %s: install clang-" LLVM_MAJOR ", or give its path in SYMSAN_CLANG", name);
  /* Asking costs as much as a small compilation, and the directory of its headers usually tells. */
  if (given || !file_exists(SYMTEST_LLVM_BINDIR "/../lib/clang/" LLVM_MAJOR)) check_version(clang);
  return clang;
}

struct compiler_call compiler_call_parse(char *const *words, bool is_cxx) {
  struct compiler_call call = {clang_find(is_cxx), arguments_parse(words), .is_cxx = is_cxx};
  call.is_output_plain = call.has_own_instrumentation =
      arguments_find(&call.arguments, ARG_INSTRUMENT);
  return call;
}

void compiler_call_free(struct compiler_call *call) {
  free(call->stand_in);
  free(call->overlay);
  free(call->cache);
  project_free(&call->project);
  bytes_free(&call->standard_input);
  arguments_free(&call->arguments);
  free(call->clang);
}

/* A descriptor that a child inherits, of a response file with all words but the first. */
static int open_response_file(const strings_t *words) {
  struct bytes text = {0};
  for (size_t i = 1; i < words->count; i++) {
    bytes_append(&text, "\"", 1);
    for (const char *at = words->items[i]; *at; at++)
      bytes_printf(&text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    bytes_append(&text, "\"\n", 2);
  }
  int fd = memfd_create("arguments", 0);
  if (fd < 0 || pwrite(fd, text.data, text.size, 0) != (ssize_t)text.size)
    die("cannot hold a response file in memory: %s", strerror(errno));
  bytes_free(&text);
  return fd;
}

int tool_run(const strings_t *words, const struct command *how) {
  size_t size = 0;
  VEC_EACH (word, words)
    size += strlen(*word) + 1;
  int fd = size > MAX_COMMAND_BYTES ? open_response_file(words) : -1;
  char *response = xformat("@/proc/self/fd/%d", fd);
  char *short_words[] = {words->items[0], response, NULL};
  struct command command = *how;
  command.argv = fd < 0 ? words->items : short_words;
  int status = process_run(&command);
  if (status == PROCESS_NOT_STARTED)
    die("cannot run %s: %s; install clang-" LLVM_MAJOR " and llvm-" LLVM_MAJOR, words->items[0],
        strerror(errno));
  if (fd >= 0) close(fd);
  free(response);
  return status;
}

static bool asks_for_debug_information(const struct compiler_call *call) {
  VEC_EACH (argument, &call->arguments)
    if (argument->kind == ARG_OPTION && matches_any(argument->option, "-g*")) return true;
  return false;
}

int clang_run(const struct compiler_call *call, const strings_t *words, enum variant variant,
              struct bytes *log) {
  strings_t argv = {0}, environment = {0};
  strings_add(&argv, call->clang);
  if (call->is_cxx) strings_add(&argv, "--driver-mode=g++");
  VEC_EACH (word, words)
    strings_add(&argv, *word);
  strings_addf(&environment, "SYMSAN_VARIANT=%s", variant_key(variant));
  strings_addf(&environment, "SYMSAN_ROOT=%s", call->project.root);
  if (variant == VARIANT_INSTRUMENTED && !asks_for_debug_information(call))
    strings_add(&environment, NO_DEBUGGER_VARIABLE "=1");
  if (!getenv("GLIBC_TUNABLES")) strings_add(&environment, "GLIBC_TUNABLES=" MALLOC_TUNABLES);
  /* So that __DATE__ and __TIME__ differ between the base's variants, and count as noise. */
  if (call->project.base && variant == VARIANT_SANITIZER)
    strings_add(&environment, "SOURCE_DATE_EPOCH=0");
  int status = tool_run(&argv, &(struct command){.environment = environment.items,
                                                 .feed = &call->standard_input,
                                                 .output = log,
                                                 .errors = log});
  strings_free(&argv);
  strings_free(&environment);
  return status;
}

void words_add(strings_t *words, const char *text) {
  for (; *text; text += strspn(text, " ")) {
    int size = (int)strcspn(text, " ");
    strings_addf(words, "%.*s", size, text);
    text += size;
  }
}

void write_or_die(const char *path, struct span content) {
  if (!file_write(path, content.data, content.size))
    die("cannot write %s: %s", path, strerror(errno));
}
