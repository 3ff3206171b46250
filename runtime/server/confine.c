#include "runtime/server/confine.h"

#include "runtime/base/raw.h"
#include "runtime/server/connection.h"
#include "runtime/server/signals.h"

#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { MAX_FILE_BYTES = 64 << 20, MAX_DESCRIPTORS = 1024 };

/* Newer than the headers that we build with. */
#define ACCESS_FS_REFER (UINT64_C(1) << 13)    /* Landlock 2 */
#define ACCESS_FS_TRUNCATE (UINT64_C(1) << 14) /* Landlock 3 */
#define SCOPE_SOCKETS_AND_SIGNALS UINT64_C(3)  /* Landlock 6 */
struct ruleset {
  uint64_t files, network, scoped;
};

static void require(long result, const char *operation) {
  if (result < 0) connection_fail(operation, (int)-result);
}

static void allow(int ruleset, const char *path, uint64_t access) {
  struct landlock_path_beneath_attr rule = {access, raw_open(path, O_PATH)};
  require(RAW(landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0), path);
  RAW(close, rule.parent_fd);
}

static void restrict_writes(const char *scratch) {
  long version = RAW(landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
  uint64_t to_files = LANDLOCK_ACCESS_FS_WRITE_FILE | (version >= 3 ? ACCESS_FS_TRUNCATE : 0);
  uint64_t harmless = to_files | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
                      LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG |
                      LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM |
                      (version >= 2 ? ACCESS_FS_REFER : 0);
  struct ruleset handled = {.files = harmless | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                                     LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SOCK |
                                     LANDLOCK_ACCESS_FS_EXECUTE,
                            .scoped = version >= 6 ? SCOPE_SOCKETS_AND_SIGNALS : 0};
  int ruleset = (int)RAW(landlock_create_ruleset, &handled, sizeof handled, 0);
  require(ruleset, "making a Landlock ruleset");
  allow(ruleset, scratch, harmless);
  allow(ruleset, "/dev/null", to_files);
  require(RAW(landlock_restrict_self, ruleset, 0), "entering a Landlock domain");
  RAW(close, ruleset);
}

static long install(const struct filter *filter) {
  struct sock_fprog program = {filter->length, (struct sock_filter *)filter->code};
  return RAW(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}

static void set_limit(int resource, rlim_t limit) {
  RAW(setrlimit, resource, &((struct rlimit){limit, limit}));
}

void confine_process(const struct setup *setup) {
  set_limit(RLIMIT_CORE, 0);
  set_limit(RLIMIT_FSIZE, MAX_FILE_BYTES);
  set_limit(RLIMIT_NOFILE, MAX_DESCRIPTORS);
  signals_set_action(SIGXFSZ, (struct kernel_sigaction){.handler = (void *)SIG_IGN});
  require(RAW(prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "giving up privileges");
  if (setup->landlock) restrict_writes(setup->scratch);
  for (int kind = FILTER_FORBID; kind <= FILTER_TRAP; kind++)
    if (setup->filters[kind].length)
      require(install(&setup->filters[kind]), "installing a seccomp filter");
}

bool confine_in_place(const struct setup *setup) {
  const struct filter *filter = &setup->filters[FILTER_IN_PLACE];
  return filter->length && install(filter) == 0;
}
