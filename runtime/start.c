/* The runtime's start, before any code of the program runs. */
#include "common/module.h"
#include "runtime/export.h"

EXPORTED void __symsan_register(struct module *module) { (void)module; }
