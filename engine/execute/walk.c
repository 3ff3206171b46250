#include "engine/execute/walk.h"

#include "engine/execute/children.h"
#include "protocol/message.h"
#include "protocol/record.h"
#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The numbers at which the program finds its socket and the libc models. The models are preloaded
 * by descriptor since LD_PRELOAD cannot hold a path with a space. */
enum { SOCKET_FD = 1000, MODELS_FD = 1001 };
enum {
  MAX_PAYLOAD_BYTES = 1 << 28,
  TRACED_CLOCK_SHIFT_S = 61,
  POLL_MS = 100,
  ENVIRONMENT_STEP = 1 << 15
};

struct walk {
  const struct workspace *workspace;
  enum mode mode;
  pid_t pid;
  int socket, reply, errors;
  char *layer, *failure;
  bool has_asked;
  struct bytes payload;
  struct offered offered;
};

/* The environment lies on the stack, and addresses there end up in traces. So that a longer PATH
 * does not change a run, it is padded to the same size. */
static void pad(strings_t *environment) {
  size_t size = 0;
  VEC_EACH (variable, environment)
    size += strlen(*variable) + 1 + sizeof(char *);
  strings_addf(environment, "SYMSAN_PADDING=%*s", (int)(ENVIRONMENT_STEP - size % ENVIRONMENT_STEP),
               "");
}

static strings_t environment_for(const struct walk *walk, const struct invocation *invocation) {
  const struct settings *settings = walk->workspace->settings;
  strings_t changes = {0};
  strings_add(&changes, RECORD_VARIABLE);
  strings_addf(&changes, SOCKET_VARIABLE "=%d", SOCKET_FD);
  strings_addf(&changes, "SYMSAN_TWIN=%s", variant_key(mode_variant(walk->mode)));
  strings_addf(&changes, "GCOV_PREFIX=%s/unused", walk->workspace->scratch);
  strings_add(&changes, "LD_BIND_NOW=1");
  if (walk->mode == MODE_TRACED) strings_addf(&changes, "LD_PRELOAD=/proc/self/fd/%d", MODELS_FD);
  static const char both[] = "symbolize=0:color=never:print_summary=1:log_path=stderr:"
                             "stack_trace_format='#%n %o %m'";
  strings_addf(&changes,
               "ASAN_OPTIONS=%s:handle_abort=1:handle_sigill=1:handle_sigtrap=1:halt_on_error=1:"
               "abort_on_error=0:print_legend=0:detect_leaks=1:leak_check_at_exit=0:"
               "detect_odr_violation=0:detect_container_overflow=0:verify_asan_link_order=0:"
               "detect_stack_use_after_return=0:quarantine_size_mb=4:allocator_may_return_null=1:"
               "max_allocation_size_mb=%" PRIu64,
               both, 4 * settings->run_memory_mb);
  strings_addf(&changes, "UBSAN_OPTIONS=%s:print_stacktrace=1:report_error_type=1:halt_on_error=0",
               both);
  strings_add(&changes, "LSAN_OPTIONS");
  strings_t environment = environment_with(invocation->environment.items, changes.items);
  strings_free(&changes);
  pad(&environment);
  return environment;
}

static bool is_unchanged(const struct recorded_file *file) {
  struct bytes now = {0};
  bool same = file_read(file->path, &now) && bytes_equal(&now, &file->content);
  bytes_free(&now);
  return same;
}

/* Puts back, in the walker's layer, the files that the suite has since removed or changed. */
static bool restore_files(const struct walk *walk, const struct invocation *invocation) {
  bool any = false;
  VEC_EACH (file, &invocation->files) {
    if (is_unchanged(file)) continue;
    char *path = xformat("%s%s", walk->layer, file->path), *parent = path_parent(path);
    any |= directory_make(parent) && file_write(path, file->content.data, file->content.size);
    free(parent);
    free(path);
  }
  return any;
}

static int file_in_memory(const struct bytes *content) {
  int fd = memfd_create("symtest", MFD_CLOEXEC);
  if (fd < 0 || pwrite(fd, bytes_text(content), content->size, 0) != (ssize_t)content->size)
    die("cannot make a file in memory: %s", strerror(errno));
  return fd;
}

/* Returns an errno value, or 0. */
static int spawn(struct walk *walk, const struct invocation *invocation, const char *directory,
                 int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int feed = invocation->standard_input.size ? file_in_memory(&invocation->standard_input)
                                             : open("/dev/null", O_RDONLY | O_CLOEXEC);
  posix_spawn_file_actions_adddup2(&actions, feed, 0);
  if (invocation->keeps_output)
    posix_spawn_file_actions_adddup2(&actions, walk->errors, 1);
  else
    posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, walk->errors, 2);
  posix_spawn_file_actions_adddup2(&actions, socket, 3);
  posix_spawn_file_actions_addclosefrom_np(&actions, 4);
  posix_spawn_file_actions_adddup2(&actions, 3, SOCKET_FD);
  posix_spawn_file_actions_addclose(&actions, 3);
  char *models = path_installed("lib/symsan/libsymsan-models.so");
  if (walk->mode == MODE_TRACED)
    posix_spawn_file_actions_addopen(&actions, MODELS_FD, models, O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, directory);

  posix_spawnattr_t attributes;
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  strings_t environment = environment_for(walk, invocation);
  int error = posix_spawn(&walk->pid, invocation->program, &actions, &attributes,
                          invocation->arguments.items, environment.items);
  strings_free(&environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  free(models);
  close(feed);
  return error;
}

struct walk *walk_start(const struct workspace *workspace, const struct invocation *invocation,
                        enum mode mode) {
  static atomic_uint walk_count;
  struct walk *walk = xcalloc(1, sizeof *walk);
  struct setup *setup = xmemdup(&workspace->setup, sizeof *setup);
  snprintf(setup->layer, sizeof setup->layer, "%08u", walk_count++);
  *walk = (struct walk){.workspace = workspace,
                        .mode = mode,
                        .reply = -1,
                        .errors = file_in_memory(&(struct bytes){0}),
                        .layer = xformat("%s/layers/%s", workspace->scratch, setup->layer)};
  setup->traced = mode == MODE_TRACED;
  setup->clock_shift_s = mode == MODE_TRACED ? TRACED_CLOCK_SHIFT_S : 0;
  setup->layer_used = restore_files(walk, invocation);
  bool directory_gone = !file_exists(invocation->directory);
  char *directory = xformat("%s%s", directory_gone ? walk->layer : "", invocation->directory);
  if (directory_gone) setup->layer_used = directory_make(directory);

  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0 ||
      !message_send(sockets[0], setup, sizeof *setup, NULL, 0))
    die("cannot make a socket for a test program: %s", strerror(errno));
  walk->socket = sockets[0];
  int error = spawn(walk, invocation, directory, sockets[1]);
  if (error) {
    walk->pid = 0;
    walk->failure = xformat("cannot start %s: %s", invocation->program, strerror(error));
  }
  close(sockets[1]);
  free(directory);
  free(setup);
  return walk;
}

static void read_whole(int fd, struct bytes *content) {
  struct stat status = {0};
  bool fits = fstat(fd, &status) == 0 && status.st_size <= MAX_PAYLOAD_BYTES;
  bytes_resize(content, fits ? status.st_size : 0);
  ssize_t got = pread(fd, content->data, content->size, 0);
  bytes_resize(content, got > 0 ? got : 0);
}

static bool await_question(struct walk *walk) {
  double timeout_s = walk->workspace->settings->test_timeout_s;
  double deadline = clock_seconds() + timeout_s;
  while (poll(&(struct pollfd){walk->socket, POLLIN, 0}, 1, POLL_MS) <= 0) {
    if (process_interrupted())
      walk->failure = xstrdup("interrupted");
    else if (clock_seconds() > deadline)
      walk->failure = xformat("its test hangs when confined (%g s); see --test-timeout", timeout_s);
    if (walk->failure) return false;
  }
  return true;
}

static bool take_offer(struct walk *walk, const struct question *question) {
  const struct bytes *payload = &walk->payload;
  const char *texts[3];
  size_t at = question->size;
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    if (at >= payload->size) return false;
    texts[i] = (const char *)payload->data + at;
    at += strlen(texts[i]) + 1;
  }
  walk->offered = (struct offered){.key = question->key,
                                   .shape = question->shape,
                                   .content = {payload->data, question->size, 0},
                                   .file = texts[0],
                                   .function = texts[1],
                                   .refusal = texts[2],
                                   .line = question->line,
                                   .threaded = question->threaded};
  if (!walk->offered.shape.element_size) walk->offered.shape.element_size = 1;
  return question->shape.kind < INPUT_KIND_COUNT && question->size <= INPUT_MAX_BYTES;
}

static void decline(struct walk *walk) {
  if (walk->reply >= 0) close(walk->reply);
  walk->reply = -1;
}

/* A program that never asked anything did not get as far as the runtime, and has said why. */
static void explain_silence(struct walk *walk) {
  read_whole(walk->errors, &walk->payload);
  const char *said = bytes_text(&walk->payload);
  walk->failure = xformat("its %s variant does not start: %.*s",
                          variant_key(mode_variant(walk->mode)), (int)strcspn(said, "\n"), said);
}

const struct offered *walk_next(struct walk *walk) {
  for (decline(walk); !walk->failure && await_question(walk); decline(walk)) {
    struct question question;
    int fds[2];
    if (!message_receive(walk->socket, &question, sizeof question, fds, 2)) {
      if (!walk->has_asked) explain_silence(walk);
      return NULL;
    }
    walk->has_asked = true;
    walk->reply = fds[0];
    read_whole(fds[1], &walk->payload);
    if (fds[1] >= 0) close(fds[1]);
    if (question.kind == QUESTION_INPUT && take_offer(walk, &question)) return &walk->offered;
    if (question.kind == QUESTION_FAILURE) walk->failure = xstrdup(bytes_text(&walk->payload));
    if (question.kind == QUESTION_MODULE) {
      struct sites *sites = walk->workspace->sites[mode_variant(walk->mode)];
      struct order order = {ORDER_NUMBER, sites_add(sites, &walk->payload)};
      message_send(walk->reply, &order, sizeof order, NULL, 0);
    }
  }
  return NULL;
}

int walk_order(struct walk *walk, enum order_kind kind, const int *fds, size_t fd_count) {
  int socket = walk->reply;
  walk->reply = -1;
  message_send(socket, &(struct order){.kind = kind}, sizeof(struct order), fds, fd_count);
  return socket;
}

struct ending walk_finish(struct walk *walk, struct bytes *output) {
  while (walk_next(walk))
    continue;
  struct ending ending = {.status = -1};
  /* One that has closed its socket and lives on is ended here. */
  if (walk->pid) kill(-walk->pid, SIGKILL);
  if (walk->pid) waitpid(walk->pid, &ending.status, 0);
  walk->pid = 0;
  read_whole(walk->errors, output);
  strings_t written = {0};
  directory_list(walk->layer, &written);
  ending.wrote_files = written.count;
  strings_free(&written);
  return ending;
}

const char *walk_failure(const struct walk *walk) { return walk->failure; }

void walk_end(struct walk *walk) {
  if (walk->pid) kill(-walk->pid, SIGKILL);
  decline(walk);
  close(walk->socket);
  close(walk->errors);
  children_reap();
  tree_remove(walk->layer);
  bytes_free(&walk->payload);
  free(walk->layer);
  free(walk->failure);
  free(walk);
}
