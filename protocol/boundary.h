/* What the boundary pass leaves in an object file, and the hooks that it calls. The descriptions
 * are constant, and are the same in every variant. */
#pragma once

#include "protocol/input.h"

#include <stdint.h>

/* An ELF note of this name says which functions of the object are library code: it holds the
 * hash_text of each name, with seed 0. Unlike a table of addresses, it keeps no dead code alive. */
#define LIBRARY_NOTE "SymSanL"

/* In place of a callee's name hash. */
enum { CALLEE_IS_LIBRARY, CALLEE_IS_INDIRECT, CALLEE_IS_OTHER };

/* Test functions. `frame` is the address of the return address, so an outer frame's is higher. */

enum frame_kind {
  FRAME_HELPER,
  FRAME_CASE,
  FRAME_REGISTERED_CASE, /* one that a framework calls, perhaps after a fixture */
};

uintptr_t __symsan_enter(uintptr_t frame, uint32_t kind);
/* Takes what __symsan_enter returned. */
void __symsan_leave(uintptr_t frame, uintptr_t outer);
/* Control has come here by an exception, or perhaps by longjmp. */
void __symsan_land(void);
/* The test is about to abort, as when an assertion has failed. */
void __symsan_give_up(void);

/* Calls. */

enum result_type { RETURNS_NOTHING, RETURNS_UNSIGNED, RETURNS_SIGNED, RETURNS_DOUBLE };

struct call_site {
  uint64_t callee; /* its name hash, or CALLEE_IS_* */
  uint32_t id;
  uint32_t short_callee; /* as a call_event has it */
  uint8_t argument_count;
  uint8_t pointers; /* a bit for each argument that is one */
  uint8_t result_type;
  uint8_t constant_index; /* as in struct call_summary */
};

/* The arguments follow, 64 bits each. `target` is null unless the call is indirect. */
uint32_t __symsan_call(const struct call_site *site, const void *target, ...);
/* Takes what __symsan_call returned. */
void __symsan_return(uint32_t crossing, uint64_t result);
/* This is about to be the format of a variadic function. */
void __symsan_format(const char *text);

/* Literals and constants. */

enum literal_flag {
  LITERAL_KEEPS_ADDRESS = 1, /* the candidate overwrites it, and gets no block of its own */
  LITERAL_UNBOUNDED = 2,     /* the library is not told its size, so the test must get that right */
  LITERAL_BARE = 4,          /* if `callee` is library code, it needs no terminator */
  LITERAL_FOR_CALLEE = 8,    /* unless `callee` is library code, it is no input */
};

struct literal {
  uint64_t key;
  uint64_t callee;   /* a name hash, or CALLEE_IS_* */
  const void *bytes; /* as in the source, with the terminator if it has one */
  const char *file, *function;
  const char *refusal; /* why it must not be changed, or null */
  uint8_t *announced;  /* set by the runtime at the first use */
  uint32_t size;       /* without the terminator */
  uint32_t line;
  uint32_t min_storage; /* a shorter text is padded with zeros to this many bytes */
  uint32_t flags;
  struct input_shape shape;
};

/* Returns the address to use for the literal at `address`, which in a run may be the candidate's.
 * The first use announces the input to the engine. */
void *__symsan_use(const struct literal *literal, void *address);
/* The local array at `address` has just been initialised, perhaps not for the first time. */
void __symsan_refill(const struct literal *literal, void *address);
/* Returns the address of a length that is `original` in the source, and in a run is the candidate's
 * size / `unit` + `extra`. It is a pointer because labels pass through memory, and not through the
 * results of hooks. */
const uint64_t *__symsan_length(const struct literal *literal, uint64_t original, uint32_t unit,
                                uint32_t extra);

/* An input in a table. The field points to it, unless it is LITERAL_KEEPS_ADDRESS. */
struct table_field {
  struct literal literal;
  uint32_t offset;
  uint32_t length_offset; /* of the field that holds its length */
  uint32_t length_size;   /* 0 if there is none */
  uint32_t length_unit, length_extra;
};

struct case_table {
  char **base;                      /* where the table's address is kept; a local one moves */
  const struct table_field *fields; /* in order of offset */
  uint32_t field_count;
  uint32_t row_size;
};

/* The local table at `base` has just been initialised. */
void __symsan_table(const struct case_table *table, char *base);
/* The row that holds `address` is about to be read; with null, any row may be. */
void __symsan_row(const struct case_table *table, const char *address);
