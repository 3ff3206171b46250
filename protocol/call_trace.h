/* The call trace: a log of each call from test code into the library, with the contents of all
 * objects that the call can reach. A run of the sanitizer variant writes it when asked to, and
 * engine/execute/lift.c turns it into a program that can be printed as a test.
 *
 * The log is a series of records. The objects that have changed are logged just before each call
 * and each return. */
#pragma once

#include "protocol/calls.h"

enum {
  CALL_TRACE_MAX_BYTES = 16 << 20,
  CALL_TRACE_MAX_OBJECTS = 2048,
  CALL_TRACE_MAX_FRAMES = 16,
  CALL_TRACE_MAX_WORDS = 64,
  CALL_TRACE_NAME_SIZE = 32,
};

enum call_record_kind {
  TRACED_MODULE, /* a loaded file: `address` is its load bias, and the payload its path */
  TRACED_STREAM, /* a standard stream at `address`; the payload is its name */
  TRACED_OBJECT, /* the payload is a traced_object, then the bytes at `address` */
  TRACED_GONE,   /* the object at `address` is freed, or out of scope */
  TRACED_INPUT,  /* the changed input is about to be used */
  TRACED_CALL,   /* the payload is a traced_call; `address` is in the caller */
  TRACED_RETURN, /* `address` is the result, and the payload its result_kind, in 32 bits */
  /* These follow a TRACED_CALL, and say more of it. */
  TRACED_FRAMES, /* the payload is a traced_frame for each active test function, outermost first */
  TRACED_WORDS,  /* the payload is a traced_word for each argument; see __symsan_words */
};

struct call_record {
  uint32_t kind;
  uint32_t size; /* of the payload that follows */
  uint64_t address;
};

enum traced_storage { TRACED_ON_HEAP, TRACED_ON_STACK, TRACED_GLOBAL };

struct traced_object {
  uint32_t storage;
  char name[CALL_TRACE_NAME_SIZE]; /* of its variable, or "" */
};

struct traced_call {
  uint64_t target;         /* the function's address if the call is indirect; otherwise 0 */
  struct call_event event; /* with no result yet */
};

struct traced_frame {
  uint64_t address; /* at which the function will go on; 0 if that is not known */
  uint32_t serial;  /* which no other start of a function has */
  uint32_t is_case; /* it is a test case, and not a helper */
};

/* The letters that stand for the types of arguments. Both floating kinds have a double's bits. */
enum word_kind {
  WORD_INT = 'i',
  WORD_LONG = 'l',
  WORD_FLOAT = 'f',
  WORD_DOUBLE = 'd',
  WORD_POINTER = 'p',
  WORD_OTHER = 'o',
};

struct traced_word {
  uint64_t kind, bits;
};

struct call_trace {
  uint32_t size;
  uint32_t overflowed; /* the log filled up before the run ended */
  uint8_t bytes[CALL_TRACE_MAX_BYTES];
};
