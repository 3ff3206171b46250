/* Guesses which headers are the library's public ones. The first of these that gives any decides:
 *
 *   1. those that a pattern of the setting `public` names
 *   2. those that the project installs
 *   3. those that the tests include, and what these include in turn
 *   4. without tests, those that the library's sources include, or else those that lie where a
 *      header-only library's would */
#pragma once

#include "engine/driver/built.h"

enum language { LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_COUNT };

struct public_headers {
  strings_t of[LANGUAGE_COUNT]; /* absolute; those that the tests include come first */
  strings_t function_patterns;  /* of `public`, those that name no header */
};

struct public_headers public_headers_find(const struct built *built, const strings_t *patterns,
                                          bool has_tests);
void public_headers_free(struct public_headers *headers);
