#include "tests/sequence/harness.h"

#include "runtime/server/driver_host.h"
#include "runtime/trace/tracer.h"
#include "support/bytes.h"
#include "tests/engine/unit.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((weak)) int __lsan_do_recoverable_leak_check(void);
__attribute__((weak)) void __sanitizer_set_report_fd(void *fd);

enum { STATUS_DROPPED = 40, STATUS_LEAKED };

static struct test_run *shared;
static struct candidate candidate;

const struct candidate *driver_host_announce(struct sequence_log **log) {
  *log = &shared->log;
  return &candidate;
}

void driver_host_note_step(uint32_t step) { (void)step; }
void driver_host_note_output(const void *bytes, size_t size) { (void)bytes, (void)size; }

int driver_host_file(void) { return memfd_create("argument", 0); }
bool driver_host_has_failed(void) { return false; }
void driver_host_drop(void) { _exit(STATUS_DROPPED); }

void driver_host_suspect(uint32_t key) {
  (void)key;
  driver_host_end(false);
}

void driver_host_end(bool may_leak) {
  shared->may_leak = may_leak;
  _exit(may_leak && harness_finds_leaks() && __lsan_do_recoverable_leak_check() ? STATUS_LEAKED
                                                                                : 0);
}

bool harness_finds_leaks(void) { return __lsan_do_recoverable_leak_check; }

void tracer_label_memory(const void *address, size_t offset, size_t size) {
  if (memcmp(address, candidate.bytes + offset, size) != 0) abort();
  if (shared->label_count == COUNT_OF(shared->labels)) return;
  shared->labels[shared->label_count].offset = offset;
  shared->labels[shared->label_count++].size = size;
}

/* Faults are meant here, so neither cmocka nor the build's sanitizer is to report them. */
static void run_in_child(void) {
  if (__sanitizer_set_report_fd) __sanitizer_set_report_fd((void *)(intptr_t)driver_host_file());
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  signal(SIGSEGV, SIG_DFL);
  signal(SIGBUS, SIG_DFL);
  __symsan_drive(&fixture_driver);
}

const struct test_run *run_bytes(const void *bytes, size_t size) {
  if (!shared)
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *shared = (struct test_run){0};
  candidate = (struct candidate){bytes, size};
  pid_t child = fork();
  if (child == 0) run_in_child();
  int status = 0;
  assert_int_equal(waitpid(child, &status, 0), child);
  char *next = shared->summary;
  for (uint32_t i = 0; i < shared->log.step_count; i++) {
    unsigned end = shared->log.steps[i].end;
    *next++ = (char)(end == STEP_RETURNED && shared->log.steps[i].doubts ? '?' : " -!.t"[end]);
  }
  if (status == W_EXITCODE(STATUS_DROPPED, 0))
    *next = 'D';
  else if (status == W_EXITCODE(STATUS_LEAKED, 0))
    *next = 'L';
  else if (status)
    assert_true(next > shared->summary && next[-1] == '!'); /* the interpreter never faults */
  return shared;
}

const struct test_run *run_steps(const struct test_step *steps, size_t count) {
  static struct bytes bytes;
  bytes.size = 0;
  bytes_append(&bytes, &(uint8_t){SEQUENCE_FORMAT}, 1);
  for (const struct test_step *step = steps; step < steps + count; step++) {
    struct step_header header = {step->function,
                                 step->arguments[0].is_given + step->arguments[1].is_given};
    bytes_append(&bytes, &header, sizeof header);
    for (unsigned i = 0; i < header.argument_count; i++) {
      const struct test_argument *argument = &step->arguments[i];
      bytes_append(&bytes, &argument->header, sizeof argument->header);
      bytes_append(&bytes, argument->data, argument->header.size);
    }
  }
  return run_bytes(bytes.data, bytes.size);
}
