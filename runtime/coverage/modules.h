/* The instrumented modules of this process, and their coverage counters: a run's cost, the sites
 * that it hit, and whether any of that is new. */
#pragma once

#include "protocol/fork_server.h"
#include "protocol/module.h"

#include <sys/uio.h>

/* Until this is called, a function with a loop runs its body without switches, and meets no mutant
 * or boundary. */
void modules_use_switches(void);

/* From now on, modules are listed, and shown to `announce` as they register. Until then the runtime
 * takes no notice of them. */
void modules_enable(void (*announce)(struct module *module));

/* Has `refuse` called for a module that another release compiled, and that is otherwise ignored. */
void modules_refuse_old(void (*refuse)(void));

const struct module *modules_first(void);

/* The module as the engine reads it. The parts point into `header`. */
enum { MODULE_PARTS = 3 };
void module_describe(const struct module *module, struct module_header *header,
                     struct iovec parts[MODULE_PARTS]);

void modules_zero_counters(void);
/* Switches on the mutant or boundary with this site, if this process has it. */
void modules_switch_on(uint32_t site);
uint64_t modules_cost(void);

/* Sets the result's `arrived` and `novel`, and either updates `seen` or lists the hits, with the
 * boundaries and mutants. `aim` is the site that the run was meant to reach. */
void modules_collect(struct control *control, bool list_hits, uint32_t aim,
                     struct run_result *result);

/* Lists as hits the sites that were passed more often than this. */
void modules_list_hot(struct control *control, uint64_t floor);

void modules_dump_coverage(void);
