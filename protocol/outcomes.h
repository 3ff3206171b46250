/* The *outcome* of a call from test code is all that its caller can see of it: the result, what it
 * stored through its parameters, what it printed or threw. To compare two revisions, a run logs the
 * outcome of each call. The runtime knows no types, so the engine lists *observables*: for each
 * function, the values to read, with no address and no padding among them. */
#pragma once

#include "protocol/base.h"
#include "protocol/calls.h"

enum observable_kind {
  OBSERVE_INTEGER,  /* of `size` bytes, or of `bits` at `shift`; logged as 64 bits */
  OBSERVE_FLOATING, /* of `size` bytes; logged as a double */
  OBSERVE_PRESENCE, /* a pointer; only whether it is null is logged */
  OBSERVE_TEXT,     /* a pointer to a terminated text */
  OBSERVE_CHARS,    /* at most `count` characters, up to a terminator */
  OBSERVE_ARRAY,    /* `count` elements of `size` bytes */
  OBSERVE_STRING,   /* libstdc++'s std::string */
  OBSERVE_VIEW,     /* its std::string_view */
  OBSERVE_VECTOR,   /* its std::vector, of elements of `size` bytes */
  OBSERVE_STRINGS,  /* its vector of strings; logged with a zero after each */
};

enum observable_role {
  OBSERVED_ARGUMENT, /* read before the call, only to show it */
  OBSERVED_RESULT,
  OBSERVED_OUTPUT, /* what a parameter points to; the log says whether the call changed it */
};

/* A call's words are its arguments, and then the two that a result may take. */
enum { OBSERVED_RESULT_WORD = CALLS_MAX_ARGUMENTS, OBSERVED_WORDS = OBSERVED_RESULT_WORD + 2 };

struct observable {
  uint8_t kind, role;
  uint8_t word;
  uint8_t is_indirect; /* it lies at `offset` from the address in that word, and not in the word */
  uint8_t count_word;  /* plus 1; if it is not 0, that argument gives the count */
  uint8_t size, is_signed, shift, bits;
  uint8_t flag_offset; /* if it is not 0, the byte there says whether a std::optional has it */
  uint32_t offset, count;
};

enum {
  OBSERVED_FUNCTION_SLOTS = 1 << 15, /* a power of two */
  OBSERVABLES_MAX = 1 << 17,
  OBSERVABLES_PER_FUNCTION = 64,
  OUTCOME_VALUE_BYTES = 1 << 12, /* of a longer value, the rest is logged as a hash */
  OUTCOME_LOG_BYTES = 1 << 22,
  OUTCOME_CALLS_TO_NOTICE = 32, /* a test seldom makes more between a call and its check */
};

/* An index names the same observable in both revisions, though it may lie elsewhere. */
struct observable_table {
  struct observed_function {
    uint32_t callee; /* as in a call_event. This is a hash table, where 0 marks a free slot */
    uint32_t first, count;
    uint8_t words[REVISION_COUNT]; /* the least that a call must pass for its types to hold */
  } functions[OBSERVED_FUNCTION_SLOTS];
  struct observable observables[REVISION_COUNT][OBSERVABLES_MAX];
};

/* The slot that has the callee, or the free one where it belongs. */
static inline uint32_t observed_function_slot(const struct observable_table *table,
                                              uint32_t callee) {
  uint32_t slot = callee % OBSERVED_FUNCTION_SLOTS;
  while (table->functions[slot].callee && table->functions[slot].callee != callee)
    slot = (slot + 1) % OBSERVED_FUNCTION_SLOTS;
  return slot;
}

/* Each comment says what the record's subject is. */
enum outcome_record_kind {
  RECORD_STEP,     /* the number of the step of a sequence that makes the next calls */
  RECORD_CALL,     /* the callee; or 0 for the whole of a program that has no test code */
  RECORD_ARGUMENT, /* the index of an observable */
  RECORD_VALUE,    /* the same */
  RECORD_OUTPUT,   /* 0 for streams, or from 1 for the files that a step passes */
  RECORD_RETURNED,
  RECORD_THREW, /* none. The payload is the mangled type, or nothing after a longjmp */
};

enum value_flag { VALUE_IS_NULL = 1, VALUE_IS_UNREADABLE = 2, VALUE_IS_CUT = 4, VALUE_IS_OLD = 8 };

struct outcome_record {
  uint8_t kind, flags;
  uint16_t size; /* of the payload that follows */
  uint32_t subject;
};

struct outcome_plan {
  uint8_t is_on, revision, logs_arguments;
  /* If this is not 0, the log holds so many bytes from an earlier run already. Nothing is written
   * to it, and the log's size stays at the first record that differs. The run ends when the test
   * reports a failure soon after such a record. */
  uint32_t expected_size;
};

struct outcome_log {
  struct outcome_plan plan;
  uint32_t size;
  uint32_t is_full;    /* later records were left out */
  uint32_t is_noticed; /* the run has ended for that reason */
  uint8_t bytes[OUTCOME_LOG_BYTES];
};
