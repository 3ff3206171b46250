/* A host is the way in which a generated source is built: as a test program of the project's is, in
 * place of that program's test code. It builds the source for us to try, and describes it to the
 * build files that adopt it. */
#pragma once

#include "engine/driver/drivers.h"
#include "engine/export/convention.h"
#include "engine/export/options.h"
#include "engine/export/refusal.h"

#include <jansson.h>

/* How much a generated source takes from the original test's. */
enum inclusion {
  INCLUDES_HEADERS,    /* nothing: it includes its framework and the public headers */
  INCLUDES_DIRECTIVES, /* its #include lines and the directives between them */
  INCLUDES_SOURCE,     /* all of it, but for main. The program's other test code is linked too */
};

struct host_details;

struct host {
  char *name;         /* of the generated program, and the stem of its source; no other has it */
  const char *source; /* the original test's, or null if the project has none to follow */
  strings_t headers;  /* the paths of all that this source includes, directly or not */
  bool is_cxx;
  /* Another source of the program has the main of GoogleTest, Catch2 or doctest, and is linked. A
   * source that is to be adopted must then have no main; one that is only built here may. */
  bool has_runner;
  struct convention convention; /* its source's, or else one that a header gives other tests */
  char *entry_point;            /* as in convention.h, for one of `headers`; or null */
  const struct invocation *invocation; /* whose environment finds the libraries */
  struct host_details *details;
};

struct hosts;

/* `tests` are the suite's invocations. */
struct hosts *hosts_create(const struct export_options *options, const invocations_t *tests);
void hosts_destroy(struct hosts *hosts);

/* The paths of the project's test sources, without those of frameworks. */
const strings_t *hosts_test_sources(const struct hosts *hosts);

/* These give the same host each time that they are asked the same; or null, and set the refusal.
 * They are for one thread at a time. */

/* For tests that come from this source of this invocation's program. */
const struct host *host_of_test(struct hosts *hosts, const struct invocation *invocation,
                                const char *source, struct refusal *refusal);

/* For a driver's sequences: the test in its language that suits them best, with those of the
 * project's libraries added that the driver links and the test does not. With `is_apart`, it is a
 * second program, for tests that replace the C library's functions where the others need not. */
const struct host *host_of_driver(struct hosts *hosts, const struct built_driver *driver,
                                  const struct invocation *invocation, bool is_apart,
                                  struct refusal *refusal);

/* Compiles the source with symsan-cc, with its own directory in -I, and links it. Several threads
 * may build at once, in different directories. `log` receives the compiler's complaints. */
bool host_build(const struct host *host, enum inclusion inclusion, const char *source,
                const char *executable, struct bytes *log);

/* Adds to a unit all that build files need, but for its `source` and its tests. */
void host_describe(const struct host *host, enum inclusion inclusion, json_t *unit);
