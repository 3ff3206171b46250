/* The objects that a run has met, and the handles by which steps refer to them.
 *
 * A handle is a step's output. Several may name one object. We *own* an object if we have a
 * reference that we may give up; otherwise we *borrow* it, from another object or from the library
 * itself. Only a live handle to a live object is ever passed to a call. */
#pragma once

#include "protocol/sequence.h"
#include "runtime/sequence/heap.h"

/* A word that stays the same as long as an object lives. It shows the end of one in a pool. */
struct sentinel {
  const uintptr_t *address; /* null if there is none */
  uintptr_t value;
  block_t block;
};

struct known_object {
  uintptr_t address;
  block_t block; /* NO_BLOCK for a static one, which is never read */
  uint16_t type;
  uint8_t references; /* that we own */
  bool is_dead;
  bool is_storage;        /* it lies in the caller's storage */
  bool is_new;            /* a thunk made it with new */
  bool is_held;           /* it is borrowed, and another of our objects has been seen to reach it */
  bool is_lent;           /* an object was made from it, which may own it or only refer to it */
  bool is_shared;         /* another object has been seen to count a reference to it */
  bool has_failed;        /* see STEP_USES_FAILED */
  uint8_t met_in;         /* the latest call that was given it, or returned it as not const */
  struct sentinel table;  /* its pointer to its virtual table */
  struct sentinel viewed; /* the start of what it refers to within another object */
};

struct handle {
  struct known_object *object;
  uint16_t type;
  uint8_t step, output;
  bool is_const, is_dead;
};

extern struct handles {
  const struct driver *driver;
  struct handle *items;
  struct known_object *objects;
  uint32_t count, object_count;
} handles __asm__("__symsan_handles");

#define EACH_OBJECT(name)                                                                          \
  for (struct known_object * (name) = handles.objects;                                             \
       (name) < handles.objects + handles.object_count; (name)++)

/* Before heap_watch. */
void handles_prepare(const struct driver *driver) SHARED(handles_prepare);

/* Null unless that output is live, and can be passed as `type`. */
const struct handle *handles_find(unsigned step, unsigned output, uint16_t type)
    SHARED(handles_find);

/* The address to pass for it as `type`. */
uintptr_t handles_address(const struct handle *handle, uint16_t type) SHARED(handles_address);

/* Steps must come in order. */
void handles_add(struct handle handle) SHARED(handles_add);

/* The live object at this address that has this type, or a base or a derived one; or null. */
struct known_object *handles_object_at(uintptr_t address, uint16_t type) SHARED(handles_object_at);

/* A borrowed object. */
struct known_object *handles_add_object(uintptr_t address, uint16_t type)
    SHARED(handles_add_object);

/* These set the object's sentinels by what it is like now. */
void handles_set_table(struct known_object *object) SHARED(handles_set_table);
void handles_set_view(struct known_object *object) SHARED(handles_set_view);

/* Whether its block has been freed, or a sentinel has changed. */
bool handles_has_ended(const struct known_object *object) SHARED(handles_has_ended);
