/* Parses what ASan, UBSan and LeakSanitizer print, with frames in the form "#N OFFSET MODULE". The
 * text comes from a test process, so anything that does not parse is passed over. */
#pragma once

#include "model/observation.h"

/* Leaves out indirect leaks. */
sanitizer_reports_t sanitizer_output_parse(const char *text);

/* For a text that has only frames. */
code_addresses_t sanitizer_output_parse_stack(const char *text);

/* Whether LeakSanitizer found a leak of any kind, or said that it could not search. */
bool sanitizer_output_mentions_leaks(const char *text);

/* Whether it found one. */
bool sanitizer_output_has_leaks(const char *text);

/* Whether the block at this address is among them, be it lost directly or with another. */
bool sanitizer_output_lists_block(const char *text, uint64_t address);

/* Whether a program's output, which may hold any bytes, has something from a sanitizer in it. */
bool sanitizer_output_has_report(const struct bytes *output);
