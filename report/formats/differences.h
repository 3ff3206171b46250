/* Describes the comparison with the base revision, in the words that all reports share. The strings
 * are printable, and the caller frees them. */
#pragma once

#include "model/results.h"

/* "no difference from main in 12,000 runs, which reach 8 of the 9 changed lines"; null if no
 * comparison was tried. */
char *describe_comparison(const struct results *results);

/* "price(20417)" */
char *describe_difference_call(const struct difference *difference);
/* "price(20417): 9 before, and now 14" */
char *describe_difference_title(const struct difference *difference);
/* "tests/a.c:9 in the test prices, as \"20417\""; null for new calls. Unless
 * `as_source`, numbers too are shown as their bytes. */
char *describe_difference_input(const struct difference *difference, bool as_source);
/* Appends the lines below its title. */
void describe_difference(struct bytes *sink, const struct difference *difference,
                         const char *indent);

/* "heap-buffer-overflow in read_name at src/tlv.c" */
char *describe_fixed(const struct fixed_finding *fixed);
