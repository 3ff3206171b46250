#include "engine/cli/reaper.h"

#include "support/files.h"
#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_TRIES = 100, PAUSE_US = 20000 };

/* Returns -1 if there is no such directory. */
static int lock_directory(const char *path) {
  int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (fd >= 0) flock(fd, LOCK_EX);
  return fd;
}

/* A process that is being ended may still add a file. */
static void remove_patiently(const char *path) {
  for (int tries = 0; !tree_remove(path) && tries < MAX_TRIES; tries++)
    usleep(PAUSE_US);
}

/* What was being written, to be renamed when whole: NAME.NUMBER.tmp, and gcovr's pages. */
static void remove_unfinished(const char *scratch, const char *folder) {
  char *directory = path_absolute(scratch, folder);
  strings_t names = {0};
  directory_list(directory, &names);
  VEC_EACH (name, &names) {
    char *path = path_absolute(directory, *name);
    if (fnmatch("*.+([0-9]).tmp", *name, FNM_EXTMATCH) == 0 || strcmp(*name, "coverage.tmp") == 0)
      remove_patiently(path);
    free(path);
  }
  strings_free(&names);
  free(directory);
}

/* The reaper makes the scratch directory itself, so that the directory never exists without a
 * process to remove it. The next run waits on its lock. Until the reaper has that lock, it holds
 * our lock on the output directory, which it inherited. */
static _Noreturn void run_reaper(const char *scratch, int socket, const struct running *running) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  setpgid(0, 0);
  int lock = directory_make(scratch) ? lock_directory(scratch) : -1, error = lock < 0 ? errno : 0;
  dup2(socket, 0);
  if (lock >= 0) dup2(lock, 1);
  closefrom(2);
  send(0, &error, sizeof error, MSG_NOSIGNAL);
  while (read(0, &error, sizeof error) > 0)
    continue;
  for (size_t i = 0; i < COUNT_OF(running->targets); i++)
    if (running->targets[i]) kill(running->targets[i], SIGKILL);
  remove_unfinished(scratch, "..");
  remove_unfinished(scratch, "../cases");
  remove_patiently(scratch);
  _exit(0);
}

struct reaper reaper_start(const char *scratch) {
  int earlier = lock_directory(scratch), sockets[2], error = EPIPE;
  remove_patiently(scratch);
  if (earlier >= 0) close(earlier);
  struct running *running =
      mmap(NULL, sizeof *running, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  bool ready =
      running != MAP_FAILED && socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) == 0;
  pid_t pid = ready ? fork() : -1;
  if (pid < 0) die("cannot start a process: %s", strerror(errno));
  if (pid == 0) run_reaper(scratch, sockets[1], running);
  close(sockets[1]);
  if (read(sockets[0], &error, sizeof error) < 0 || error)
    die("cannot make the directory %s: %s", scratch, strerror(error));
  process_list_in(running);
  return (struct reaper){pid, sockets[0]};
}

void reaper_finish(struct reaper reaper) {
  close(reaper.socket);
  waitpid(reaper.pid, NULL, 0);
}
