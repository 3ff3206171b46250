/* What the suite's processes leave in the directory that RECORD_VARIABLE names:
 *
 *   process-PID  notes, each a record_note and its payload
 *   module-ID    a module_header, the sites and the names
 *   hits-ID      for each of that module's counters, a byte that is not 0 if it was passed */
#pragma once

#include <stdint.h>

#define RECORD_VARIABLE "SYMSAN_RECORD"

enum note_kind {
  /* A program started. One that switches to another variant starts twice, and the first start is
   * the program that the test named. These notes follow it: */
  NOTE_PROGRAM,
  NOTE_ARGUMENTS,   /* strings, each with its terminator */
  NOTE_ENVIRONMENT, /* the same */
  NOTE_DIRECTORY,
  NOTE_TIME,     /* monotonic nanoseconds, in 64 bits */
  NOTE_ANCESTOR, /* the arguments of the ancestor that the suite's command started */
  /* It is now the variant asked for, and runs. These notes follow it: */
  NOTE_ROOT,
  NOTE_STDIN,
  NOTE_STDIN_ENDLESS, /* standard input could not be captured whole */
  NOTE_FILE,          /* a path with its terminator, then what the file held when it was read */
  NOTE_WRITTEN,       /* a path whose content the program itself put there */
};

struct record_note {
  uint32_t kind;
  uint32_t size;
};
