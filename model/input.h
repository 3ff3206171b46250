/* An input is anything that a test feeds to the code under test: a file, standard input, an
 * argument, or a literal or number in its source. A candidate is a changed version of its bytes. */
#pragma once

#include "model/invocation.h"

/* How reports say where an input comes from. */
enum origin_form {
  ORIGIN_PATH,             /* "tests/data/a.png" */
  ORIGIN_STANDARD_INPUT,   /* "standard input" */
  ORIGIN_POSITION,         /* "argument 2" */
  ORIGIN_LINE,             /* "tests/io.c:40" */
  ORIGIN_PUBLIC_FUNCTIONS, /* "the public functions" */
};

/* A row of protocol/input_kinds.def. Code asks for a property, never which kind it has. */
struct input_kind {
  const char *name; /* as stored with cases */
  enum origin_form origin;
  bool is_stream;   /* the kernel delivers it, and it keeps its origin when its content is edited */
  bool has_path;    /* the test opens it by name */
  bool is_argument; /* it is a word of the command line */
  bool in_source;   /* it is written in the test's source */
  bool is_number;   /* it is one number, so other inputs' bytes are of no use to it */
  bool is_sequence; /* it is a sequence of calls, of the functions in its invocation's `api` */
};

/* The sizes and bytes that a candidate may have. */
struct input_format {
  bool grows, shrinks;
  bool is_terminated;    /* a zero element follows the bytes, and is no part of them */
  bool ends_at_zero;     /* only that terminator gives the length, so no element may be zero */
  uint8_t element_size;  /* the size is always a multiple of it */
  uint32_t storage_size; /* of the array that it must stay within; 0 if there is none */
  uint32_t max_size;     /* the most that a test process can be handed */
};

/* Bytes of the original that every candidate must still hold, such as a path within the text. */
struct pin {
  uint32_t offset, size;
};

struct input {
  const struct invocation *invocation;
  const struct input_kind *kind;
  uint64_t key;  /* the runtime's name for it, from its content */
  uint64_t id;   /* from the test and the key; unique, and the same in every run */
  uint64_t rank; /* orders inputs by their tests, and then as a test reaches them */
  char *file;    /* the file that it is, or the source that it is in; otherwise "" */
  uint32_t line; /* in that source; for an argument, its position */
  char *origin;  /* those two as reports show them */
  struct bytes original;
  struct input_format format;
  VEC(struct pin) pins; /* in order */
};

/* The origin of an input with that kind, file and line. The caller frees it. */
char *input_describe_origin(const struct input_kind *kind, const char *file, uint32_t line);

/* Whether its original has a zero byte, which no text has. A sequence is not binary. */
bool input_is_binary(const struct input *input);

/* The sizes of the candidates that the search makes. */
size_t input_min_size(const struct input *input);
size_t input_max_size(const struct input *input);

/* In a trace, a candidate is followed by zero bytes that the solver may change to ask for a longer
 * text. The tail is all of them; the spare bytes are the tail less the terminator. */
size_t input_tail_size(const struct input *input);
size_t input_spare_size(const struct input *input);

/* Cuts or pads a candidate to fit the input's format. False if it has lost a pin. */
bool input_fit(const struct input *input, struct bytes *candidate);

/* Sets the bytes of `mask` at which a fitting candidate holds the pins. */
void input_mark_pins(const struct input *input, const struct bytes *candidate, uint8_t *mask);

/* Equal for two inputs if each can take the other's candidates, pins aside. */
uint64_t input_hash_format(const struct input *input, uint64_t seed);

/* Less than, equal to or greater than 0, as for qsort. */
int input_compare_ranks(const struct input *a, const struct input *b);

void input_free(struct input *input);
