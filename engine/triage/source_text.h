/* Reads from source text what no build records: assertions that are left out, and how many
 * arguments a call has. It knows no macros, so each answer says what holds in case of doubt. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The file's text from this line on, or "". The caller frees it. */
char *source_from_line(const char *path, uint32_t line);

/* Whether the assertion says only that parameters are not null, as `assert(list && key != NULL)`
 * does. `function` is the text from the function's name on, and `assertion` points into it, at the
 * opening bracket. False in case of doubt. */
bool source_asserts_pointers(const char *function, const char *assertion);

struct source_call {
  size_t argument_count; /* 0 if there is no such call */
  bool is_variadic;      /* it is a declaration that ends in `...`, which is not counted */
};

/* The call or declaration of `name` that starts on the text's first line. */
struct source_call source_find_call(const char *text, const char *name);
