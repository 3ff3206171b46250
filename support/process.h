/* Runs another program to its end. No shell is involved, so arguments stay text. */
#pragma once

#include "support/bytes.h"
#include "support/deadline.h"

struct command {
  char *const *argv;        /* argv[0] is searched in PATH */
  const char *directory;    /* null for ours */
  char *const *environment; /* "NAME=value" to set and "NAME" to unset, ending in null; or null */
  const struct bytes *feed; /* its standard input; null for none */
  struct bytes *output;     /* collects its standard output; null leaves it ours */
  struct bytes *errors;     /* the same for its standard error; may be `output` */
  /* If not zero, it gets a process group of its own, which is killed at this age or when it ends.
   */
  unsigned timeout_ms;
  void (*watch)(const struct bytes *output); /* called whenever that has grown; or null */
};

enum { PROCESS_NOT_STARTED = -1, PROCESS_TIMED_OUT = -2 };

/* Its exit status, 128 plus the signal that ended it, or one of the above; errno says why it was
 * not started. */
int process_run(const struct command *command);

/* The commands that are running: a process id, or the negated id of a process group, as kill()
 * takes them. Unused slots hold 0. */
struct running {
  _Atomic int targets[1024];
};

/* From now on, lists commands in `running`, so that another process can end them if we are killed.
 */
void process_list_in(struct running *running);

/* From now on, every command with a timeout has run out of time. Safe in a signal handler. */
void process_interrupt(void);
bool process_signalled(void);
/* Whether that has happened, or the thread's deadline has passed. */
bool process_interrupted(void);
/* Forgets an interrupt, and takes no notice of later ones. */
void process_ignore_interrupts(void);

/* `base` with `changes` applied, as for command.environment. */
strings_t environment_with(char *const *base, char *const *changes);
