/* Loads a library of the coverage variant, and calls its `run`. That calls `check` after each of
 * its cases, which compares what the case is said to reach with what it should be.
 * Or it calls one function with two numbers, and prints what each mutant that this meets makes of
 * it. */
#include "engine/export/conditions.h"
#include "engine/export/goals.h"
#include "engine/export/mutants/wording.h"
#include "protocol/fork_server.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

static struct module *module;
static struct sites *sites;
static int checks, failures;

__attribute__((visibility("default"))) void __symsan_register(struct module *registered) {
  module = registered;
}

static void add_module(void) {
  struct module_header header = {module->id, module->site_count, module->counter_count,
                                 module->names_size};
  struct bytes description = bytes_copy(&header, sizeof header);
  bytes_append(&description, module->sites, module->site_count * sizeof *module->sites);
  bytes_append(&description, module->names, module->names_size);
  sites_add(sites, &description);
  bytes_free(&description);
}

static void say(uint32_t site, struct bytes *said) {
  struct condition condition = condition_of_site(sites, site);
  bytes_printf(said, "%s%s (%s)", said->size ? "; " : "", condition.clause ? condition.clause : "-",
               condition.words ? condition.words : "-");
  condition_free(&condition);
}

static void check(const char *call, int of_boundaries, const char *expected) {
  struct bytes said = {0};
  for (uint32_t i = 0; !of_boundaries && i < module->counter_count; i++)
    if (module->counters[i] && module->sites[i].kind == SITE_DIRECTION &&
        module->sites[i].role == ROLE_LIBRARY)
      say(i, &said);
  uint32_t first_switch = module->site_count - module->switch_count;
  for (uint32_t i = 0; of_boundaries && i < module->switch_count; i++)
    if (module->met[i] && module->sites[first_switch + i].kind == SITE_BOUNDARY)
      say(first_switch + i, &said);
  memset(module->counters, 0, module->counter_count * sizeof *module->counters);
  memset(module->met, 0, module->switch_count);
  checks++;
  if (strcmp(bytes_text(&said), expected) != 0) {
    failures++;
    printf("%s\n  said   %s\n  wanted %s\n", call, bytes_text(&said), expected);
  }
  bytes_free(&said);
}

static void try_mutants(int (*function)(int, int), int a, int b) {
  printf("%d\n", function(a, b));
  uint8_t *met = xmemdup(module->met, module->switch_count);
  for (uint32_t i = 0; i < module->switch_count; i++) {
    uint32_t site = module->site_count - module->switch_count + i;
    if (!met[i] || !kill_key(sites, site)) continue;
    struct condition wording = mutant_wording(sites, site, "f");
    module->switches[i] = 1;
    printf("%d checks %s\n", function(a, b), wording.clause);
    module->switches[i] = 0;
    condition_free(&wording);
  }
  free(met);
}

int main(int argc, char **argv) {
  void *library = argc == 2 || argc == 5 ? dlopen(argv[1], RTLD_NOW) : NULL;
  void *function = library ? dlsym(library, argc == 2 ? "run" : argv[2]) : NULL;
  if (!function || !module) die("usage: say-conditions LIBRARY [FUNCTION A B]; %s", dlerror());
  sites = sites_create();
  add_module();
  if (argc == 2)
    ((void (*)(__typeof__(check) *))function)(check);
  else
    try_mutants(function, (int)strtol(argv[3], NULL, 10), (int)strtol(argv[4], NULL, 10));
  sites_destroy(sites);
  return failures || (argc == 2 && !checks);
}
