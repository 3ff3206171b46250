/* What the files behind host.h share. */
#pragma once

#include "engine/driver/built.h"
#include "engine/export/build_target.h"
#include "engine/export/host.h"

/* Another source of the original's program. */
struct companion {
  const struct compilation *compilation;
  const char *word;     /* of that program's link, which stands for it */
  enum inclusion least; /* with which it is linked */
  bool is_left_out;     /* whatever the inclusion: it has a main, which the generated source has */
  bool is_only_main;    /* it is a runner, without the framework's code, so another main can do */
};

/* A file that a driver links, and the test that its host follows does not. */
struct addition {
  const struct driver_part *part;
  const struct compilation *compilation; /* the part's, if that is known */
  bool is_library;
  /* The source has a main, or left no object. It is compiled as the host's own is, with main
   * renamed, and this is the object. */
  char *recompiled;
};

struct host_details {
  const struct export_options *options;
  const struct built *built;
  const struct built_driver *driver; /* or null */
  /* Whose flags it takes: the original test's or, with none to follow, the library's. Null if the
   * project compiles nothing in its language. */
  const struct compilation *model;
  const struct linking *link; /* of the original's program, or null */
  struct build_target target;
  VEC(struct companion) companions;

  /* The rest is for a driver. */
  VEC(struct addition) additions;
  strings_t directories; /* of headers, which the model's flags do not give */
  strings_t externals;   /* as in struct driver_needs */
};

static inline bool companion_is_linked(const struct companion *companion,
                                       enum inclusion inclusion) {
  return !companion->is_left_out && inclusion >= companion->least;
}

/* What the generated source includes, it cannot be linked with. */
static inline bool addition_is_linked(const struct host_details *details,
                                      const struct addition *addition, enum inclusion inclusion) {
  return inclusion == INCLUDES_HEADERS || !details->link || addition->compilation != details->model;
}

/* ---- sources.c */

/* Whether the object defines, or needs, a symbol that is in a list as in roles/names.h. */
bool object_defines(const char *object, const char *patterns);
bool object_needs(const char *object, const char *patterns);

/* Its role, as the pass saw it if the tests ran it. */
enum role source_role(const struct export_options *options, const struct compilation *compilation);

/* Whether it is test code that the project wrote, and not an export. */
bool source_is_test(const struct export_options *options, const struct compilation *compilation);

/* Fills in the host's headers, and what becomes of the other sources of its program. */
void host_read_sources(struct host *host);

/* ---- driver.c */

/* Sets the model and the link that suit the driver best, if there are any. */
void host_choose_model(struct host_details *details);

/* Fills in what the driver needs beyond those. */
struct refusal host_add_needs(struct host *host);

/* ---- build.c */

/* Whether its program has any C++ in it. */
bool host_links_cxx(const struct host *host);

/* Compiles a source with the host's flags, and with one more unless that is null. */
bool host_compile(const struct host *host, const char *source, const char *flag, const char *object,
                  struct bytes *log);
