/* A log of protocol/call_trace.h, read into calls and the objects that they touched. The story can
 * be wound to any moment, and each object then shows its bytes as they were. */
#pragma once

#include "protocol/call_trace.h"
#include "support/bytes.h"

struct object {
  uint64_t address, size;
  enum traced_storage storage;
  char name[CALL_TRACE_NAME_SIZE]; /* of its variable, or "" */
  bool made_by_library, freed_by_library;
  bool needed;          /* a call that is kept can reach it */
  const uint8_t *bytes; /* at this moment; null unless it lives */
};

enum step_end { STEP_UNFINISHED, STEP_RETURNED, STEP_UNWOUND };

struct step {
  struct traced_call call;
  uint64_t caller, result;
  enum step_end end;
  size_t before, after; /* moments */
  bool kept;
};

struct named_address {
  char *name;
  uint64_t address;
};

typedef VEC(struct named_address) named_addresses_t;

struct change {
  struct object *object;
  const uint8_t *from, *to;
};

struct story {
  struct bytes log;
  named_addresses_t modules, streams; /* the program is the first module */
  VEC(struct step) steps;
  size_t first; /* the first step that had the changed input; the count if there is none */
  VEC(struct object *) objects, live;
  VEC(struct change) changes;
  size_t moment; /* how many of the changes have happened */
};

/* The log may hold anything. */
struct story story_read(const struct call_trace *log);
void story_free(struct story *story);

void story_wind(struct story *story, size_t moment);

/* The live object that an address points into, or just past; or null. */
struct object *story_object_at(const struct story *story, uint64_t address);

/* The bytes at an address, if a live object has that many there; otherwise null. */
const uint8_t *story_bytes(const struct story *story, uint64_t address, uint64_t size);

/* Keeps `count` steps from the first on, the earlier ones that set up what those use, and the later
 * ones that carry on with what the library made. */
void story_keep(struct story *story, size_t count);
