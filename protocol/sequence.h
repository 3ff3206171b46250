/* A sequence is a program that symtest makes up: calls of the library's public functions, in order.
 * It is the one input of a *driver*, a program that the engine generates from the public headers.
 * The driver has a *thunk* for each function, and runtime/sequence/ interprets the sequence.
 *
 * A thunk takes *slots*, each one machine word. A parameter has one slot or several: a std::string
 * has its bytes and their length, and an options struct has a slot for each field.
 *
 * Sequences are stored as cases, so the layout of their bytes is released. Numbers in it are little
 * endian. Only the arguments' data is labelled, so the solver never changes the structure.
 *
 *   sequence  SEQUENCE_FORMAT in one byte, then the steps
 *   step      a step_header, then an argument for each slot
 *   argument  an argument_header, then its data */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
  SEQUENCE_FORMAT = 1,
  SEQUENCE_MAX_STEPS = 200,
  SEQUENCE_MAX_SLOTS = 64,
  SEQUENCE_MAX_DATA = UINT16_MAX,
  SEQUENCE_UNSIZED_BYTES = 1 << 17, /* of an output with no stated size */
  SEQUENCE_OPAQUE_BYTES = 1024,     /* of a SLOT_OPAQUE */
};

struct __attribute__((packed)) step_header {
  uint32_t function; /* a driver_function's id */
  uint8_t argument_count;
};

enum argument_form {
  ARGUMENT_NULL, /* a null pointer */
  ARGUMENT_DATA, /* made from the data, as the slot's kind says; for an object, fresh storage */
  /* An object that an earlier step made. For a const SLOT_TEXT, the text on the library's heap that
   * the latest call returned. The call may keep that pointer, so the sequence ends with it. */
  ARGUMENT_OBJECT,
  ARGUMENT_DIRECTORY, /* for a SLOT_PATH: an empty directory */
  ARGUMENT_NO_FILE,   /* for a SLOT_PATH: one in a directory that does not exist */
};

/* A step's outputs are its result, which is output 0, and what slot n is given or receives, which
 * is output n + 1. A step is passed over if an object that it needs is null, dead or unfit. */
struct __attribute__((packed)) argument_header {
  uint8_t form;
  uint8_t step, output; /* for ARGUMENT_OBJECT */
  uint16_t size;        /* of the data */
};

/* Each comment says what the argument's data holds, and what the thunk finds in the slot. */
enum slot_kind {
  SLOT_NUMBER, /* `size` bytes, padded with zeros; the same, at the start of the slot */
  SLOT_CHOICE, /* the same. The step is passed over unless it is one of `values`: an enum, a bool */
  SLOT_TEXT,  /* text that ends at its first zero, or at its end; a terminated block of that size */
  SLOT_ARRAY, /* elements of `size` bytes; a block of exactly the whole ones */
  SLOT_TEXTS, /* texts between zeros; an array of such blocks, with a null after the last */
  /* Two bytes, a count of elements of `size` bytes; a zeroed block of that many, to write to. */
  SLOT_BUFFER,
  /* Bytes; SEQUENCE_UNSIZED_BYTES that start with them, to read and write. */
  SLOT_UNSIZED,
  SLOT_LENGTH, /* nothing; how many elements slot `of` has, which comes earlier or later */
  /* Nothing; a zeroed block of `size` bytes. With SLOT_HOLDS_LENGTH it holds the length of slot
   * `of`. With a `type`, the pointer that the call leaves there is an output. */
  SLOT_OUT,
  SLOT_OBJECT,     /* nothing; an object's address, or fresh storage of `size` bytes */
  SLOT_STREAM,     /* a byte that is odd for writing, then content; a FILE * */
  SLOT_DESCRIPTOR, /* the same; a file descriptor */
  SLOT_PATH,       /* content; the path of a file that has it */
  SLOT_CALLBACK,   /* what stub number `of` hands back, through __symsan_feed; 1, or 0 for null */
  SLOT_PRESENCE,   /* nothing; 1, or 0 for null. For a pointer that the thunk itself makes */
  SLOT_OPAQUE,     /* nothing; a zeroed block, for a `void *` of unknown meaning */
  SLOT_KIND_COUNT
};

enum slot_flag {
  SLOT_NULLABLE = 1 << 0, /* it is a pointer, and so ARGUMENT_NULL can be tried */
  SLOT_CONST = 1 << 1,    /* the call cannot change what it points to */
  SLOT_SIGNED = 1 << 2,
  SLOT_FLOATING = 1 << 3,
  SLOT_HOLDS_LENGTH = 1 << 4,
  /* For an object. These are guesses from names and types, which watching the call may overrule. */
  SLOT_MAY_BE_FRESH = 1 << 5, /* the call may fill in the caller's storage, as an out parameter */
  SLOT_INITIALISES = 1 << 6,  /* it is meant to, and is never given anything else */
  SLOT_RELEASES = 1 << 7,     /* it ends the object, or the caller's reference to it */
  SLOT_DELETES = 1 << 8,      /* it is C++'s delete, only for what a thunk made with new */
  SLOT_MOVES = 1 << 9,        /* it takes the object by std::move, as for a unique_ptr */
  SLOT_UNUSUAL = 1 << 10, /* a field of a struct that may be state, where all but 0 is doubtful */
  SLOT_DEFAULTS_TO_NULL = 1 << 11, /* its default argument is null, so null is plainly legal */
};

enum { NO_TYPE = 0 }; /* the types of objects are numbered from 1 */

struct slot {
  uint8_t kind;
  uint8_t of;
  uint16_t flags;
  uint16_t type;
  uint16_t value_count;
  uint32_t size;
  const int64_t *values; /* for SLOT_CHOICE, the legal ones */
};

enum result_flag {
  RESULT_IS_CONST = 1 << 0,
  RESULT_IS_NEW = 1 << 1,     /* the thunk made it with new: a constructor's, or a class by value */
  RESULT_IS_STORAGE = 1 << 2, /* a C struct by value, which the thunk put in __symsan_storage */
  RESULT_IS_TEXT = 1 << 3,    /* a `char *` */
};

struct driver_function {
  uint32_t id; /* a hash of its name, its parameters' types and its slots' kinds */
  uint16_t result_type, result_flags;
  uint32_t slot_count;
  const struct slot *slots;
  /* Puts a result that is an object's address, or any other scalar, in `*result`. */
  void (*thunk)(const uint64_t *slots, uint64_t *result);
};

struct driver_type {
  uint32_t is_polymorphic; /* it starts with a pointer to its virtual table */
  uint32_t pointer_count;
  const uint32_t *pointers; /* the offsets of a complete type's pointers, outside unions */
};

/* An object of one type may be passed as another: a public base, direct or not. */
struct driver_cast {
  uint16_t from, to;
  void *(*apply)(void *object);
};

struct driver {
  const struct driver_function *functions; /* in the order of their ids */
  const struct driver_type *types;         /* the first stands for NO_TYPE */
  const struct driver_cast *casts;
  uint32_t function_count, type_count, cast_count;
  /* Calls the function's thunk, and returns 1 if that threw. Null where nothing can throw. A `try`
   * in every thunk would take long to compile. */
  int (*throws)(const struct driver_function *function, const uint64_t *slots, uint64_t *result);
};

#ifdef __cplusplus
extern "C" {
#endif
/* These are in libsymsan-sequence.a. The first is all that the driver's main does: it announces the
 * input, and in a run interprets the candidate. */
int __symsan_drive(const struct driver *driver);
/* A zeroed block that lasts to the end of the run, with room for a few more after it. */
void *__symsan_storage(size_t size);
/* Copies up to `size` of the bytes that are left for this stub, and returns how many. */
size_t __symsan_feed(uint32_t stub, void *buffer, size_t size);
#ifdef __cplusplus
}
#endif

/* What the interpreter tells the engine of a run. */

enum step_end { STEP_NOT_REACHED, STEP_PASSED_OVER, STEP_BEGUN, STEP_RETURNED, STEP_THREW };

/* Ways in which a step is not plainly legal. The run goes on, but a later fault proves nothing.
 * What is plainly illegal, such as making an object own itself, ends the run as OUTCOME_DROPPED. */
enum step_doubt {
  STEP_PASSES_NULL = 1 << 0,
  STEP_PASSES_OPAQUE = 1 << 1,  /* or a SLOT_UNUSUAL that is not 0 */
  STEP_FREES_BORROWED = 1 << 2, /* the call freed an argument that another object held */
  STEP_KEEPS_BORROWED = 1 << 3, /* the call stored or unlinked one */
  STEP_TAKES_DATA = 1 << 4,     /* the call freed a block that the interpreter made for data */
  STEP_READS_FRESH = 1 << 5,    /* it was given fresh storage, and is not meant to initialise it */
  STEP_OVERWRITES = 1 << 6,     /* it overwrote an object or made a cycle; a leak proves nothing */
  STEP_USES_FAILED = 1 << 7, /* an object's last call threw, or its making seems to have failed */
};

enum step_effect {
  STEP_CHANGES_OBJECT = 1 << 0, /* it changed its first object, or allocated something that stays */
  STEP_CLOSES_CYCLE = 1 << 1,   /* of objects whose references are counted */
};

struct sequence_log {
  uint32_t step_count;  /* that were reached */
  uint32_t live_blocks; /* the library's, after the last step, plus 1; or 0 if that is not known */
  struct {
    uint8_t end, doubts, effects;
    uint8_t is_after_failure; /* the failure of protocol/failures.h came in an earlier step */
    uint64_t result;
  } steps[SEQUENCE_MAX_STEPS];
};
