/* What a run in the checked flavour records, when asked, so that its calls can be written out as
 * source: each call from test code into the library, and the objects that those calls can reach.
 * A call's record and its return's each follow the records of all objects that have changed. */
#pragma once

#include "common/calls.h"

enum { DETAILS_MAX_BYTES = 16 << 20, DETAILS_MAX_OBJECTS = 2048, DETAILS_NAME_SIZE = 32 };

enum detail_kind {
  DETAIL_MODULE, /* a loaded file: `address` is its bias, and the payload its path */
  DETAIL_STREAM, /* a standard stream at `address`; the payload is its name */
  DETAIL_OBJECT, /* the payload is a detail_object, then the bytes at `address` */
  DETAIL_GONE,   /* the object at `address` is freed, or out of scope */
  DETAIL_INPUT,  /* the changed input is about to be used */
  DETAIL_CALL,   /* the payload is a detail_call; `address` is in the caller */
  DETAIL_RETURN, /* `address` is the result */
  DETAIL_UNWOUND /* the call threw, or left by longjmp */
};

struct detail {
  uint32_t kind;
  uint32_t size; /* of the payload that follows */
  uint64_t address;
};

enum storage { STORAGE_HEAP, STORAGE_STACK, STORAGE_GLOBAL };

struct detail_object {
  uint32_t storage;
  char name[DETAILS_NAME_SIZE];
};

struct detail_call {
  uint64_t target; /* 0 unless the call is indirect */
  uint32_t callee; /* as in a call_event */
  uint32_t argument_count;
  uint64_t arguments[CALLS_MAX_ARGUMENTS];
};

struct detail_log {
  uint32_t size;
  uint32_t overflowed; /* the run went on, and the log does not */
  uint8_t bytes[DETAILS_MAX_BYTES];
};
