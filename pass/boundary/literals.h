/* Makes the strings, arrays, tables and constants of test code changeable:
 *
 *   call @parse(ptr @.str, i64 5)      %p = call ptr @__symsan_use(@literal, @.str)
 *                                      %n = load (call ptr @__symsan_length(@literal, 5, 1, 0))
 *                                      call @parse(ptr %p, i64 %n)
 */
#pragma once

#include "pass/boundary/unit.h"

void literals_hook(struct unit *unit);
