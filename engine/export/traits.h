/* Says what a reader of a test can see to be special about its call, for the test's name. */
#pragma once

#include "engine/export/draft/draft.h"

/* What is unusual about its arguments, in their order: "key_is_null", "count_is_negative". Some
 * things are worth saying only of a call that `fails`. */
strings_t traits_unusual(const struct draft *draft, bool fails);

/* What its first object is: "real" for one from json_real, "empty_array". With `of_any`, it may be
 * the type of a number or an output instead. Null if nothing is known. The caller frees it. */
char *traits_kind(const struct draft *draft, bool of_any);

/* The first macro or enumerator among its arguments, or null. The caller frees it. */
char *traits_constant(const struct draft *draft);

/* Whether it is given a file descriptor as a plain number, other than that of standard output or
 * error. What is open there depends on who runs the test. */
bool traits_use_foreign_descriptor(const struct draft *draft);

/* Whether it is named for printing, and has no result and nowhere to print to but standard output.
 */
bool traits_print_unseen(const struct draft *draft);

/* Whether it is given a value to fall back on, that is spelt so. */
bool traits_fall_back_on(const struct draft *draft, double value);

/* `nBytes` is "n_bytes". The caller frees it. */
char *snake_of(const char *name);
