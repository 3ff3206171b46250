/* Addresses and sizes that depend on the input. A read from a table stays symbolic. Any other
 * access is pinned to the address that it had, after asking whether it could leave its object. */
#pragma once

#include "runtime/trace/term.h"

bool address_init(void);

/* The term of `address`, given a label that differs from it by a constant. */
struct term address_term(const void *address, label_t at) SHARED(address_term);

/* The program read or wrote `size` bytes there. */
void address_access(struct term address, struct term size) SHARED(address_access);

/* The program read `loaded` there. Returns what that is for any input. */
struct term address_load(struct term address, struct term loaded) SHARED(address_load);

/* The program asked for a block of this size. */
void address_allocate(struct term size) SHARED(address_allocate);
