#include "engine/debuginfo/symbolizer.h"

#include "support/files.h"
#include "support/hash.h"
#include "support/table.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* From the C++ library, which LLVM brings in. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

static const char program[] = SYMTEST_LLVM_BINDIR "/llvm-symbolizer";

typedef VEC(struct symbol) symbols_t;

struct symbolizer {
  pthread_mutex_t lock;
  pid_t pid; /* 0 until it is first needed */
  FILE *stream;
  struct table known; /* gives an index in `answers`, plus 1 */
  VEC(symbols_t) answers;
  strings_t texts;
};

char *symbolizer_check(void) {
  if (access(program, X_OK) == 0) return NULL;
  return xformat("cannot run %s: %s. Install llvm-%d", program, strerror(errno),
                 SYMTEST_LLVM_MAJOR);
}

char *symbolizer_demangle(const char *name) {
  char *plain = strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
  return plain ? plain : xstrdup(name);
}

struct symbolizer *symbolizer_create(void) {
  struct symbolizer *symbolizer = xcalloc(1, sizeof *symbolizer);
  pthread_mutex_init(&symbolizer->lock, NULL);
  return symbolizer;
}

static void stop(struct symbolizer *symbolizer) {
  if (!symbolizer->pid) return;
  fclose(symbolizer->stream);
  waitpid(symbolizer->pid, NULL, 0);
  symbolizer->pid = 0;
}

void symbolizer_destroy(struct symbolizer *symbolizer) {
  stop(symbolizer);
  VEC_EACH (answer, &symbolizer->answers)
    VEC_FREE(answer);
  VEC_FREE(&symbolizer->answers);
  table_free(&symbolizer->known);
  strings_free(&symbolizer->texts);
  pthread_mutex_destroy(&symbolizer->lock);
  free(symbolizer);
}

/* In a process group of its own, so that it is still there for the reports after a Ctrl-C. */
static void start(struct symbolizer *symbolizer) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    die("cannot make a socket for llvm-symbolizer: %s", strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], 0);
  posix_spawn_file_actions_adddup2(&actions, sockets[1], 1);
  posix_spawn_file_actions_addopen(&actions, 2, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  char *argv[] = {(char *)program, "--output-style=JSON", "--no-demangle", "--no-debuginfod", NULL};
  int error = posix_spawn(&symbolizer->pid, program, &actions, &attributes, argv, (char *[]){NULL});
  symbolizer->stream = fdopen(sockets[0], "r");
  if (error || !symbolizer->stream) die("cannot run %s: %s", program, strerror(error));
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(sockets[1]);
}

static json_t *ask(struct symbolizer *symbolizer, const char *module, uint64_t offset) {
  if (!symbolizer->pid) start(symbolizer);
  char quote = strchr(module, '"') ? '\'' : '"', *line = NULL;
  char *question = xformat("%c%s%c 0x%" PRIx64 "\n", quote, module, quote, offset);
  size_t capacity = 0;
  json_t *answer = NULL;
  if (send(fileno(symbolizer->stream), question, strlen(question), MSG_NOSIGNAL) > 0 &&
      getline(&line, &capacity, symbolizer->stream) > 0)
    answer = json_loads(line, 0, NULL);
  else
    stop(symbolizer);
  free(line);
  free(question);
  return answer;
}

/* Takes ownership of the text. */
static const char *keep(struct symbolizer *symbolizer, char *text) {
  strings_add(&symbolizer->texts, text);
  free(text);
  return symbolizer->texts.items[symbolizer->texts.count - 1];
}

static const char *read_path(struct symbolizer *symbolizer, const json_t *frame, const char *key) {
  const char *file = json_string_value(json_object_get(frame, key));
  return file && file[0] == '/' ? keep(symbolizer, path_absolute(NULL, file)) : "";
}

static struct symbol read_symbol(struct symbolizer *symbolizer, const json_t *frame) {
  const char *name = json_string_value(json_object_get(frame, "FunctionName"));
  struct symbol symbol = {.linkage_name = keep(symbolizer, xstrdup(name ? name : "")),
                          .file = read_path(symbolizer, frame, "FileName"),
                          .function_file = read_path(symbolizer, frame, "StartFileName"),
                          .line = json_integer_value(json_object_get(frame, "Line")),
                          .function_line = json_integer_value(json_object_get(frame, "StartLine"))};
  symbol.function = keep(symbolizer, symbolizer_demangle(symbol.linkage_name));
  return symbol;
}

const struct symbol *symbolizer_find(struct symbolizer *symbolizer, const char *module,
                                     uint64_t offset, size_t *count) {
  pthread_mutex_lock(&symbolizer->lock);
  uint64_t *known = table_at(&symbolizer->known, hash_text(module, offset));
  if (!*known) {
    json_t *answer = module[0] == '/' ? ask(symbolizer, module, offset) : NULL;
    const json_t *frames = json_object_get(answer, "Symbol");
    symbols_t symbols = {0};
    for (size_t i = 0; i == 0 || i < json_array_size(frames); i++)
      VEC_PUSH(&symbols, read_symbol(symbolizer, json_array_get(frames, i)));
    json_decref(answer);
    VEC_PUSH(&symbolizer->answers, symbols);
    *known = symbolizer->answers.count;
  }
  symbols_t symbols = symbolizer->answers.items[*known - 1];
  pthread_mutex_unlock(&symbolizer->lock);
  *count = symbols.count;
  return symbols.items;
}

const struct symbol *symbolizer_function_at(struct symbolizer *symbolizer,
                                            const named_addresses_t *modules, uint64_t address) {
  const struct named_address *nearest = NULL;
  VEC_EACH (module, modules)
    if (module->address <= address && (!nearest || module->address > nearest->address))
      nearest = module;
  if (!nearest) return NULL;
  size_t count = 0;
  const struct symbol *symbols =
      symbolizer_find(symbolizer, nearest->name, address - nearest->address, &count);
  return *symbols[count - 1].linkage_name ? &symbols[count - 1] : NULL;
}
