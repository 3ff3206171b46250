#include "engine/execute/test_process.h"

#include "engine/execute/children.h"
#include "engine/execute/input_kinds.h"
#include "engine/execute/questions.h"
#include "protocol/message.h"
#include "protocol/record.h"
#include "support/deadline.h"
#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The numbers at which the program finds its socket and the libc models. The models are preloaded
 * by descriptor since LD_PRELOAD cannot hold a path with a space. */
enum { SOCKET_FD = 1000, MODELS_FD = 1001 };
enum { TRACED_CLOCK_SHIFT_S = 61, POLL_MS = 100, ENVIRONMENT_STEP = 1 << 15 };

struct test_process {
  const struct sandbox *sandbox;
  enum mode mode;
  bool keeps_output, finds_leaks;
  double timeout_s;
  double hangs_at; /* unless it has asked again by then; 0 until we wait for it */
  const char *base;
  pid_t pid;
  int socket, reply, errors;
  char *layer; /* the directory that receives what it writes */
  struct skip failure;
  bool has_asked;
  struct bytes payload;
  struct announced_input reached;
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

static strings_t environment_for(const struct test_process *process,
                                 const struct invocation *invocation) {
  strings_t changes = {0};
  strings_add(&changes, RECORD_VARIABLE);
  strings_addf(&changes, SOCKET_VARIABLE "=%d", SOCKET_FD);
  strings_addf(&changes, "SYMSAN_TWIN=%s", variant_key(mode_variant(process->mode)));
  strings_addf(&changes, "GCOV_PREFIX=%s/unused", process->sandbox->setup.scratch);
  strings_add(&changes, "LD_BIND_NOW=1");
  if (process->base) strings_addf(&changes, BASE_VARIABLE "=%s", process->base);
  if (process->mode == MODE_TRACED)
    strings_addf(&changes, "LD_PRELOAD=/proc/self/fd/%d", MODELS_FD);
  static const char both[] = "symbolize=0:color=never:print_summary=1:log_path=stderr:"
                             "stack_trace_format='#%n %o %m'";
  strings_addf(&changes,
               "ASAN_OPTIONS=%s:handle_abort=1:handle_sigill=1:handle_sigtrap=1:halt_on_error=1:"
               "abort_on_error=0:print_legend=0:detect_leaks=1:leak_check_at_exit=%d:"
               "detect_odr_violation=0:detect_container_overflow=0:verify_asan_link_order=0:"
               "detect_stack_use_after_return=0:quarantine_size_mb=4:allocator_may_return_null=1:"
               "max_allocation_size_mb=%" PRIu64,
               both, process->finds_leaks, 4 * process->sandbox->limits.run_memory_mb);
  strings_addf(&changes, "UBSAN_OPTIONS=%s:print_stacktrace=1:report_error_type=1:halt_on_error=0",
               both);
  strings_add(&changes, "LSAN_OPTIONS=report_objects=1");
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

/* Puts back, in the process's layer, the files that the suite has since removed or changed. */
static bool restore_files(const struct test_process *process, const struct invocation *invocation) {
  bool any = false;
  VEC_EACH (file, &invocation->files) {
    if (is_unchanged(file)) continue;
    char *path = xformat("%s%s", process->layer, file->path), *parent = path_parent(path);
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
static int spawn(struct test_process *process, const struct invocation *invocation,
                 const char *directory, int socket) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int feed = invocation->standard_input.size ? file_in_memory(&invocation->standard_input)
                                             : open("/dev/null", O_RDONLY | O_CLOEXEC);
  posix_spawn_file_actions_adddup2(&actions, feed, 0);
  if (process->keeps_output)
    posix_spawn_file_actions_adddup2(&actions, process->errors, 1);
  else
    posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, process->errors, 2);
  posix_spawn_file_actions_adddup2(&actions, socket, 3);
  posix_spawn_file_actions_addclosefrom_np(&actions, 4);
  posix_spawn_file_actions_adddup2(&actions, 3, SOCKET_FD);
  posix_spawn_file_actions_addclose(&actions, 3);
  char *models = path_installed("lib/symsan/libsymsan-models.so");
  if (process->mode == MODE_TRACED)
    posix_spawn_file_actions_addopen(&actions, MODELS_FD, models, O_RDONLY, 0);
  posix_spawn_file_actions_addchdir_np(&actions, directory);

  posix_spawnattr_t attributes;
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);
  strings_t environment = environment_for(process, invocation);
  int error = posix_spawn(&process->pid, invocation->program, &actions, &attributes,
                          invocation->arguments.items, environment.items);
  strings_free(&environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  free(models);
  close(feed);
  return error;
}

struct test_process *test_process_start(const struct sandbox *sandbox, struct launch launch) {
  const struct invocation *invocation = launch.invocation;
  enum mode mode = launch.mode;
  static atomic_uint process_count;
  struct test_process *process = xcalloc(1, sizeof *process);
  struct setup *setup = xmemdup(&sandbox->setup, sizeof *setup);
  snprintf(setup->layer, sizeof setup->layer, "%08u", process_count++);
  *process = (struct test_process){
      .sandbox = sandbox,
      .keeps_output = launch.keeps_output,
      .finds_leaks = launch.finds_leaks,
      .timeout_s = launch.timeout_s ? launch.timeout_s : sandbox_timeout_s(sandbox, invocation),
      .base = launch.base,
      .mode = mode,
      .reply = -1,
      .errors = file_in_memory(&(struct bytes){0}),
      .layer = xformat("%s/layers/%s", setup->scratch, setup->layer)};
  setup->traced = mode == MODE_TRACED;
  setup->clock_shift_s = mode == MODE_TRACED ? TRACED_CLOCK_SHIFT_S : 0;
  setup->layer_used = restore_files(process, invocation);
  bool directory_gone = !file_exists(invocation->directory);
  char *directory = xformat("%s%s", directory_gone ? process->layer : "", invocation->directory);
  if (directory_gone) setup->layer_used = directory_make(directory);

  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0 ||
      !message_send(sockets[0], setup, sizeof *setup, NULL, 0))
    die("cannot make a socket for a test program: %s", strerror(errno));
  process->socket = sockets[0];
  int error = spawn(process, invocation, directory, sockets[1]);
  if (error) {
    process->pid = 0;
    char *detail = xformat("%s: %s", invocation->program, strerror(error));
    skip_set(&process->failure, SKIP_CANNOT_START, detail);
    free(detail);
  }
  close(sockets[1]);
  free(directory);
  free(setup);
  return process;
}

enum skip_reason test_process_interruption(void) {
  return process_signalled() ? SKIP_INTERRUPTED : SKIP_NO_TIME;
}

static void start_waiting(struct test_process *process) {
  if (!process->hangs_at) process->hangs_at = clock_seconds() + process->timeout_s;
}

static bool await_question(struct test_process *process) {
  start_waiting(process);
  if (deadline_passed()) skip_set(&process->failure, SKIP_NO_TIME, NULL);
  while (!process->failure.reason &&
         poll(&(struct pollfd){process->socket, POLLIN, 0}, 1, POLL_MS) <= 0) {
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%g", process->timeout_s);
    if (process_interrupted()) skip_set(&process->failure, test_process_interruption(), NULL);
    if (clock_seconds() > process->hangs_at)
      skip_set(&process->failure, SKIP_HANGS_CONFINED, seconds);
  }
  process->hangs_at = 0;
  return !process->failure.reason;
}

static struct input_format format_of(struct input_shape shape) {
  return (struct input_format){.grows = shape.traits & INPUT_GROWS,
                               .shrinks = shape.traits & INPUT_SHRINKS,
                               .is_terminated = shape.traits & INPUT_TERMINATED,
                               .ends_at_zero = shape.traits & INPUT_NO_ZEROS,
                               .element_size = shape.element_size ? shape.element_size : 1,
                               .storage_size = shape.max_size,
                               .max_size = INPUT_MAX_BYTES};
}

static bool take_input(struct test_process *process, const struct question *question) {
  const struct bytes *payload = &process->payload;
  const char *texts[3];
  size_t at = question->size;
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    if (at >= payload->size) return false;
    texts[i] = (const char *)payload->data + at;
    at += strlen(texts[i]) + 1;
  }
  process->reached = (struct announced_input){.key = question->key,
                                              .kind = input_kind_numbered(question->shape.kind),
                                              .format = format_of(question->shape),
                                              .content = {payload->data, question->size, 0},
                                              .file = texts[0],
                                              .function = texts[1],
                                              .refusal = texts[2],
                                              .line = question->line,
                                              .is_no_input = question->is_no_input,
                                              .threaded = question->threaded};
  return process->reached.kind && question->size <= INPUT_MAX_BYTES;
}

static void decline(struct test_process *process) {
  if (process->reply >= 0) close(process->reply);
  process->reply = -1;
}

/* A program that never asked anything did not get as far as the runtime, and has said why. */
static void explain_silence(struct test_process *process) {
  memory_file_read(process->errors, &process->payload);
  bytes_resize(&process->payload, strcspn(bytes_text(&process->payload), "\n"));
  skip_set(&process->failure, SKIP_NO_INSTRUMENTED_VARIANT + mode_variant(process->mode),
           bytes_text(&process->payload));
}

const struct announced_input *test_process_next(struct test_process *process) {
  for (decline(process); !process->failure.reason && await_question(process); decline(process)) {
    struct question question;
    if (!question_receive(process->socket, &question, &process->payload, &process->reply)) {
      if (!process->has_asked) explain_silence(process);
      return NULL;
    }
    process->has_asked = true;
    if (question.kind == QUESTION_INPUT && take_input(process, &question)) return &process->reached;
    if (question.kind == QUESTION_FAILURE)
      skip_set(&process->failure, SKIP_RUNTIME_REFUSES, bytes_text(&process->payload));
    struct sites *sites = process->sandbox->sites.of[mode_variant(process->mode)];
    /* The base's sites would count as code that today's tests miss. */
    if (question.kind == QUESTION_MODULE && !process->base &&
        !question_number_module(sites, &process->payload, process->reply))
      skip_set(&process->failure, SKIP_RUNTIME_REFUSES,
               "the tests have more code than one run can number; select fewer of them");
  }
  return NULL;
}

bool test_process_stops_by(struct test_process *process, double until) {
  decline(process);
  start_waiting(process);
  double now = clock_seconds(), wait_ms = fmin((until - now) * 1e3 + 1, INT32_MAX);
  return process->failure.reason || process_interrupted() || now > process->hangs_at ||
         isinf(until) ||
         (now < until && poll(&(struct pollfd){process->socket, POLLIN, 0}, 1, (int)wait_ms) > 0);
}

int test_process_order(struct test_process *process, enum order_kind kind, const int *fds,
                       size_t fd_count) {
  int socket = process->reply;
  process->reply = -1;
  message_send(socket, &(struct order){.kind = kind}, sizeof(struct order), fds, fd_count);
  return socket;
}

struct process_end test_process_finish(struct test_process *process, struct bytes *output) {
  while (test_process_next(process))
    continue;
  struct process_end ending = {.status = -1};
  /* One that has closed its socket and lives on is ended here. */
  if (process->pid) kill(-process->pid, SIGKILL);
  if (process->pid) waitpid(process->pid, &ending.status, 0);
  process->pid = 0;
  memory_file_read(process->errors, output);
  /* tmpfile leaves only this directory, and empty. */
  char *temporary = xformat("%s" P_tmpdir, process->layer);
  rmdir(temporary);
  free(temporary);
  strings_t written = {0};
  directory_list(process->layer, &written);
  ending.wrote_files = written.count;
  strings_free(&written);
  return ending;
}

const struct skip *test_process_failure(const struct test_process *process) {
  return &process->failure;
}

void test_process_end(struct test_process *process) {
  if (process->pid) kill(-process->pid, SIGKILL);
  decline(process);
  close(process->socket);
  close(process->errors);
  children_reap();
  tree_remove(process->layer);
  bytes_free(&process->payload);
  free(process->layer);
  skip_free(&process->failure);
  free(process);
}
