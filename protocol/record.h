/* What the suite's processes leave in the directory that RECORD_VARIABLE names:
 *
 *   process-PID  notes, each a record_note and its payload
 *   module-ID    a module_header, the sites and the names
 *   hits-ID      for each of that module's sites, a byte that is not 0 if it was passed */
#pragma once

#include <stdint.h>

#define RECORD_VARIABLE "SYMSAN_RECORD"

/* A test may clear the environment. So the engine also holds the directory open as RECORD_FD, where
 * its descendants can find it through /proc. They know it by its name. */
enum { RECORD_FD = 1002 };
#define RECORD_DIRECTORY "/symsan-records"
/* The engine's file in the directory, if the hits are to include the mutants and boundaries. */
#define RECORD_SWITCHES "/switches"
/* Appended to the directory's path: where gcov's data goes. */
#define RECORD_GCOV_SUFFIX "-gcov"

enum note_kind {
  /* A program started. These notes follow it: */
  NOTE_PROGRAM,
  NOTE_ARGUMENTS,   /* strings, each with its terminator */
  NOTE_ENVIRONMENT, /* the same */
  NOTE_DIRECTORY,
  NOTE_TIME,    /* monotonic nanoseconds, in 64 bits */
  NOTE_VERSION, /* a file_version of the program */
  /* For the process itself and then each ancestor below the engine: its id in decimal, its
   * directory and its arguments, each with its terminator. */
  NOTE_ANCESTOR,
  /* The process id, in 64 bits. If it switches to another variant, that finds this note last, and
   * so leaves the start to the program that the test named. */
  NOTE_STARTED,
  /* It is now the variant asked for, and runs. These notes follow it: */
  NOTE_ROOT,
  NOTE_STDIN,
  NOTE_STDIN_ENDLESS, /* standard input could not be captured whole */
  NOTE_FILE,          /* a path with its terminator, then what the file held when it was read */
  NOTE_WRITTEN,       /* a path whose content the program itself put there */
  NOTE_LARGE_FILE,    /* a path with its terminator, then a file_version in place of the content */
  NOTE_PIPE,          /* the name of a pipe or socket that it reads, other than piped stdin */
  NOTE_INHERITED,     /* the path of a file that was open for reading when it started */
  NOTE_LOOKUP,        /* the name of a variable that it asked for, whose value is no path */
  NOTE_CALLEE, /* a library function that its test code called: a 32-bit hash of the name, in 64 */
  NOTE_BEHAVIOUR, /* as it or a forked child exits: a 64-bit hash of its sites and literals */
  NOTE_LOADED,    /* then: the path of its program or of a shared library, as the loader has it */
  NOTE_LITERALS,  /* the sum of the keys of its literals, unless it opened a file after the last */
  NOTE_END,       /* and last: the time, as in NOTE_TIME */
};

/* Tells a file from a later one of the same name. */
struct file_version {
  uint64_t size, modified_s, modified_ns;
};

#define FILE_VERSION(status)                                                                       \
  ((struct file_version){(status).st_size, (status).st_mtim.tv_sec, (status).st_mtim.tv_nsec})

struct record_note {
  uint32_t kind;
  uint32_t size;
};
