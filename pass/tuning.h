/* The tuning values of the compiler pass. */
#pragma once

/* Pass: guessing which numbers in test code are lengths and indices. */
enum {
  /* A smaller number often equals a literal's length by chance, being a flag or an index. */
  PASS_MIN_SURE_LENGTH = 4,
  /* A smaller number after a buffer is as likely to be an index as the buffer's capacity. */
  PASS_MIN_CAPACITY = 8,
  /* Larger constants are taken for flags or magic numbers, and not for indices or lengths. */
  PASS_MAX_INDEX = 1 << 16,
  PASS_MAX_LENGTH = 1 << 24,
  /* A length is usually kept next to its pointer. These bound the search for it: in columns of a
   * table, in instructions around a store, and in bytes between two members of a struct. */
  PASS_LENGTH_COLUMN_DISTANCE = 4,
  PASS_LENGTH_STORE_DISTANCE = 12,
  PASS_LENGTH_MEMBER_BYTES = 16,
  /* How far the operands of an argument, of a computed length and of a chain of assignments are
   * followed. The limits bound compile time, and end cycles such as `int x = x;`. */
  PASS_ARGUMENT_DEPTH = 6,
  PASS_LENGTH_DEPTH = 4,
  PASS_RESOLVE_STEPS = 16,
};

/* Pass: loops that keep their coverage counts in registers. */
enum {
  /* In a larger loop, increments in memory are a small part of the work. At most 32 blocks, since
   * sets of them are bit masks. */
  PASS_LOOP_BLOCKS = 12,
  PASS_LOOP_INSTRUCTIONS = 48,
  /* Each count takes a register from the loop's own code. */
  PASS_LOOP_VARIABLES = 5,
  /* The branch weight that moves a block that only counts out of the loop's straight path. */
  PASS_LOOP_LIKELY_WEIGHT = 16,
};

/* Pass: traced bodies. */
enum {
  /* A segment keeps the operands of all its hooks alive until it ends, so it is kept short. */
  PASS_HOOKS_PER_SEGMENT = 32,
  /* A smaller struct is unlikely to hold a buffer, so it is not registered for bounds queries. */
  PASS_MIN_BUFFER_STRUCT_BYTES = 32,
  /* The branch weight that lays a function out for untraced runs, which are nearly all runs. */
  PASS_UNTRACED_WEIGHT = 2000,
};
