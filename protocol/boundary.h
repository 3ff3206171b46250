/* What the boundary pass leaves in an object file, and the hooks that it calls. The descriptions
 * are constant, and are the same in every variant. */
#pragma once

#include "protocol/input.h"

#include <stdint.h>

/* An ELF note of this name says which functions of the object are library code: it holds the
 * hash_text of each name, with seed 0, and the keys of traits.h. Unlike a table of addresses, it
 * keeps no dead code alive. */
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
/* Just before that at a landing pad, except in the instrumented variant: its _Unwind_Exception. */
void __symsan_thrown(const void *exception);
/* The test is about to abort, as when an assertion has failed. */
void __symsan_give_up(void);

/* Calls. */

enum result_type { RETURNS_NOTHING, RETURNS_UNSIGNED, RETURNS_SIGNED, RETURNS_DOUBLE };

/* What a call does to its first argument, by the callee's name. */
enum object_role { OBJECT_IS_USED, OBJECT_IS_INITIALISED, OBJECT_IS_RELEASED };

struct call_site {
  uint64_t callee; /* its name hash, or CALLEE_IS_* */
  uint32_t id;
  uint32_t short_callee; /* as a call_event has it */
  uint8_t argument_count;
  uint8_t pointers; /* a bit for each argument that is one */
  uint8_t result_type;
  uint8_t constant_index; /* as in struct call_summary */
  uint8_t is_only_shown;  /* the test does no more with the result than print it */
  uint8_t object_role;
  uint32_t named_callee; /* as short_callee, but it tells destructors apart; 0 if it is indirect */
};

/* What __symsan_call returns. */
enum crossing { CROSSING_NONE, CROSSING_CALL, CROSSING_FROM_CALLBACK };

/* The arguments follow, 64 bits each; and then, for OBJECT_IS_RELEASED, the callee's address or 0.
 * `target` is null unless the call is indirect. */
uint32_t __symsan_call(const struct call_site *site, const void *target, ...);
/* Just before that, in the sanitizer variant, if it does not get all that a call passes: more than
 * eight arguments, a variadic function's, or floats. `kinds` has a word_kind for each that follows.
 */
void __symsan_words(const struct call_site *site, const char *kinds, ...);
/* Takes what __symsan_call returned. */
void __symsan_return(uint32_t crossing, uint64_t result);
/* Just before that, except in the instrumented variant, for a struct that comes in registers. */
void __symsan_result_words(uint32_t crossing, uint64_t first, uint64_t second);
/* This is about to be the format of printf or its kin. */
void __symsan_format(const char *text);

/* Variadic calls. Their text says which arguments are read, so a changed one may read others. */

enum variadic_type {
  VARIADIC_INT,
  VARIADIC_LONG,
  VARIADIC_DOUBLE,
  VARIADIC_TEXT, /* a string constant; as it is read, a pointer to const char */
  VARIADIC_NULL,
  VARIADIC_POINTER,
  VARIADIC_OTHER,
};

struct variadic_call {
  uint64_t callee;      /* as in a call_site; a test function of the unit is CALLEE_IS_LIBRARY */
  const uint8_t *types; /* of the arguments after the fixed ones */
  uint32_t count;
  uint32_t id;
};

/* These two surround a call in test code, and the second takes what the first returned. `text` is
 * the last pointer among the fixed arguments, or null. */
uint32_t __symsan_variadic_call(const struct variadic_call *call, const void *target,
                                const char *text);
void __symsan_variadic_return(uint32_t followed);
/* At the entry of every variadic function, and after each va_start in it, which takes the result.
 */
uint32_t __symsan_variadic_enter(void);
void __symsan_va_start(uint32_t followed, const void *list);
/* Before a va_arg, which has this id. It reads an integer register unless `is_float`. */
void __symsan_va_arg(const void *list, uint32_t id, uint32_t type, uint32_t is_float);
/* The list is about to be passed to a function that is named like vprintf. */
void __symsan_va_pass(const void *list, uint64_t callee);

/* Literals and constants. */

enum literal_flag {
  LITERAL_KEEPS_ADDRESS = 1, /* the candidate overwrites it, and gets no block of its own */
  LITERAL_UNBOUNDED = 2,     /* the library is not told its size, so the test must get that right */
  LITERAL_BARE = 4,          /* if `callee` is library code, it needs no terminator */
  LITERAL_FOR_CALLEE = 8,    /* unless `callee` is library code, it is no input */
  LITERAL_NO_INPUT = 16,     /* its refusal says why it is no input, and not why it is skipped */
  LITERAL_FOR_CALLER = 32,   /* it is returned, and is an input only if the library gets it */
  LITERAL_FOR_MOCK = 64,     /* it is queued for the mock whose name has the hash `callee` */
};

struct literal {
  uint64_t key;
  uint64_t callee;   /* a name hash, or CALLEE_IS_* */
  const void *bytes; /* as in the source, with the terminator if it has one */
  const char *file, *function;
  const char *refusal; /* why it must not be changed, or null */
  /* Keys of TRAIT_NO_LENGTH that end with 0, or null. For a text they are the parameters that are
   * taken to get its length; for a number, the one that gets it and is the cause of its refusal. */
  const uint64_t *length_keys;
  uint8_t *announced; /* set by the runtime at the first use */
  uint32_t size;      /* without the terminator */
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
 * results of hooks. `key` is the one of the literal's `length_keys` that this is for, or 0. */
const uint64_t *__symsan_length(const struct literal *literal, uint64_t original, uint32_t unit,
                                uint32_t extra, uint64_t key);

/* Mocks. */

/* A mock has taken `value` from its queue. Returns the address of a copy, which has the input's
 * labels if that is where it came from. */
const uint64_t *__symsan_mocked(uint64_t mock, uint64_t value);
/* Before and after a framework's check, which does not return if it fails. */
void __symsan_mock_check(uint32_t begins);

/* Tables of cases. */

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
