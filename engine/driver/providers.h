/* Chooses what a driver is linked with. A provider is a shared library, a member of an archive, or
 * the object of one compilation. What the tests link comes first, then the project's other
 * libraries and objects. Test code comes last: for a library that is compiled into a test, and for
 * the stubs of functions that the library leaves to its user. */
#pragma once

#include "engine/api/api.h"
#include "engine/debuginfo/sites.h"
#include "engine/driver/built.h"

struct providers;

/* `sites` are those of the programs that the tests ran. They tell which of a test's functions are
 * the library's. */
struct providers *providers_list(const struct built *built, const struct sites *sites);
void providers_destroy(struct providers *providers);

/* Chooses providers for the API's functions. It marks those that have none as UNCALLABLE_UNDEFINED,
 * and removes those that are not the library's. */
void providers_choose(struct providers *providers, struct api *api);

/* Chooses those that the tests link, for the symbols that an object needs. */
void providers_serve(struct providers *providers, const char *object);

/* Chooses any that define symbols which the linker missed. False if there is none. */
bool providers_resolve(struct providers *providers, const strings_t *missing);

/* Gives up the chosen ones that need a missing symbol, and adds their own to the list. */
void providers_give_up(struct providers *providers, strings_t *missing);

struct link_part {
  const char *path;                      /* null if the source has to be compiled again */
  const struct compilation *compilation; /* that made it, or a member of it; or null */
};

struct link_plan {
  VEC(struct link_part) parts;
  strings_t externals; /* other libraries, and options */
};

/* Of those chosen so far. */
struct link_plan providers_plan(const struct providers *providers);
void link_plan_free(struct link_plan *plan);

/* The paths of the programs that have libFuzzer's entry point, and that no test ran. */
strings_t providers_idle_fuzz_targets(const struct providers *providers);
