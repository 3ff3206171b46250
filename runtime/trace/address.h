/* Addresses and sizes that depend on the input. A read from a table stays symbolic. Any other
 * access is concretized to the address that it had, after recording a query for leaving its
 * object. */
#pragma once

#include "runtime/trace/shadow.h"

bool address_init(void);

/* The term of `address`, given a label that differs from it by a constant. */
struct term address_term(const void *address, label_t at) SHARED(address_term);

/* The program read or wrote `size` bytes there. */
void address_access(struct term address, struct term size) SHARED(address_access);

/* The program read `loaded` there. Returns what that is for any input. */
struct term address_load(struct term address, struct term loaded) SHARED(address_load);

/* An access whose address and size have no label, to a block whose size may have one. */
void address_access_fixed(const void *address, size_t size) SHARED(address_access_fixed);

static inline void address_check_watched(const void *address, size_t size) {
  if (tracer.has_labelled_block && shadow_flag((const uint8_t *)address + size - 1))
    address_access_fixed(address, size);
}

/* For a hook, with the label that it was given. */
static inline void address_note_access(const void *address, label_t at, size_t size) {
  if (at)
    address_access(address_term(address, at), constant(size, 64));
  else
    address_check_watched(address, size);
}

/* The program asked for a block of this size; it is null if there was none. */
void address_allocate(const void *block, struct term size) SHARED(address_allocate);
