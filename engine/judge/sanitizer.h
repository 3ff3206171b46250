/* Reads what ASan, UBSan and LeakSanitizer print, with frames in the form "#N OFFSET MODULE". The
 * text comes from a test process: anything that does not parse is passed over. */
#pragma once

#include "support/alloc.h"

#include <stdbool.h>
#include <stdint.h>

struct address {
  char *module;
  uint64_t offset;
};

typedef VEC(struct address) addresses_t;

enum alarm_source { ALARM_ADDRESS, ALARM_UNDEFINED, ALARM_LEAK };

/* One report. */
struct alarm {
  enum alarm_source source;
  char *kind, *message;
  addresses_t stack; /* of a leak: its allocation */
  /* The object that was overrun, if there is one: its bounds, and the stack that allocated it, the
   * function whose local it is, or the file that defines it. */
  uint64_t object_start, object_end;
  addresses_t maker;
  char *maker_file;
};

typedef VEC(struct alarm) alarms_t;

/* Leaves out indirect leaks. */
alarms_t sanitizer_parse(const char *text);
void alarms_free(alarms_t *alarms);
