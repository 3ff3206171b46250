/* Relations that tests assert, such as decode(encode(s)) == s, and exceptions of the standard
 * library that escape. The pass describes both, and the runtime notes the first that a run breaks
 * or lets out in call_summary.breach. A run that is *examined* also fills in a property_log. */
#pragma once

#include <stdint.h>

enum relation_kind {
  RELATION_ROUND_TRIP,
  RELATION_COPY,
  RELATION_TWO_WAYS,
  RELATION_SYMMETRY,
  RELATION_UNKNOWN, /* both sides come from the same data, but nothing says why they are equal */
  RELATION_COUNT
};

enum relation_flag {
  RELATION_WITH_INPUT = 1,  /* one side is the test's own data, which no call has touched */
  RELATION_WITH_NUMBER = 2, /* a call gets a constant that may be a size */
  RELATION_RESPELLS = 4,    /* one side is a literal, so the candidate takes its place there too */
};

/* An equality that a test asserts, at the line where it names both sides. */
struct relation {
  uint32_t id;         /* a hash that is the same in every variant; 0 ends a list */
  uint32_t comparison; /* the id of the one that decides it, perhaps in a helper */
  uint64_t callees[2]; /* as in a call_site; it counts only if both are library code */
  const char *file, *function;
  uint32_t line;
  uint32_t room; /* the size of the test's smallest buffer that a call fills, or 0 */
  uint8_t kind, flags;
};

/* What the value and the size that stand for one side of a comparison mean. */
enum side_form {
  SIDE_NUMBER,
  SIDE_TEXT,          /* it ends at a zero, or at the size */
  SIDE_BYTES,         /* exactly that many */
  SIDE_STRING,        /* the address of libstdc++'s std::string */
  SIDE_LIBCXX_STRING, /* and of libc++'s */
  SIDE_OBJECT,        /* any other address; the size is 0 if it is not known */
};

enum equality {
  EQUAL_BY_VALUE, /* the runtime compares the sides itself */
  EQUAL_IF_ZERO,  /* the rest are for a function's result */
  EQUAL_IF_NONZERO,
  EQUAL_AS_UNCHANGED, /* its name does not tell, so it is whichever the unchanged run gave */
};

/* The id of every comparison within a test framework's templates. */
enum { COMPARISON_OF_FRAMEWORK = 1 };

struct compare_site {
  const struct relation *relation; /* null if only a caller can know what the sides are */
  uint32_t id;
  uint8_t forms[2];
  uint8_t equality;
  uint8_t has_fixed_size; /* the size is a constant, which fits only the unchanged input */
};

/* Before a comparison. Unless it is EQUAL_BY_VALUE, __symsan_compared follows with its result. */
void __symsan_compare(const struct compare_site *comparison, uint64_t left, uint64_t left_size,
                      uint64_t right, uint64_t right_size);
void __symsan_compared(uint64_t result);
/* Before a call of a helper or a framework that decides this list; and with null after it. */
void __symsan_assert(const struct relation *relations);
/* The next call gives one side of a symmetry, so another kind of result is no failure. */
void __symsan_mirror(void);

/* A call from the library of a standard function that throws at bad input, such as std::stoi. */
struct throw_site {
  const char *file, *function, *callee;
  uint32_t line;
  uint32_t id; /* as for a relation */
};

/* A thread's variable, which points to the throw_site while that call is under way. An exception
 * leaves it set, until the library catches that. */
#define THROW_SITE_VARIABLE "__symsan_throw_site"

enum { PROPERTY_NAME_BYTES = 1024, SIDE_SHOWN_BYTES = 4096 };

enum property_state { PROPERTY_NOT_REACHED, PROPERTY_HELD, PROPERTY_BROKEN, PROPERTY_THREW };

struct side_value {
  uint64_t hash; /* of all of it */
  uint32_t size; /* of `shown` */
  uint8_t is_text, is_number;
  uint8_t is_blank; /* it is empty, 0 or -1, as the result of a call that fails may be */
  char shown[SIDE_SHOWN_BYTES]; /* a text's first bytes; anything else as people write it */
};

struct property_log {
  /* What the engine asks for. */
  uint32_t examines;
  uint32_t wanted;     /* the id of a relation or a throw site; 0 for the first that breaks */
  uint32_t occurrence; /* how often it is decided before the time that counts, if it never breaks */

  /* The answer. The run ends with the breach. */
  uint32_t state;
  uint32_t id, decided; /* `decided` counts the earlier times */
  uint32_t line, room;
  uint8_t kind, flags;
  uint8_t sides_share; /* both lead to one block of memory */
  uint8_t has_nan;     /* one holds a NaN or an infinity */
  char file[PROPERTY_NAME_BYTES], function[PROPERTY_NAME_BYTES], callee[PROPERTY_NAME_BYTES];
  struct side_value sides[2];
};
