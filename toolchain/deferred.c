#include "toolchain/deferred.h"

#include "support/config.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"
#include "toolchain/modules.h"
#include "toolchain/object.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* What clang and the linker read from the environment. */
#define COMPILER_VARIABLES "SYMSAN_CLANG CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH SOURCE_DATE_EPOCH"
#define LINKER_VARIABLES "PATH COMPILER_PATH LIBRARY_PATH LD_LIBRARY_PATH LD_RUN_PATH"

/* With these, the compiler reads files that it does not list as headers. */
#define UNLISTED_INPUTS "-fmodule* -fprebuilt-module-path=* -ivfsoverlay -working-directory*"

static bool may_defer(const struct compiler_call *call) {
  const char *setting = text_or(getenv(DEFERRED_VARIABLE), "");
  if (*setting && strcmp(setting, DEFERRED_NEVER) != 0)
    die(DEFERRED_VARIABLE " is '%s'; set it to " DEFERRED_NEVER ", or unset it", setting);
  return !*setting && !call->project.base && !call->is_configure_check;
}

bool deferred_suits_link(const struct compiler_call *call) {
  return may_defer(call) && call->project.configured &&
         !arguments_find(&call->arguments, ARG_SOURCE);
}

bool deferred_suits_compilation(const struct compiler_call *call) {
  size_t sources = 0;
  VEC_EACH (argument, &call->arguments) {
    if (argument->kind == ARG_PRECOMPILE || argument->kind == ARG_HEADER ||
        (argument->option && matches_any(argument->option, UNLISTED_INPUTS)))
      return false;
    if (argument->kind != ARG_SOURCE) continue;
    if (matches_any(argument->value, "- /dev/* /proc/*") || module_is_interface(argument) ||
        module_is_precompiled(argument))
      return false;
    sources++;
  }
  return sources == 1 && may_defer(call) && (call->project.configured || call->cache);
}

static void hash_role(const char *where, const char *key, const char *value, void *context) {
  (void)where;
  uint64_t *hash = context;
  if (matches_any(key, "test-code library-code")) *hash = hash_text(value, hash_text(key, *hash));
}

char *deferred_roles(const char *root) {
  uint64_t hash = 0;
  free(config_read(root, hash_role, &hash));
  return xformat("%016" PRIx64, hash);
}

static uint64_t hash_installed(const char *relative, uint64_t hash) {
  char *path = path_installed(relative);
  hash = object_hash_build_id(path, hash_text(path, hash));
  free(path);
  return hash;
}

uint64_t deferred_hash_tools(const struct compiler_call *call) {
  struct stat status = {0};
  stat(call->clang, &status);
  uint64_t hash = hash_number(status.st_size, hash_number(status.st_mtime, 0));
  return hash_installed("bin/symsan-cc", hash_installed("lib/symsan/symsan-pass.so", hash));
}

struct deferred_note deferred_note_of(const struct compiler_call *call, uint64_t digest) {
  struct deferred_note note = {xstrdup(call->project.root), xstrdup(call->project.store),
                               xstrdup(text_or(call->cache, "")), xformat("%016" PRIx64, digest),
                               .roles = deferred_roles(call->project.root)};
  strings_t names = {0};
  words_add(&names, COMPILER_VARIABLES);
  if (!arguments_find(&call->arguments, ARG_SOURCE)) words_add(&names, LINKER_VARIABLES);
  VEC_EACH (name, &names) {
    const char *value = getenv(*name);
    strings_addf(&note.environment, "%s%s%s", *name, value ? "=" : "", value ? value : "");
  }
  /* clang spells the directory as PWD does, links and all, unless that is out of date. */
  char *here = get_current_dir_name();
  if (here) strings_addf(&note.environment, "PWD=%s", here);
  free(here);
  strings_free(&names);
  return note;
}

bool deferred_resume(const struct deferred_note *note, const char *directory, const char *language,
                     char *const *words, struct compiler_call *call) {
  if (chdir(directory) != 0) return false;
  VEC_EACH (variable, &note->environment) {
    size_t size = strcspn(*variable, "=");
    char *name = xmemdup(*variable, size);
    (*variable)[size] ? setenv(name, *variable + size + 1, 1) : unsetenv(name);
    free(name);
  }
  *call = compiler_call_parse(words, strcmp(language, "c++") == 0);
  call->project = (struct project){xstrdup(note->root), .store = xstrdup(note->store)};
  return true;
}

void deferred_mark(const char *store) {
  char *mark = path_absolute(store, DEFERRED_MARK);
  char *program = path_installed("bin/" DEFERRED_PROGRAM);
  if (!file_exists(mark)) unlink(mark); /* it may lead to a symtest that has been moved */
  if (symlink(program, mark) != 0 && errno != EEXIST)
    die("cannot make the link %s: %s; if the file system has no links, set " DEFERRED_VARIABLE
        "=" DEFERRED_NEVER,
        mark, strerror(errno));
  free(program);
  free(mark);
}

int deferred_lock(const char *directory, const char *name) {
  char *path = xformat("%s/%s.lock", directory, name);
  int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0) die("cannot write %s: %s", path, strerror(errno));
  while (flock(fd, LOCK_EX) != 0 && errno == EINTR)
    continue;
  free(path);
  return fd;
}
