/* The objects that a test's calls can reach, and how their bytes change from call to call. A moment
 * is a number of changes. After memory_seek, each object shows its bytes as they were then. */
#pragma once

#include "support/bytes.h"

enum storage { STORAGE_HEAP, STORAGE_STACK, STORAGE_GLOBAL };

/* A variable or an allocated block. */
struct object {
  uint64_t address, size;
  enum storage storage;
  char *name; /* of its variable, or "" */
  bool made_by_library, freed_by_library;
  size_t made_by;       /* the index of the call that made it, if the library did */
  const uint8_t *bytes; /* at the present moment; null unless it is alive */
};

struct memory_change {
  struct object *object;
  uint8_t *from, *to; /* the change owns `to`, which is null if the object dies */
};

struct named_address {
  char *name;
  uint64_t address;
};

typedef VEC(struct named_address) named_addresses_t;

/* All zero is an empty one. */
struct memory {
  named_addresses_t modules; /* the path and load bias of each loaded file, the executable first */
  named_addresses_t streams; /* stdin, stdout and stderr */
  VEC(struct object *) objects, live;
  VEC(struct memory_change) changes;
  size_t moment;
};

/* Adds an object that is not alive until its first change. The name is copied. */
struct object *memory_add_object(struct memory *memory, struct object object);

/* Adds a change after the last, at which the memory must be. Null bytes end the object's life. */
void memory_change(struct memory *memory, struct object *object, const uint8_t *bytes);

void memory_seek(struct memory *memory, size_t moment);

/* The live object that an address points into, or just past; or null. */
struct object *memory_object_at(const struct memory *memory, uint64_t address);

/* The bytes at an address, if a live object has that many there; otherwise null. */
const uint8_t *memory_bytes(const struct memory *memory, uint64_t address, uint64_t size);

/* The name of the standard stream at this address, or null. */
const char *memory_stream_at(const struct memory *memory, uint64_t address);

void memory_free(struct memory *memory);
