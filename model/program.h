/* A program is the calls from test code into the library, in order, as syzkaller has the word. It
 * says what a test did; model/observation.h says what came of it. A run of a test is lifted to a
 * program in engine/execute/lift.c. Triage reads programs, and export prints them. */
#pragma once

#include "model/memory.h"
#include "model/type.h"

enum value_kind {
  VALUE_UNTYPED, /* a machine word: no type was looked up, or it has none that can be told */
  VALUE_NUMBER,
  VALUE_ENUMERATOR, /* of an enum type; `name` is null if the enum declares no such value */
  VALUE_STRUCT,     /* a small struct or a string_view, whose bytes are `words` */
  /* The rest are addresses: pointers, references, and objects that are passed by address. */
  VALUE_NULL,
  VALUE_SENTINEL, /* a small number as a pointer, such as (void *)-1 */
  VALUE_STREAM,   /* stdin, stdout or stderr, as `name` says */
  VALUE_CALLBACK,
  VALUE_BYTES,   /* into text or other bytes of the test's */
  VALUE_OBJECT,  /* into any other object of the test's, or a global variable */
  VALUE_RESULT,  /* into an object that an earlier call made */
  VALUE_UNKNOWN, /* into no object that was recorded */
};

/* An argument, or what a member of one holds. */
struct value {
  enum value_kind kind;
  const struct type *type;     /* as declared; null if it is untyped */
  uint64_t words[2];           /* only a struct uses the second; a float is a double's bits */
  const char *name;            /* of an enumerator or a stream */
  const struct object *object; /* that the address points into, or null */
};

/* A test function that is active during a call. */
struct test_frame {
  uint64_t address; /* at which it will go on; 0 if that is not known */
  uint32_t serial;  /* which no other start of a function has */
  bool is_case;     /* it is a test case, and not a helper */
};

struct call {
  uint32_t site;    /* a hash of its place in the test, the same in every variant */
  uint32_t callee;  /* a hash of the function's name; for an indirect call, the site */
  uint64_t caller;  /* the address that it returns to; 0 if the memory was not recorded */
  uint64_t pointer; /* for an indirect call, the function's address; otherwise 0 */
  size_t before;    /* the moment of the memory at which it starts */
  VEC(struct test_frame) frames; /* outermost first; empty if the memory was not recorded */
  /* All that it passes, with the types that the compiler gave them, where `arguments` at first lack
   * that: beyond the eighth, after a "...", and floats. Otherwise empty. */
  VEC(struct value) words;

  /* Null if no type was looked up or found. Each argument is then one machine word. */
  const struct function *function;
  VEC(struct value) arguments; /* a method's object is the first; a constructor's is not one */
  uint64_t result_address;     /* of the object constructed, or of a large result; or 0 */
  bool is_incomplete;          /* the recorded words do not match the function's parameters */
};

struct program {
  VEC(struct call) calls; /* of a long test, only the first few thousand */
  size_t call_count;      /* all of them */
  size_t input_call;      /* the index of the first call that is made after the input is changed */
  bool ends_with_index;   /* the last call has a constant argument that may be an index */
  bool ends_with_null;    /* it has a null pointer where the unchanged run had none */
  struct memory memory;   /* empty unless the run wrote a call trace */
};

/* What a word is when it is read as a number of this type. */
struct value value_of_number(const struct type *type, uint64_t word);

/* What an address is at the memory's present moment. `type` is that of the pointer or reference,
 * or of the object itself if that is passed by address. */
struct value value_of_address(const struct memory *memory, const struct type *type,
                              uint64_t address);

/* The call with this number, counting from 1; or null if it was not made or not kept. */
const struct call *program_call(const struct program *program, size_t number);

void program_free(struct program *program);
