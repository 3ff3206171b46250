/* Says what a reader of a test can see to be special about its call, for the test's name. */
#pragma once

#include "engine/export/draft/draft.h"

/* What is unusual about its arguments, in their order: "key_is_null", "count_is_negative". Some
 * things are worth saying only of a call that `fails`. */
strings_t traits_unusual(const struct draft *draft, bool fails);

/* What its first object is: "real" for one from json_real, "empty_array". With `of_any`, it may be
 * the type of a number or an output instead. Null if nothing is known. The caller frees it. */
char *traits_kind(const struct draft *draft, bool of_any);

/* The first macro or enumerator among its arguments; and the last function that the test calls
 * before it. Each is null if there is none. The caller frees them. */
char *traits_constant(const struct draft *draft);
char *traits_last_setup(const struct draft *draft);

/* Whether it is given a value to fall back on, that is spelt so. */
bool traits_fall_back_on(const struct draft *draft, double value);

/* `nBytes` is "n_bytes". The caller frees it. */
char *snake_of(const char *name);
