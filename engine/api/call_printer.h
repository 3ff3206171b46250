/* Prints the steps of a sequence as C or C++, one after the other. Blocks have the sizes that the
 * interpreter gives them, so plain ASan finds the same faults. Strings that are returned last as
 * long as the printer. */
#pragma once

#include "engine/api/call_text.h"
#include "engine/api/sequence.h"
#include "support/table.h"
#include "support/text_pool.h"

/* A declaration, whose first value is `code` if that is not null; or else `code` as it is. */
struct printed_statement {
  const char *declarator, *name, *code;
};

struct printed_argument {
  const struct api_slot *slot;
  const char *text;
};

/* What a step made, or had filled in. */
struct printed_output {
  const char *address;  /* of an object, as an expression; null if the step was left out */
  const char *type;     /* of that expression */
  const char *variable; /* that was declared for a slot, or null */
  bool is_used;         /* by a later step */
};

struct call_printer;

/* Declares what an argument needs, and returns its expression. */
typedef const char *slot_printer(struct call_printer *printer, const struct call_value *value,
                                 const struct api_slot *slot, const struct bytes *data);

struct call_printer {
  const struct api *api;
  const sequence_t *sequence;
  VEC(struct printed_statement) body;
  strings_t definitions; /* of the stubs that the body uses, and of what those need */
  VEC(struct printed_argument) arguments;
  struct printed_output (*outputs)[SEQUENCE_MAX_SLOTS + 1];

  /* For the creator to change. */
  slot_printer *printers[SLOT_KIND_COUNT];
  const char *file_prefix; /* for the names of files */
  bool omits_defaults;     /* among the last arguments of a call */
  bool shares_stubs;       /* with other code, which may have left bytes in their feeds */
  bool casts_objects;      /* so that no other overload can be chosen */

  struct table names;
  const char *stub_names[UINT8_MAX + 1];
  text_pool_t pool;
  /* Of the step that is being printed. */
  const struct step *step;
  size_t index;
  const char **texts;
};

/* The log of a run, which may be null, tells which steps were passed over. */
struct call_printer call_printer_create(const struct api *api, const sequence_t *sequence,
                                        const struct sequence_log *log);
void call_printer_free(struct call_printer *printer);

enum step_end step_end_in(const struct sequence_log *log, size_t index);

/* Adds the statements that prepare the step's arguments. Returns the expression that makes its
 * call; or with `for_result`, the one that gives its result as the function's `result_type`. */
const char *print_call(struct call_printer *printer, size_t index, bool for_result);

/* Declares a variable for the result of the step that was printed last, and returns its name. The
 * wish may be null. */
const char *print_result(struct call_printer *printer, const char *expression, const char *wish);

/* For slot printers. */

#define printed_text(printer, ...) text_pool_format(&(printer)->pool, __VA_ARGS__)
const char *printed_string(struct call_printer *printer, const void *data, size_t size);
/* An unused one, from a wish that may be null. */
const char *printed_name(struct call_printer *printer, const char *wish);
/* The same from the name of one of the API's types. */
const char *printed_name_for_type(struct call_printer *printer, uint16_t type);
void print_code(struct call_printer *printer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns the variable's name. `suffix` follows that, as "[4]" does, and `value` may be null. */
const char *print_declaration(struct call_printer *printer, const char *type, const char *wish,
                              const char *suffix, const char *value);
/* The same for one that starts as zero, which is an array if `count` is not 0. */
const char *print_zeroed(struct call_printer *printer, const char *type, const char *wish,
                         size_t count);
/* How many elements the interpreter gives the block of this slot of the step. */
size_t step_block_length(const struct step *step, unsigned index);
/* Some of the usual ones, for others to fall back on. */
slot_printer print_plain_number, print_plain_out, print_exact_array;
