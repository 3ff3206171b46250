#include "support/deadline.h"

#include <math.h>
#include <time.h>

static _Thread_local double own = INFINITY;

double clock_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double deadline_current(void) { return own; }

double deadline_set(double deadline) {
  double old = own;
  own = deadline;
  return old;
}

bool deadline_passed(void) { return isfinite(own) && clock_seconds() >= own; }

double deadline_after(double seconds, double part) {
  double now = clock_seconds(), allowed = own > now ? (own - now) * part : 0;
  return now + (seconds < allowed ? seconds : allowed);
}
